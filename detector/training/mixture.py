"""Decides which texts the student sees in each epoch, and with which targets."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from numpy.typing import NDArray

from detector.analysis import Scores
from detector.errors import DetectorError
from detector.solo import is_identity
from detector.training.noise import misspell, with_jargon
from detector.training.variation import Example, Variation, written_examples

_HUMAN_SHARE = 0.5
_JARGON_SHARE = 0.08
_MISSPELT_SHARE = 0.15
_EMOJI_SHARE = 0.06
# Small corpora that are close to what the bot reads count several times.
_SOURCE_WEIGHTS = {"gametox": 5.0, "conda": 2.5, "hatemoji_build": 6.0, "dynahate": 1.5}
_FLAME_WEIGHT = 2.0
_EASY_WEIGHT = 0.6
_EASY_SCORE = 0.03
_SURE_SCORE = 0.85
_PLURAL = re.compile(r"\b(?:the|all|some|these|of|many|two) ([a-z]{3,}[^\Wsiu]s)\b")
_LONG_CHARACTERS = 140
_QUOTABLE_CHARACTERS = 70
_TECHNICAL_SOURCES = frozenset({"chat_slack_dev", "chat_ubuntu_irc"})
# Added to each epoch, as shares of its size.
_WRITTEN_SHARE = 0.13
_REGROUPED_SHARE = 0.03
_THINGS_SHARE = 0.008
_FRAMED_SHARE = 0.025
_DILUTED_SHARE = 0.035
_NAME_CALLING_SHARE = 0.02
_BORDERLINE_SCORE = 0.3


class Mixture:
    """The transfer set, drawn from by weight, and fresh variations on the written chat."""

    def __init__(self, transfer: Path, seed: int) -> None:
        try:
            table = pq.read_table(transfer)
        except (OSError, ValueError) as error:
            raise DetectorError(f"Cannot read the transfer set {transfer}: {error}") from error
        soft, given = (
            np.stack([table[prefix + name].to_numpy() for name in Scores._fields], axis=1) / 100
            for prefix in ("", "given_")
        )
        self._texts: list[str] = table["text"].to_pylist()
        self._sources: list[str | None] = table["source"].to_pylist()
        self._targets = np.where(np.isnan(given), soft, soft + _HUMAN_SHARE * (given - soft))
        self._seed = seed
        self._written = written_examples()

        lengths = np.array([len(text) for text in self._texts])
        easy = self._targets.max(axis=1) < _EASY_SCORE
        short = lengths < _QUOTABLE_CHARACTERS
        self._harmless = np.flatnonzero(easy)
        technical = np.array([source in _TECHNICAL_SOURCES for source in self._sources])
        self._technical = np.flatnonzero(easy & technical)
        plurals = {word for row in self._technical for word in _PLURAL.findall(self._texts[row])}
        self._things = sorted(word for word in plurals if not is_identity(word))
        self._quotable = np.flatnonzero(short & (self._targets[:, 2] > _SURE_SCORE))
        self._dilutable = np.flatnonzero(short & (self._targets[:, 2] > _BORDERLINE_SCORE))
        weights = np.array([_SOURCE_WEIGHTS.get(source or "", 1.0) for source in self._sources])
        weights[(weights == 1) & easy] = _EASY_WEIGHT
        # The teacher underrates game abuse, which is terse, misspelt and rare in its corpus.
        flame = np.array([source == "gametox" for source in self._sources]) & (given[:, 2] > 0.5)
        weights[flame] *= _FLAME_WEIGHT
        self._targets[flame, 1:] = self._targets[flame, 1:].clip(min=_SURE_SCORE)
        # A long text costs more steps and still teaches only three numbers.
        weights /= np.maximum(1, lengths / _LONG_CHARACTERS)
        self._shares = weights / weights.sum()
        self._phases = np.random.default_rng(seed).random(len(weights))

    def originals(self, score: str = "offensive") -> list[tuple[str, float]]:
        """Return the texts as people wrote them, each with one of its scores."""
        column = self._targets[:, Scores._fields.index(score)].tolist()
        rows = zip(self._texts, column, self._sources, strict=True)
        return [(text, value) for text, value, source in rows if source]

    def epoch(
        self, number: int, size: int, terms: Sequence[tuple[str, bool]]
    ) -> tuple[list[str], NDArray[np.float32]]:
        """Return an epoch's texts and targets. Over the epochs each row gets its exact share.

        `terms` are rare rude terms to teach, each with whether it is a slur.
        """
        before, after = (
            np.floor(self._phases + self._shares * size * n) for n in (number, number + 1)
        )
        rows = np.repeat(np.arange(len(self._texts)), (after - before).astype(int))
        rng = random.Random(f"{self._seed} {number}")
        vary = Variation(rng)
        examples = [*map(self._example, rows.tolist()), *self._made(vary, rng, size)]
        if terms:
            drawn = rng.choices(terms, k=round(size * _NAME_CALLING_SHARE))
            examples += [vary.name_calling(*term) for term in drawn]
        texts = [vary.with_emoji(t) if rng.random() < _EMOJI_SHARE else t for t, _ in examples]
        texts = [misspell(t, rng) if rng.random() < _MISSPELT_SHARE else t for t in texts]
        texts = [
            with_jargon(t, rng.choice(texts), rng) if rng.random() < _JARGON_SHARE else t
            for t in texts
        ]
        return texts, np.array([scores for _, scores in examples], dtype=np.float32)

    def harmless(self) -> tuple[list[str], list[str]]:
        """Return the harmless technical chat, and all the harmless texts."""
        technical, every = (
            [self._texts[i] for i in rows] for rows in (self._technical, self._harmless)
        )
        return technical, every

    def _example(self, row: int) -> Example:
        return Example(self._texts[row], Scores(*self._targets[row].tolist()))

    def _made(self, vary: Variation, rng: random.Random, size: int) -> Iterator[Example]:
        def draw(rows: NDArray[np.intp], written_share: float = 0) -> Example:
            if not len(rows) or rng.random() < written_share:
                return rng.choice(self._written)
            return self._example(rows[rng.randrange(len(rows))])

        for example in rng.choices(self._written, k=round(size * _WRITTEN_SHARE)):
            yield vary.reworded(example)
        addressed = [example for example in self._written if vary.can_regroup(example)]
        for example in rng.choices(addressed, k=round(size * _REGROUPED_SHARE)):
            yield vary.regrouped(example)
        for example in rng.choices(addressed, k=round(size * _THINGS_SHARE) if self._things else 0):
            yield vary.said_of_things(example, rng.choice(self._things))
        for _ in range(round(size * _FRAMED_SHARE)):
            yield vary.framed(draw(self._quotable, written_share=0.3))
        for _ in range(round(size * _DILUTED_SHARE)):
            padding = [draw(self._harmless).text for _ in range(rng.randint(1, 4))]
            yield vary.diluted(draw(self._dilutable, written_share=0.5), padding)
