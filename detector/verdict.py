"""Turns three scores into a label, an action and a category."""

from dataclasses import dataclass
from typing import NamedTuple

from detector.analysis import Action, Category, Label, Scores

_OFFENSIVE = 0.5
_SCREENING_SHARE = 0.5


class Verdict(NamedTuple):
    """The decision on a message, before its words are named."""

    label: Label
    action: Action
    category: Category | None


@dataclass(frozen=True)
class Thresholds:
    """`review` and `warn` apply to `Scores.harm`, and `hate` to the hate score."""

    review: float
    warn: float
    hate: float

    def is_borderline(self, scores: Scores) -> bool:
        """Say whether an unflagged text is close enough for a slur in it to tip the balance."""
        return _SCREENING_SHARE * self.review <= scores.harm < self.review

    def judge(self, scores: Scores) -> Verdict:
        """Return the verdict on a message or a part of one."""
        if scores.harm >= self.review:
            action = Action.WARN if scores.harm >= self.warn else Action.REVIEW
            if scores.hate >= self.hate:
                return Verdict(Label.HATE, action, Category.HATE)
            return Verdict(Label.OFFENSIVE, action, Category.INSULT)
        if scores.offensive >= _OFFENSIVE:
            return Verdict(Label.OFFENSIVE, Action.NONE, Category.SWEARING)
        return Verdict(Label.NEITHER, Action.NONE, None)
