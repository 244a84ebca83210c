"""Turns a word into the weighted rows of the embedding table that make its vector."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

import torch
from tokenizers.models import WordPiece

Bag = tuple[list[int], list[float]]
Featurise = Callable[[str], Bag]

_HASHED_WEIGHT = 3.0
_LONGEST = 30


class Bags(NamedTuple):
    """Several words' rows, laid out for `nn.EmbeddingBag`."""

    rows: torch.Tensor
    offsets: torch.Tensor
    weights: torch.Tensor


def pack(bags: Iterable[Bag]) -> Bags:
    """Join the bags of several words."""
    rows: list[int] = []
    weights: list[float] = []
    offsets = []
    for word_rows, word_weights in bags:
        offsets.append(len(rows))
        rows += word_rows
        weights += word_weights
    return Bags(torch.tensor(rows, dtype=torch.long), torch.tensor(offsets), torch.tensor(weights))


class Subwords:
    """A word as the mean of its WordPieces plus the mean of its hashed character n-grams."""

    def __init__(self, pieces: Sequence[str], buckets: int) -> None:
        self.pieces = pieces
        self.buckets = buckets
        self._wordpiece = WordPiece({piece: i for i, piece in enumerate(pieces)}, unk_token="[UNK]")

    def __call__(self, word: str) -> Bag:
        """Return the word's rows and their weights."""
        word = word[:_LONGEST]
        # WordPiece has no emoji, but it has the words of their names.
        is_symbol = len(word) == 1 and unicodedata.category(word) in {"So", "Sk"}
        parts = unicodedata.name(word, word).lower().split() if is_symbol else word.split("'")
        pieces = [token.id for part in parts for token in self._wordpiece.tokenize(part)]
        marked = f"<{word}>"
        grams = [marked, *(marked[i : i + n] for n in (3, 4) for i in range(len(marked) - n + 1))]
        hashed = [len(self.pieces) + crc32(gram.encode()) % self.buckets for gram in grams]
        weights = [1 / len(pieces) for _ in pieces] + [_HASHED_WEIGHT / len(hashed)] * len(hashed)
        return pieces + hashed, weights
