import gzip

import numpy as np
import pytest
import torch

from detector import DetectorError
from detector.corpus import Row
from detector.evaluation import hatedefender, slur_paper
from detector.evaluation.folder import DataFolder
from detector.slur_dimension import Encoder
from tests.detector.tiny import row, use_written_chat, write_set, write_transformer


def test_tweets_are_prepared_as_the_paper_says():
    words = hatedefender.tweet_words("@Some_one: Don't &amp; GO http://t.co/x")
    assert words == ["<twitteruser>", ":", "do", "n't", "&", "go", "<link>"]


def test_hatedefender_learns_three_classes_from_their_vectors(tmp_path):
    glove = tmp_path / "glove.txt"
    glove.write_text("vile 9 0 0\nrude 0 9 0\nfine 0 0 9\nunused 1 1 1\n")
    rows = [
        Row(str(n), f"{word} {word}", None, {"class": kind})
        for kind, word in enumerate(["vile", "rude", "fine"])
        for n in range(10)
    ]
    with pytest.MonkeyPatch.context() as patch:
        quick = hatedefender.replace(hatedefender._SCHEDULE, learning_rate=0.05)
        patch.setattr(hatedefender, "_SCHEDULE", quick)
        models, compared = hatedefender.reproduce(rows, glove, epochs=3).values()
    assert ["Offensive language: ours", "100.00", "100.00", "100.00"] in models
    assert ["Ensemble: ours", "100.00", "100.00"] in compared


def test_the_papers_class_shares_change_precision_but_not_recall():
    gold = np.repeat([0, 1, 2], [10, 80, 10])
    scores = np.zeros((100, 2))
    scores[5:18, 0] = 0.9  # half of the hate and a tenth of the offensive tweets
    models, _ = hatedefender.tables(gold, scores, gold).values()
    assert models[2][1:] == ["87.00", "38.46", "50.00"]
    assert models[3][2:] == [f"{100 * 0.176 / (0.176 + 0.053):.2f}", "50.00"]


@pytest.mark.parametrize("content", [b"", b"the 1 2\nof 1\n", b"the cat sat\n", b"PK\x03\xff\xfe"])
def test_a_file_that_is_not_glove_is_refused(tmp_path, content):
    (tmp_path / "glove.txt").write_bytes(content)
    with pytest.raises(DetectorError, match="GloVe"):
        hatedefender.read_glove(tmp_path / "glove.txt", {"the", "of"})


def test_classification_is_over_occurrences_or_terms_and_correlation_over_terms():
    test = slur_paper.Occurrences(
        vectors=torch.tensor([[1.0, 0], [1, 0], [-1, 0], [-1, 0]]),
        terms=np.array(["a", "a", "a", "b"]),
        gold=np.array([True, True, True, False]),
    )
    r, accuracy, precision, recall, *_ = test.figures(torch.tensor([1.0, 0]))
    assert (r, accuracy, precision, recall) == pytest.approx((1, 0.75, 1, 2 / 3))
    assert test.figures(torch.tensor([1.0, 0]), by_term=True)[1] == 1


def test_the_slur_papers_tables_come_from_a_data_folder(tmp_path, monkeypatch):
    posts = [row(text, "train") for text in ("the zorb is here", "a cook and a zorb", "cook cook")]
    write_set(tmp_path, "corpora/hatexplain", posts)
    use_written_chat(monkeypatch, tmp_path, [])
    files = tmp_path / "slur_dimension"
    files.mkdir()
    for name in ("15slurs_cohyponym", "15slurs_hypernym", "6slurs_cohyponym", "6slurs_hypernym"):
        (files / f"{name}.txt").write_text("zorb;cook\n")
    for name in ("persons", "randomnouns"):
        (files / f"hatexplain_{name}.txt").write_text("zorb\ncook\n")
    (files / "70testterms_gold.csv").write_text("LU,gold\nzorb,1\ncook,0\n")
    rationales = b"LU,post_id,gold\nzorb,0,1\nzorb,1,1\ncook,1,0\ncook,2,0\nhere,0,0\n"
    (files / "hatexplain_nouns_rationales.csv.gz").write_bytes(gzip.compress(rationales))

    encoder = Encoder(write_transformer(tmp_path / "model"))
    tables = slur_paper.reproduce(DataFolder(tmp_path), encoder)

    assert [len(table) for table in tables.values()] == [9, 9, 3, 6]
    # The test terms are the pair itself, so any encoder puts them in the right order.
    assert tables["Table 2: HateXplain persons, 4 occurrences"][2][:3] == ["", "ours", "1.000"]
