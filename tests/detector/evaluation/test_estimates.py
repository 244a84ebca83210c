import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from detector.evaluation.estimates import Estimate, auc, rise, share
from detector.evaluation.sampling import sample
from detector.evaluation.table import AtLeast, AtMost, Line, Unit, cells


def test_a_share_has_wilsons_interval():
    assert share([True] * 8 + [False] * 2) == pytest.approx((0.8, 0.4902, 0.9433, 10), abs=1e-4)


def test_auc_matches_scikit_learn_on_ties_and_its_interval_matches_the_bootstrap():
    rng = np.random.default_rng(0)
    gold = rng.random(400) < 0.3
    scores = np.round(gold + rng.normal(size=400))
    found = auc(gold, scores)
    draws = [auc(gold[i], scores[i]).value for i in rng.integers(400, size=(300, 400))]
    assert found.value == pytest.approx(roc_auc_score(gold, scores))
    assert [found.low, found.high] == pytest.approx(np.percentile(draws, [2.5, 97.5]), abs=0.01)


def test_nothing_is_estimated_from_too_little():
    assert share([]) is None
    assert auc([True, True, True], [0.1, 0.2, 0.3]) is None
    assert rise([True], [True]) is None


def test_a_rise_is_net_of_the_alarms_that_went_away():
    found = rise([True] * 5 + [False] * 95, [False] * 5 + [True] * 25 + [False] * 70)
    assert found.value == pytest.approx(0.2)
    assert 0 < found.low < 0.2 < found.high


def test_a_larger_sample_holds_the_smaller_whatever_the_order():
    assert sample(range(100), 10) == sample(reversed(range(100)), 30)[:10] != list(range(10))


@pytest.mark.parametrize(
    ("target", "met"),
    [
        (AtLeast(0.5), "yes"),
        (AtLeast(0.55), "no"),
        (AtMost(0.45), "no"),
        (AtMost(0.45, within_interval=True), "yes"),
        (AtMost(0.35, within_interval=True), "no"),
    ],
)
def test_only_the_shipped_figure_decides_whether_a_target_is_met(target, met):
    found = {"Reconsider": Estimate(0.5, 0.4, 0.6, 2000), "Peer": Estimate(1, 0.9, 1, 1000)}
    _, row = cells([Line("Warned", Unit.PERCENT, target, found)], ["Reconsider", "Peer", "Other"])
    assert row[1:5] == ["2,000", "50.0% (40.0 to 60.0)", "100.0% (90.0 to 100.0) of 1,000", "–"]
    assert row[-1] == met
