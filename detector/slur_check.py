"""Says whether a blamed word is a slur.

The dimension tells a slur from a group's neutral name, but rates plain insults like slurs. The
classifier's view of the word alone tells it from an insult. A linear rule weighs the two.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import safetensors.torch
from torch import Tensor

from detector.folder import ModelFolder
from detector.naming import joined
from detector.slur_dimension import Encoder, Unit, project
from detector.solo import Solo

DIMENSION_FILE = "dimension.safetensors"
_CONTEXT_WORDS = 3
# A word's projection barely moves with its context, so once it has been this far from the
# cut in this many contexts, running DistilBERT again would not change its mark.
_SETTLED_CONTEXTS = 3
_SETTLED_DISTANCE = 0.1
_CACHED_WORDS = 10_000


class Candidate(NamedTuple):
    """A term in a message, to be checked."""

    words: Sequence[str]
    run: range
    solo: Solo

    @property
    def term(self) -> str:
        """The term, with disguises undone."""
        return joined(self.words, self.run)

    def unit(self) -> Unit:
        """Return the term amid its nearest neighbours."""
        around = range(max(0, self.run.start - _CONTEXT_WORDS), self.run.stop + _CONTEXT_WORDS)
        start = sum(len(word) + 1 for word in self.words[around.start : self.run.start])
        return Unit(joined(self.words, around), start, start + len(self.term))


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
        marks: dict[int, Mark] = {}
        # A term's first few contexts go first, so that they can settle the rest of the batch.
        rounds: tuple[list[int], list[int]] = ([], [])
        met: Counter[str] = Counter()
        for index, candidate in enumerate(candidates):
            met[candidate.term] += 1
            rounds[met[candidate.term] > _SETTLED_CONTEXTS].append(index)
        for indices in rounds:
            marks |= {i: mark for i in indices if (mark := self._settled(candidates[i]))}
            rest = [i for i in indices if i not in marks]
            marks.update(zip(rest, self._in_context([candidates[i] for i in rest]), strict=True))
        return [marks[index] for index in range(len(candidates))]

    def _in_context(self, candidates: list[Candidate]) -> Iterator[Mark]:
        units = [candidate.unit() for candidate in candidates]
        projections = project(self._encoder.embed(units), self._dimension).tolist()
        for candidate, unit, projection in zip(candidates, units, projections, strict=True):
            if len(seen := self._seen.setdefault(candidate.term, {})) < _SETTLED_CONTEXTS:
                seen[hash(unit)] = projection
            yield Mark(projection > self._cut(candidate.solo), projection)

    def _cut(self, solo: Solo) -> float:
        terms = zip(self._rule["weights"], evidence(solo), strict=True)
        return float(self._rule["cut"] - sum(weight * value for weight, value in terms))

    def _settled(self, candidate: Candidate) -> Mark | None:
        seen, cut = self._seen.get(candidate.term, {}).values(), self._cut(candidate.solo)
        if len(seen) < _SETTLED_CONTEXTS:
            return None
        far = min(seen) > cut + _SETTLED_DISTANCE or max(seen) < cut - _SETTLED_DISTANCE
        return Mark(fmean(seen) > cut, fmean(seen)) if far else None
