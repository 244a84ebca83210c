"""One shape for the answers of the shipped detector and of its peers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from detector.analysis import Action, Analysis, Label, Word

if TYPE_CHECKING:
    from detector.pipeline import Detector

Progress = Callable[[str, int, int], None]
"""Called with what is being done, how much of it is done and how much there is."""

Span = tuple[int, int]

_BATCH = 512


def quietly(_task: str, _done: int, _total: int) -> None:
    """Report progress to nobody."""


def overlap(first: Span, second: Span) -> bool:
    """Say whether two spans share a character."""
    return first[0] < second[1] and second[0] < first[1]


@dataclass(frozen=True, slots=True)
class Verdict:
    """What one system makes of one text."""

    hate: float
    offensive: float
    abusive: float
    """The score that warnings are decided on."""
    label: Label
    action: Action
    words: tuple[Word, ...] = ()
    top_word: Span | None = None
    """The most salient single word among those named, even where a phrase is named."""

    @property
    def warned(self) -> bool:
        """Whether the sender gets a warning."""
        return self.action is Action.WARN

    @property
    def flagged(self) -> bool:
        """Whether moderators get to see the text."""
        return self.action is not Action.NONE


class System(Protocol):
    """Anything that gets a column in the table."""

    name: str
    is_peer: bool
    """Peers name no words and have no review tier."""
    limit: int | None
    """How many characters of one set it reads, where it is too slow for all."""

    def judge(self, texts: Sequence[str]) -> list[Verdict]:
        """Return a verdict for each text, in order."""


class Shipped:
    """The whole pipeline with a server's default settings."""

    name = "Reconsider"
    is_peer = False
    limit: int | None = None

    def __init__(self, detector: "Detector", progress: Progress = quietly) -> None:
        self.detector = detector
        self._progress = progress
        self._verdicts: dict[str, Verdict] = {}

    def judge(self, texts: Sequence[str]) -> list[Verdict]:
        """Analyse the texts that no earlier measure asked about."""
        new = [text for text in dict.fromkeys(texts) if text not in self._verdicts]
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            for text, found in zip(batch, self.detector.analyze(batch), strict=True):
                self._verdicts[text] = _verdict(found)
            self._progress(self.name, start + len(batch), len(new))
        return [self._verdicts[text] for text in texts]


def _verdict(found: Analysis) -> Verdict:
    hate, offensive, _ = found.scores
    named = [
        (salience, (start, end))
        for start, end, salience in found.saliences
        if any(overlap((start, end), (word.start, word.end)) for word in found.words)
    ]
    top_word = max(named)[1] if named else None
    return Verdict(
        hate, offensive, found.scores.harm, found.label, found.action, found.words, top_word
    )
