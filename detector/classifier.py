"""The trained student with its vocabulary: words in, scores and saliences out."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import chain, count
from typing import Any, NamedTuple

import safetensors.torch
import torch
from torch import Tensor

from detector.analysis import Scores
from detector.bilstm import BiLSTM, Shape
from detector.features import Subwords, pack
from detector.folder import ModelFolder
from detector.salience import gate_salience
from detector.spelling import Speller
from detector.windows import windows

_WEIGHTS = "classifier.safetensors"
_VOCABULARY = "vocabulary.json"
_CACHED_WORDS = 16_000
# Steps in one pass: enough to fill the matrix kernels, few enough to stay in the CPU's cache.
_BATCH_STEPS = 2048
_ZERO = Scores(0.0, 0.0, 0.0)


class Scored(NamedTuple):
    """A message's scores, which are the highest of any of its windows."""

    overall: Scores
    windows: list[tuple[slice, Scores]]


class Classifier:
    """Scores and explains lists of words."""

    def __init__(self, speller: Speller, subwords: Subwords, model: BiLSTM) -> None:
        self.speller = speller
        self.subwords = subwords
        self.model = model.eval()
        self._slots: dict[str, int] = {}
        self._vectors = torch.zeros(_CACHED_WORDS, model.shape.width)

    @classmethod
    def load(cls, folder: ModelFolder) -> "Classifier":
        """Read the student from a model folder. Its large table stays in half precision."""
        settings = folder.section("student")
        vocabulary = json.loads(folder.file(_VOCABULARY))
        weights = safetensors.torch.load(folder.file(_WEIGHTS))
        model = BiLSTM(Shape(**settings["shape"]), weights["embedding.weight"])
        model.load_state_dict(weights)
        speller = Speller(vocabulary["counts"], vocabulary["rude"])
        return cls(speller, Subwords(vocabulary["pieces"], settings["buckets"]), model)

    def save(self, folder: ModelFolder, training: dict[str, Any]) -> None:
        """Write the student in half precision, with a record of how it was trained."""
        weights = {name: tensor.half().cpu() for name, tensor in self.model.state_dict().items()}
        vocabulary = {
            "pieces": self.subwords.pieces,
            "counts": self.speller.counts,
            "rude": self.speller.rude,
        }
        settings = {
            "scores": Scores._fields,
            "shape": asdict(self.model.shape),
            "buckets": self.subwords.buckets,
            "training": training,
        }
        files = {
            _WEIGHTS: safetensors.torch.save(weights),
            _VOCABULARY: json.dumps(vocabulary, separators=(",", ":")).encode(),
        }
        folder.save("student", settings, files)

    def score_messages(self, messages: Sequence[Sequence[str]]) -> list[Scored]:
        """Score messages of any length, empty ones included."""
        parts = [list(windows(words)) for words in messages]
        texts = [words[part] for words, own in zip(messages, parts, strict=True) for part in own]
        rows = map(Scores._make, self.scores(texts).tolist())
        result = []
        for own in parts:
            scores = [next(rows) for _ in own]
            overall = Scores(*map(max, _ZERO, *scores)) if scores else _ZERO
            result.append(Scored(overall, list(zip(own, scores, strict=True))))
        return result

    @torch.inference_mode()
    def scores(self, texts: Sequence[Sequence[str]]) -> Tensor:
        """Return probabilities, [texts, 3], for texts of one word to one window."""
        logits = torch.empty(len(texts), self.model.shape.outputs)
        for batch in _batches(texts):
            logits[batch] = self.model(*self._inputs([texts[i] for i in batch]))
        return logits.sigmoid()

    def saliences(
        self, texts: Sequence[Sequence[str]], outputs: Sequence[int]
    ) -> list[list[float]]:
        """Return each word's salience, from 0 to 1, for the chosen score of each text."""
        result: list[list[float]] = [[] for _ in texts]
        for batch in _batches(texts):
            vectors, lengths = self._inputs([texts[i] for i in batch])
            chosen = torch.tensor([outputs[i] for i in batch])
            rows = gate_salience(self.model, vectors, lengths, chosen).T.tolist()
            for index, row in zip(batch, rows, strict=True):
                result[index] = row[: len(texts[index])]
        return result

    @torch.no_grad()
    def _inputs(self, texts: list[Sequence[str]]) -> tuple[Tensor, Tensor]:
        """Return padded word vectors, [T, B, W], and lengths, for texts sorted longest first."""
        slots, steps = self._slots, len(texts[0])
        if len(slots) + steps * len(texts) > _CACHED_WORDS:
            slots.clear()
        if new := [word for word in dict.fromkeys(chain(*texts)) if word not in slots]:
            first = len(slots)
            self._vectors[first : first + len(new)] = self.model.embed(
                pack(map(self.subwords, new))
            )
            slots.update(zip(new, count(first)))
        rows = [[slots[word] for word in text] + [0] * (steps - len(text)) for text in texts]
        return self._vectors[torch.tensor(rows).T], torch.tensor([len(text) for text in texts])


def _batches(texts: Sequence[Sequence[str]]) -> Iterator[list[int]]:
    """Group texts of like length, longest first."""
    order = sorted(range(len(texts)), key=lambda i: -len(texts[i]))
    start = 0
    while start < len(order):
        size = max(1, _BATCH_STEPS // len(texts[order[start]]))
        yield order[start : start + size]
        start += size
