import pytest

from detector import DetectorError
from detector.corpus import Row
from detector.training.labels import given_scores


def spans(*kinds):
    return {"annotators": [{"spans": [[kind, 0, 1]] if kind else []} for kind in kinds]}


@pytest.mark.parametrize(
    ("corpus", "orig", "scores"),
    [
        ("davidson", {"count": 4, "hate_speech": 1, "neither": 0, "class": 1}, (0.25, 1, None)),
        ("davidson", {"count": 4, "hate_speech": 0, "neither": 3, "class": 2}, (0, 0.25, 0)),
        (
            "hatexplain",
            {"annotators": [{"label": "normal"}, {"label": "offensive"}]},
            (0, 0.5, 0.5),
        ),
        ("dynahate", {"label": "nothate"}, (0, None, None)),
        ("cad", {"labels": ["PersonDirectedAbuse"]}, (0, 1, 1)),
        ("cad", {"labels": ["CounterSpeech"]}, (0, None, 0)),
        ("convabuse", {"annotators": [{"is_abuse": -2}, {"is_abuse": 1}]}, (None, 0.5, 0.5)),
        ("gametox", {"label": 2}, (0, 1, 0)),
        ("gametox", {"label": None}, (None, None, None)),
        ("toxic_spans_raw", spans("Insult", "Profane/Obscene", None), (0, 1, None)),
        ("toxic_spans_raw", spans("Insult", "Identity based Attack", None), (None, 1, 1)),
        ("written_chat", {"label": "mention"}, (0, None, 0)),
        ("chat_anything", {}, (0, None, None)),
        ("your_own", {"hate": 0, "targeted": 0.7}, (0, None, 0.7)),
    ],
)
def test_a_corpus_gives_only_the_scores_that_its_labels_settle(corpus, orig, scores):
    assert given_scores(corpus, Row("7", "text", "train", orig)) == scores


@pytest.mark.parametrize("orig", [{}, {"hate": 80}, {"hate": "yes"}, {"label": 1}])
def test_a_label_that_cannot_be_read_names_its_row(orig):
    with pytest.raises(DetectorError, match="row 7 in the corpus your_own"):
        given_scores("your_own", Row("7", "text", "train", orig))
