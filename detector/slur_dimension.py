"""The slur dimension of Hoeken et al. (2023): a direction in DistilBERT's space."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from detector.errors import DetectorError

ENCODER = "distilbert/distilbert-base-uncased"
_BATCH_TOKENS = 512


class Unit(NamedTuple):
    """A word or several, `text[start:end]`, in its context."""

    text: str
    start: int
    end: int


class Encoder:
    """Represents a unit as the mean of its subwords over all hidden layers."""

    def __init__(self, name: str = ENCODER) -> None:
        """Load a model by its Hugging Face name or folder, downloading it if it is not cached."""
        from transformers import AutoModelForMaskedLM, AutoTokenizer  # takes seconds
        from transformers.utils.logging import set_tqdm_hook

        # This hides transformers' bar for loading weights, and keeps the hub's for downloads.
        set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))

        def load(*, offline: bool) -> None:
            # Loaded with its head, which is dropped, so that no unused weights are reported.
            whole = AutoModelForMaskedLM.from_pretrained(name, local_files_only=offline)
            self._model = whole.base_model.eval()
            self._tokenizer = AutoTokenizer.from_pretrained(name, local_files_only=offline)

        try:
            try:
                load(offline=True)  # a cached model must start without the network
            except OSError:
                load(offline=False)
        except Exception as error:  # the hub and its HTTP client share no exception class
            raise DetectorError(f"{name} could not be loaded ({type(error).__name__})") from error

    @torch.inference_mode()
    def embed(self, units: Sequence[Unit]) -> Tensor:
        """Return one vector a unit. Each distinct text is run once."""
        units_of = defaultdict(list)
        for index, unit in enumerate(units):
            units_of[unit.text].append(index)
        vectors = torch.zeros(len(units), self._model.config.hidden_size)
        for texts in self._batches(list(units_of)):
            inputs = self._tokenizer(
                texts, padding=True, truncation=True, return_offsets_mapping=True
            )
            ids, mask = torch.tensor(inputs["input_ids"]), torch.tensor(inputs["attention_mask"])
            layers = self._model(ids, attention_mask=mask, output_hidden_states=True).hidden_states
            means = torch.stack(layers).mean(dim=0)  # [texts, subwords, width]
            for text, mean, offsets in zip(texts, means, inputs["offset_mapping"], strict=True):
                for index in units_of[text]:
                    _, start, end = units[index]
                    if inside := [i for i, (a, b) in enumerate(offsets) if a < end and b > start]:
                        vectors[index] = mean[inside].mean(dim=0)
        return vectors

    def _batches(self, texts: list[str]) -> Iterator[list[str]]:
        if not texts:
            return
        lengths = map(len, self._tokenizer(texts, truncation=True)["input_ids"])
        batch: list[str] = []
        for length, text in sorted(zip(lengths, texts, strict=True)):
            if batch and length * len(batch) >= _BATCH_TOKENS:
                yield batch
                batch = []
            batch.append(text)
        yield batch


def project(vectors: Tensor, dimension: Tensor) -> Tensor:
    """Return each vector's cosine with the dimension; the paper calls a positive one hateful."""
    return torch.cosine_similarity(vectors, dimension[None], dim=1)
