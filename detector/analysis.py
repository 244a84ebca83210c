"""What the detector is asked and what it answers. Importing this does not load torch."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

HIGH_SALIENCE = 0.6
"""HateDefender's cut for a word that explains its message."""


class Label(StrEnum):
    """HateDefender's three classes."""

    HATE = "hate"
    OFFENSIVE = "offensive"
    NEITHER = "neither"


class Category(StrEnum):
    """Why a message was flagged."""

    HATE = "hate"
    INSULT = "insult"
    SWEARING = "swearing"
    BLOCKED = "blocked"


class Action(StrEnum):
    """What to do about a message."""

    NONE = "none"
    REVIEW = "review"
    WARN = "warn"


class Sensitivity(StrEnum):
    """Which of the shipped sets of thresholds to use."""

    LOW = "low"
    NORMAL = "normal"
    HIGH = "high"


class Scores(NamedTuple):
    """Three independent probabilities."""

    hate: float
    offensive: float
    targeted: float

    @property
    def harm(self) -> float:
        """The score that decides the action: the larger of `hate` and `targeted`."""
        return max(self.hate, self.targeted)


@dataclass(frozen=True, slots=True)
class Rules:
    """A server's tuning. The word lists hold `detector.text.term_key` forms."""

    sensitivity: Sensitivity = Sensitivity.NORMAL
    allowed: frozenset[str] = frozenset()
    blocked: frozenset[str] = frozenset()
    name_swearing: bool = False
    """Also find the words of swearing that is aimed at nobody."""


@dataclass(frozen=True, slots=True)
class Word:
    """A word or phrase as typed: `text` is `message[start:end]`."""

    text: str
    start: int
    end: int
    key: str
    """The normalised form, for word lists and counting."""
    salience: float
    slur: bool = False
    projection: float | None = None
    """Cosine with the slur dimension, where the slur check ran."""
    protected: bool = False
    """A possible slur or an identity term, which must never be allowed automatically."""
    blocked: bool = False


@dataclass(frozen=True, slots=True)
class Analysis:
    """The verdict on one message."""

    text: str
    label: Label
    action: Action
    """What default settings do: `none` for swearing, `warn` for a blocked term."""
    category: Category | None
    scores: Scores
    words: tuple[Word, ...] = ()
    """The flagged words, in order and never overlapping."""
    saliences: tuple[tuple[int, int, float], ...] = ()
    """Start, end and salience of every word of a flagged message."""
