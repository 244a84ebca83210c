"""The classifier: one BiLSTM step a word, pooled into one-versus-rest logits."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from detector.features import Bags


@dataclass(frozen=True)
class Shape:
    """The model's sizes. HateDefender as published pools the `last` step into one output."""

    rows: int
    width: int = 128
    hidden: int = 192
    outputs: int = 3
    pooling: Literal["max", "last"] = "max"
    dropout: float = 0.1


class BiLSTM(nn.Module):
    """Shapes below: T steps, B texts, W vector width, H hidden units a direction."""

    def __init__(self, shape: Shape, table: Tensor) -> None:
        """`table` is the embedding table, [rows, W]."""
        super().__init__()
        self.shape = shape
        self.embedding = nn.EmbeddingBag(
            shape.rows, shape.width, mode="sum", sparse=True, _weight=table
        )
        self.lstm = nn.LSTM(shape.width, shape.hidden, bidirectional=True)
        self.dropout = nn.Dropout(shape.dropout)
        self.head = nn.Linear(2 * shape.hidden, shape.outputs)

    def embed(self, bags: Bags) -> Tensor:
        """Return one vector a word, [words, W]."""
        weights = bags.weights.to(self.embedding.weight.dtype)
        vectors: Tensor = self.embedding(bags.rows, bags.offsets, weights)
        return vectors.float()

    def states(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """Run the LSTM over padded texts: [T, B, W] to [T, B, 2H]."""
        if int(lengths.min()) == len(vectors):  # no padding to skip
            states: Tensor = self.lstm(vectors)[0]
            return states
        packed = pack_padded_sequence(vectors, lengths, enforce_sorted=False)
        return pad_packed_sequence(self.lstm(packed)[0])[0]

    def logits(self, states: Tensor, lengths: Tensor) -> Tensor:
        """Pool the states of each text: [T, B, 2H] to [B, outputs]."""
        if self.shape.pooling == "last":
            forward, backward = states.chunk(2, dim=2)
            pooled = torch.cat([forward[lengths - 1, torch.arange(len(lengths))], backward[0]], 1)
        else:
            if int(lengths.min()) < len(states):
                padding = torch.arange(len(states))[:, None, None] >= lengths[:, None]
                states = states - 2 * padding.to(states)  # a real state is never below -1
            pooled = states.amax(dim=0)
        logits: Tensor = self.head(self.dropout(pooled))
        return logits

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """Return logits, [B, outputs], for padded texts, [T, B, W]. `lengths` stays on the CPU."""
        return self.logits(self.states(vectors, lengths), lengths)
