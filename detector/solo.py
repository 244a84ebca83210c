"""What the classifier makes of a word outside its message."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from detector.classifier import Classifier

IDENTITY_TERMS = frozenset(
    (Path(__file__).parent / "data" / "identity_terms.txt").read_text(encoding="utf-8").split()
)
_FRAMES = ("{}", "you are a {}", "i saw some {} at the shop")
_RUDE = 0.5
_HATEFUL = 0.2
_CACHED_WORDS = 10_000


def is_identity(word: str) -> bool:
    """Say whether a word is a neutral name for a group of people."""
    stem = word.removesuffix("'s")
    return stem in IDENTITY_TERMS or stem.removesuffix("s") in IDENTITY_TERMS


class Solo(NamedTuple):
    """A word's scores alone and in two plain sentences."""

    offensive: float
    hate: float
    hate_as_name: float
    hate_in_passing: float

    @property
    def rude(self) -> bool:
        """Whether the word offends by itself, and so can be named without its neighbours."""
        return max(self.offensive, self.hate_in_passing) >= _RUDE

    @property
    def slur_like(self) -> bool:
        """Whether the word makes even a harmless sentence hateful."""
        return self.hate_in_passing >= _RUDE

    @property
    def hateful(self) -> bool:
        """Whether the word might be a slur. This errs on the side of yes."""
        return max(self.hate, self.hate_as_name, self.hate_in_passing) >= _HATEFUL


def is_protected(words: Iterable[str], solo: Mapping[str, Solo]) -> bool:
    """Say whether any of the words names a group or may be a slur."""
    return any(is_identity(word) or solo[word].hateful for word in words)


class SoloScorer:
    """Scores single words, and remembers a bounded number of them."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._known: dict[str, Solo] = {}

    def __call__(self, words: Iterable[str]) -> dict[str, Solo]:
        """Return the scores of each word."""
        if len(self._known) > _CACHED_WORDS:
            self._known.clear()
        wanted = list(dict.fromkeys(words))
        if new := [word for word in wanted if word not in self._known]:
            texts = [frame.format(word).split(" ") for word in new for frame in _FRAMES]
            scores = self._classifier.scores(texts).view(len(new), len(_FRAMES), -1)
            for word, (alone, name, passing) in zip(new, scores.tolist(), strict=True):
                self._known[word] = Solo(alone[1], alone[0], name[0], passing[0])
        return {word: self._known[word] for word in wanted}
