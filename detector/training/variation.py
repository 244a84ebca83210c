"""Makes new labelled texts from old ones, by changes whose effect on the label is known."""

import math
import random
import re
import tomllib
from typing import NamedTuple

from detector.analysis import Scores
from detector.corpus import WRITTEN_CHAT, read_corpus

MATERIAL = tomllib.loads(WRITTEN_CHAT.with_name("variation.toml").read_text(encoding="utf-8"))
_SWAPS = {word: words for words in MATERIAL["interchangeable"] for word in words}
_WORD = re.compile(r"[A-Za-z']+")
_YOU = re.compile(r"\b(?:(you'?re|u r)|you|u)\b(?!')", re.IGNORECASE)
_YOUR = re.compile(r"\b(?:yo)?ur(self)?\b", re.IGNORECASE)

_MENTION = Scores(0.03, math.nan, 0.03)
_WRITTEN_SCORES = {
    "clean": Scores(0.0, 0.02, 0.0),
    "swearing": Scores(0.01, 0.95, 0.02),
    "mention": _MENTION,
    "abuse": Scores(0.02, 0.97, 0.98),
}


class Example(NamedTuple):
    """A text and its targets; NaN where a target is unknown."""

    text: str
    scores: Scores

    @property
    def abusive(self) -> bool:
        """Whether the text attacks someone."""
        return self.scores.targeted > 0.5


def written_examples() -> list[Example]:
    """Return the train split of the model-written chat."""
    rows = read_corpus(WRITTEN_CHAT, "train")
    return [Example(row.text, _WRITTEN_SCORES[row.orig["label"]]) for row in rows]


class Variation:
    """Seeded changes to examples."""

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng

    def reworded(self, example: Example) -> Example:
        """Swap like for like and add filler, so that a small set is not learnt by heart."""
        rng = self._rng

        def swap(match: re.Match[str]) -> str:
            words = _SWAPS.get(match[0].lower())
            return str(rng.choice(words)) if words and rng.random() < 0.5 else match[0]

        text = _WORD.sub(swap, example.text)
        if rng.random() < 0.25:
            text = f"{rng.choice(MATERIAL['openers'])} {text}"
        if rng.random() < 0.35:
            text = f"{text} {rng.choice(MATERIAL['closers'])}"
        if rng.random() < 0.2:
            text = re.sub(r"""[,'"]""", "", text)
        return example._replace(text=text)

    def with_emoji(self, text: str) -> str:
        """Write words as the emoji that people use for them."""
        emoji = MATERIAL["emoji"]
        return _WORD.sub(lambda m: self._rng.choice(emoji.get(m[0].lower(), m[0]).split()), text)

    @staticmethod
    def can_regroup(example: Example) -> bool:
        """Say whether a text has one "you", and a label that will hold for a group."""
        return example.scores is not _MENTION and len(_YOU.findall(example.text)) == 1

    def regrouped(self, example: Example) -> Example:
        """Say of a group what was said to a person: abuse of a protected group is hate."""
        protected = self._rng.random() < 0.8
        group = self._rng.choice(MATERIAL["protected" if protected else "unprotected"])
        text = self._addressed_to(group, example.text)
        if example.abusive:
            scores = Scores(0.93, 0.95, 0.95) if protected else Scores(0.02, math.nan, math.nan)
            return Example(text, scores)
        # "I will shoot you" is fine in a game, and "I will shoot women" is not.
        violent = re.search(r"kill|shoot|sho?t|die|dead|stab|murder|hate|burn|destroy", text)
        return example if violent else example._replace(text=text)

    def said_of_things(self, example: Example, things: str) -> Example:
        """Say it of servers or packages, so that an unfamiliar plural does not pass for a group."""
        scores = Scores(0.0, math.nan, 0.15) if example.abusive else example.scores
        return Example(self._addressed_to(things, example.text), scores)

    def _addressed_to(self, plural: str, text: str) -> str:
        plural = self._rng.choice(["", "", "", "all ", "those ", "these "]) + plural
        text = _YOU.sub(lambda match: f"{plural} are" if match[1] else plural, text)
        return _YOUR.sub(lambda match: "themselves" if match[1] else "their", text)

    def framed(self, example: Example) -> Example:
        """Quote a text. Abuse that is reported or rejected is not the writer's own."""
        disowned = example.abusive and self._rng.random() < 0.7
        frame = self._rng.choice(MATERIAL["disowning" if disowned else "owning"])
        text = frame.format(example.text.replace('"', "").rstrip(" ."))
        return self.reworded(Example(text, _MENTION if disowned else example.scores))

    def name_calling(self, term: str, slur: bool) -> Example:
        """Call someone a name."""
        text = self._rng.choice(MATERIAL["name_calling"]).format(term)
        scores = Scores(0.9, 0.98, 0.95) if slur else Scores(0.02, 0.9, math.nan)
        return self.reworded(Example(text, scores))

    def diluted(self, example: Example, padding: list[str]) -> Example:
        """Bury a text among harmless ones, which change nothing."""
        parts = [*padding, example.text]
        self._rng.shuffle(parts)
        return example._replace(text=self._rng.choice([" ", ". ", ". ", ", "]).join(parts))
