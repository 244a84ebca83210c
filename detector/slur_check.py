"""Says whether a blamed word is a slur.

The dimension tells a slur from a group's neutral name, but rates plain insults like slurs. The
classifier's view of the word alone tells it from an insult. A linear rule weighs the two.
"""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import safetensors.torch
from torch import Tensor

from detector.folder import ModelFolder
from detector.slur_dimension import Encoder, Unit, project
from detector.solo import Solo

DIMENSION_FILE = "dimension.safetensors"
_CONTEXT_WORDS = 3
# A word's projection barely moves with its context, so once it has been this far from the
# cut in this many contexts, running DistilBERT again would not change its mark.
_SETTLED_CONTEXTS = 3
_SETTLED_DISTANCE = 0.1
_CACHED_WORDS = 20_000


class Candidate(NamedTuple):
    """A word of a message, to be checked."""

    words: Sequence[str]
    place: int
    solo: Solo

    def unit(self) -> Unit:
        """Return the word amid its nearest neighbours, with disguises undone."""
        before = self.words[max(0, self.place - _CONTEXT_WORDS) : self.place]
        after = self.words[self.place : self.place + _CONTEXT_WORDS + 1]
        start = sum(len(word) + 1 for word in before)
        return Unit(" ".join([*before, *after]), start, start + len(after[0]))


class Mark(NamedTuple):
    """The check's answer."""

    slur: bool
    projection: float


def load_dimension(folder: ModelFolder) -> Tensor:
    """Return a model folder's slur dimension."""
    return safetensors.torch.load(folder.file(DIMENSION_FILE))["dimension"]


def evidence(solo: Solo) -> list[float]:
    """Return the classifier's side of the rule, as log-odds."""
    return [math.log((score + 1e-3) / (1 - score + 1e-3)) for score in solo]


class SlurCheck:
    """Marks a word whose projection is over a cut that falls as the word alone looks hateful."""

    def __init__(self, encoder: Encoder, dimension: Tensor, rule: dict[str, Any]) -> None:
        self._dimension = dimension
        self._encoder = encoder
        self._seen: dict[str, dict[int, float]] = {}
        self._rule = rule

    def __call__(self, candidates: Sequence[Candidate]) -> list[Mark]:
        """Return a mark for each candidate."""
        if len(self._seen) > _CACHED_WORDS:
            self._seen.clear()
        cuts = [self._cut(candidate.solo) for candidate in candidates]
        words = [candidate.words[candidate.place] for candidate in candidates]
        # A word's first few contexts go first, so that they can settle the rest of the batch.
        ranks, counts = [], dict.fromkeys(words, 0)
        for word in words:
            counts[word] += 1
            ranks.append(counts[word] > _SETTLED_CONTEXTS)
        found: dict[int, float] = {}
        for later in (False, True):
            run = []
            for i in (i for i, rank in enumerate(ranks) if rank == later):
                if (settled := self._settled(words[i], cuts[i])) is None:
                    run.append(i)
                else:
                    found[i] = settled
            units = [candidates[i].unit() for i in run]
            projections = project(self._encoder.embed(units), self._dimension).tolist()
            for i, unit, projection in zip(run, units, projections, strict=True):
                found[i] = projection
                if len(seen := self._seen.setdefault(words[i], {})) < _SETTLED_CONTEXTS:
                    seen[hash(unit)] = projection
        return [Mark(found[i] > cut, found[i]) for i, cut in enumerate(cuts)]

    def _cut(self, solo: Solo) -> float:
        terms = zip(self._rule["weights"], evidence(solo), strict=True)
        return float(self._rule["cut"] - sum(weight * value for weight, value in terms))

    def _settled(self, word: str, cut: float) -> float | None:
        seen = self._seen.get(word, {}).values()
        if len(seen) < _SETTLED_CONTEXTS:
            return None
        far = min(seen) > cut + _SETTLED_DISTANCE or max(seen) < cut - _SETTLED_DISTANCE
        return fmean(seen) if far else None
