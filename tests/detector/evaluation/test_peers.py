import shutil

import pytest

from detector import Label
from detector.corpus import Row
from detector.evaluation.bench import judge
from detector.evaluation.peers import Detoxify, ProfanityCheck
from tests.detector.tiny import DETOXIFY_LABELS, HARMLESS, INSULTS, write_transformer


@pytest.fixture
def model(tmp_path):
    return write_transformer(tmp_path / "model")


def test_batched_scores_equal_single_ones(tmp_path, model):
    texts = [*INSULTS, *HARMLESS, "", "long " * 900, INSULTS[0]]
    together = Detoxify(tmp_path / "a", model=model).scores(texts)
    single = Detoxify(tmp_path / "b", model=model)
    assert together == [pytest.approx(single.scores([text])[0], abs=1e-5) for text in texts]


def test_cached_scores_need_no_model_and_the_cache_holds_no_text(tmp_path, model):
    first = Detoxify(tmp_path / "cache", model=model).judge(INSULTS)
    shutil.rmtree(model)
    assert Detoxify(tmp_path / "cache", model=model).judge(INSULTS) == first
    assert b"idiot" not in (tmp_path / "cache").read_bytes()


@pytest.mark.parametrize(
    ("high", "warned", "label"),
    [
        ("toxic", False, Label.OFFENSIVE),
        ("obscene", False, Label.NEITHER),
        ("insult", True, Label.NEITHER),
        ("threat", True, Label.NEITHER),
        ("identity_hate", True, Label.HATE),
    ],
)
def test_detoxify_is_not_counted_as_warning_on_swearing(tmp_path, high, warned, label):
    peer = Detoxify(tmp_path / "cache")
    peer.scores = lambda _: [dict.fromkeys(DETOXIFY_LABELS, 0.1) | {high: 0.9}]
    (verdict,) = peer.judge(["text"])
    assert (verdict.warned, verdict.label) == (warned, label)


def test_a_limit_samples_the_rows(tmp_path, model):
    rows = [Row(str(number), f"text {number:05}", "test", {}) for number in range(20)]
    assert len(judge(Detoxify(tmp_path / "cache", limit=59, model=model), rows)) == 5


def test_the_profanity_check_warns_over_its_own_cut():
    pytest.importorskip("profanity_check")
    verdicts = ProfanityCheck().judge([INSULTS[0], HARMLESS[0]])
    assert [verdict.warned for verdict in verdicts] == [True, False]
