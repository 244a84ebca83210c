"""Lays tokenised, labelled texts out as batches of equal length."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np
import torch
from numpy.typing import NDArray

from detector.bilstm import BiLSTM
from detector.features import Bags, Featurise, pack


class Examples:
    """Texts as word numbers, with a target for each output; NaN marks an unknown target."""

    def __init__(
        self, texts: Iterable[Sequence[str]], targets: NDArray[np.float32], featurise: Featurise
    ) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        self.texts = [[numbers[word] for word in words] for words in texts]
        self.targets = torch.from_numpy(targets)
        self._bags = pack(map(featurise, numbers))
        self._sizes = self._bags.offsets.diff(append=torch.tensor([len(self._bags.rows)]))

    def batches(self, size: int, rng: np.random.Generator) -> list[list[int]]:
        """Return every non-empty text's index once, in shuffled groups of one length."""
        by_length = defaultdict(list)
        for index in rng.permutation(len(self.texts)).tolist():
            if self.texts[index]:
                by_length[len(self.texts[index])].append(index)
        groups = [
            part.tolist()
            for group in by_length.values()
            for part in np.array_split(group, -(-len(group) // size))
        ]
        return [groups[i] for i in rng.permutation(len(groups))]

    def inputs(self, model: BiLSTM, batch: list[int]) -> tuple[torch.Tensor, torch.Tensor]:
        """Return a batch's word vectors, [T, B, W], and lengths; each word is embedded once."""
        words, steps = torch.unique(
            torch.tensor([self.texts[i] for i in batch]).T, return_inverse=True
        )
        sizes = self._sizes[words]
        offsets = sizes.cumsum(0) - sizes
        places = (self._bags.offsets[words] - offsets).repeat_interleave(sizes)
        places += torch.arange(len(places))
        device = model.head.weight.device
        bags = (self._bags.rows[places], offsets, self._bags.weights[places])
        vectors = model.embed(Bags(*(part.to(device) for part in bags)))
        lengths = torch.full((len(batch),), len(steps))
        return torch.nn.functional.embedding(steps.to(device), vectors), lengths
