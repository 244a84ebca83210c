"""Decides which texts the student sees in each epoch, and with which targets."""

import random
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from numpy.typing import NDArray

from detector.analysis import Scores
from detector.errors import DetectorError
from detector.training.noise import misspell

_HUMAN_SHARE = 0.4
_MISSPELT_SHARE = 0.15
# Small corpora that are close to what the bot reads count several times.
_SOURCE_WEIGHTS = {
    "gametox": 2.5,
    "conda": 2.0,
    "hatemoji_build": 5.0,
    "dynahate": 1.5,
    "written_chat": 8.0,
}
_EASY_WEIGHT = 0.6
_EASY_SCORE = 0.03
_LONG_CHARACTERS = 140


class Mixture:
    """The transfer set, drawn from by weight."""

    def __init__(self, transfer: Path, seed: int) -> None:
        try:
            table = pq.read_table(transfer)
        except (OSError, ValueError) as error:
            raise DetectorError(f"Cannot read the transfer set {transfer}: {error}") from error
        soft, given = (
            np.stack([table[prefix + name].to_numpy() for name in Scores._fields], axis=1) / 100
            for prefix in ("", "given_")
        )
        mixed = np.where(np.isnan(given), soft, soft + _HUMAN_SHARE * (given - soft))
        self.texts: list[str] = table["text"].to_pylist()
        self.sources: list[str | None] = table["source"].to_pylist()
        self.targets = mixed.astype(np.float32)
        self.seed = seed

        weights = np.array([_SOURCE_WEIGHTS.get(source or "", 1.0) for source in self.sources])
        weights[(weights == 1) & (mixed.max(axis=1) < _EASY_SCORE)] = _EASY_WEIGHT
        # A long text costs more steps and still teaches only three numbers.
        weights /= np.maximum(1, np.array([len(text) for text in self.texts]) / _LONG_CHARACTERS)
        self._shares = weights / weights.sum()
        self._phases = np.random.default_rng(seed).random(len(weights))

    def originals(self) -> list[tuple[str, float]]:
        """Return the texts as people wrote them, with their offensive scores."""
        rows = zip(self.texts, self.targets[:, 1].tolist(), self.sources, strict=True)
        return [(text, offensive) for text, offensive, source in rows if source]

    def epoch(self, number: int, size: int) -> tuple[list[str], NDArray[np.float32]]:
        """Return about `size` texts and targets. Over the epochs each row gets its exact share."""
        before, after = (
            np.floor(self._phases + self._shares * size * n) for n in (number, number + 1)
        )
        rows = np.repeat(np.arange(len(self.texts)), (after - before).astype(int))
        rng = random.Random(f"{self.seed} {number}")
        texts = [self.texts[row] for row in rows]
        texts = [misspell(t, rng) if rng.random() < _MISSPELT_SHARE else t for t in texts]
        return texts, self.targets[rows]
