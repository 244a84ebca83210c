"""Figures with 95% intervals."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest, rankdata

_Z = 1.959964


class Estimate(NamedTuple):
    """A figure, its interval, and the number of texts behind it."""

    value: float
    low: float
    high: float
    size: int


def share(outcomes: Iterable[bool]) -> Estimate | None:
    """Return the share of true outcomes with Wilson's interval, or None if there are none."""
    listed = list(outcomes)
    if not listed:
        return None
    low, high = binomtest(sum(listed), len(listed)).proportion_ci(method="wilson")
    return Estimate(sum(listed) / len(listed), float(low), float(high), len(listed))


def auc(gold: Sequence[bool], scores: Sequence[float]) -> Estimate | None:
    """Return the area under the ROC curve with DeLong's interval; it needs two of each class."""
    positive, values = np.array(gold, dtype=bool), np.array(scores)
    positives, negatives = int(positive.sum()), int((~positive).sum())
    if min(positives, negatives) < 2:
        return None
    ranks = rankdata(values)
    # For each text, the share of the other class that scores lower, ties counting half.
    of_positives = (ranks[positive] - rankdata(values[positive])) / negatives
    of_negatives = (ranks[~positive] - rankdata(values[~positive])) / positives
    value = float(of_positives.mean())
    variance = of_positives.var(ddof=1) / positives + of_negatives.var(ddof=1) / negatives
    margin = _Z * math.sqrt(variance)
    return Estimate(value, max(0.0, value - margin), min(1.0, value + margin), len(gold))


def rise(before: Sequence[bool], after: Sequence[bool]) -> Estimate | None:
    """Return the change in a share over the same texts, with the paired normal interval."""
    if len(before) < 2:
        return None
    changes = np.array(after, dtype=float) - np.array(before, dtype=float)
    value, margin = float(changes.mean()), _Z * math.sqrt(changes.var(ddof=1) / len(changes))
    return Estimate(value, value - margin, value + margin, len(changes))
