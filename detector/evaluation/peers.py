"""Detoxify and alt-profanity-check, each at its own default cut of 0.5."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from detector.analysis import Action, Label
from detector.errors import DetectorError
from detector.evaluation.systems import Progress, Verdict, quietly

DETOXIFY = "unitary/toxic-bert"
_CUT = 0.5
_BATCH_TOKENS = 1024


class Detoxify:
    """`unitary/toxic-bert` in float32. Its scores are kept on disk under a hash of the text."""

    name = "Detoxify"
    is_peer = True

    def __init__(
        self,
        cache: Path,
        limit: int | None = None,
        progress: Progress = quietly,
        model: str = DETOXIFY,
    ) -> None:
        self.limit = limit
        self._cache = cache
        self._progress = progress
        self._model_name = model

    def judge(self, texts: Sequence[str]) -> list[Verdict]:
        """Warn on `identity_hate`, `insult` or `threat`; `toxic` would also count swearing."""
        verdicts = []
        for scores in self.scores(texts):
            hate, offensive = scores["identity_hate"], scores["toxic"]
            abusive = max(hate, scores["insult"], scores["threat"])
            rude = Label.OFFENSIVE if offensive > _CUT else Label.NEITHER
            label = Label.HATE if hate > _CUT else rude
            action = Action.WARN if abusive > _CUT else Action.NONE
            verdicts.append(Verdict(hate, offensive, abusive, label, action))
        return verdicts

    def scores(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """Return the model's six scores for each text, saving each batch as it is done."""
        self._cache.parent.mkdir(parents=True, exist_ok=True)
        found: dict[str, dict[str, float]] = {}
        with closing(sqlite3.connect(self._cache, timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS scores (key BLOB PRIMARY KEY, scores TEXT)")
            for text in dict.fromkeys(texts):
                query = cache.execute("SELECT scores FROM scores WHERE key = ?", [self._key(text)])
                found.update((text, json.loads(scores)) for (scores,) in query)
            missing = [text for text in dict.fromkeys(texts) if text not in found]
            for batch in self.run(missing) if missing else ():
                found.update(batch)
                with cache:
                    cache.executemany(
                        "INSERT OR REPLACE INTO scores VALUES (?, ?)",
                        [(self._key(text), json.dumps(scores)) for text, scores in batch.items()],
                    )
        return [found[text] for text in texts]

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(f"{self._model_name}\n{text}".encode(errors="replace")).digest()

    def _load(self, kind: str) -> Any:
        import transformers  # takes seconds, which a run from the cache is spared

        try:
            return getattr(transformers, kind).from_pretrained(self._model_name)
        except (OSError, ValueError) as error:
            raise DetectorError(
                f"Cannot load {self._model_name}: check the connection to Hugging Face."
            ) from error

    @cached_property
    def _tokenizer(self) -> Any:
        return self._load("AutoTokenizer")

    @cached_property
    def model(self) -> Any:
        """The torch module, loaded when first needed."""
        device = "cuda" if torch.cuda.is_available() else "cpu"
        return self._load("AutoModelForSequenceClassification").to(device).eval()

    def run(self, texts: list[str]) -> Iterator[dict[str, dict[str, float]]]:
        """Yield scores by text, past the cache, in batches of one length."""
        tokenizer, model = self._tokenizer, self.model
        labels = [model.config.id2label[index] for index in range(model.config.num_labels)]
        limit = model.config.max_position_embeddings
        tokens = tokenizer(texts, truncation=True, max_length=limit)["input_ids"]
        by_length: dict[int, list[int]] = {}
        for index, ids in enumerate(tokens):
            by_length.setdefault(len(ids), []).append(index)
        done = 0
        for length, group in sorted(by_length.items()):
            size = max(1, _BATCH_TOKENS // length)
            for start in range(0, len(group), size):
                batch = group[start : start + size]
                with torch.inference_mode():
                    ids = torch.tensor([tokens[index] for index in batch], device=model.device)
                    logits = model(ids).logits
                yield {
                    texts[index]: dict(zip(labels, row, strict=True))
                    for index, row in zip(batch, logits.sigmoid().tolist(), strict=True)
                }
                done += len(batch)
                self._progress(self.name, done, len(texts))


class ProfanityCheck:
    """alt-profanity-check has one score, which stands for all three."""

    name = "alt-profanity-check"
    is_peer = True
    limit: int | None = None

    def __init__(self) -> None:
        from profanity_check import predict_prob

        self._predict = predict_prob

    def judge(self, texts: Sequence[str]) -> list[Verdict]:
        """Count a text over the cut as both warned and labelled hate."""
        return [
            Verdict(score, score, score, Label.HATE, Action.WARN)
            if score > _CUT
            else Verdict(score, score, score, Label.NEITHER, Action.NONE)
            for score in (self._predict(texts).tolist() if texts else ())
        ]
