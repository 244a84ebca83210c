"""The detector's facade: text in, verdict and named words out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache, partial
from pathlib import Path

import torch

from detector.analysis import Action, Analysis, Category, Rules, Scores, Sensitivity
from detector.classifier import Classifier
from detector.errors import DetectorError
from detector.folder import SHIPPED, ModelFolder
from detector.message import Message
from detector.slur_check import Candidate, SlurCheck, load_dimension
from detector.slur_dimension import Encoder
from detector.solo import SoloScorer, is_protected
from detector.text import MAX_CHARACTERS
from detector.verdict import Thresholds, Verdict
from detector.word_lists import WordLists

_DEFAULT_RULES = Rules()
_CACHED_LISTS = 256
_EXPLAINED_BY = {
    Category.HATE: Scores._fields.index("hate"),
    Category.INSULT: Scores._fields.index("targeted"),
    Category.SWEARING: Scores._fields.index("offensive"),
}


@contextmanager
def _without_onednn() -> Iterator[None]:
    """oneDNN keeps a kernel for each shape of batch: hundreds of MB for chat, and no faster."""
    before = torch.backends.mkldnn.enabled
    torch.backends.mkldnn.enabled = False  # type: ignore[assignment]
    try:
        yield
    finally:
        torch.backends.mkldnn.enabled = before


class Detector:
    """Finds hate and insults. It keeps caches, so use it from one thread at a time."""

    def __init__(self, folder: ModelFolder, *, slur_check: bool) -> None:
        self._wants_slur_check = slur_check
        self._encoder_name = folder.section("dimension")["encoder"]
        self._dimension = load_dimension(folder)
        self._slur_rule = folder.section("slur_rule")
        self._classifier = Classifier.load(folder)
        self._solo = SoloScorer(self._classifier)
        self._lists = lru_cache(_CACHED_LISTS)(partial(WordLists, self._classifier.speller))
        thresholds = folder.section("thresholds")
        self._thresholds = {level: Thresholds(**thresholds[level]) for level in Sensitivity}

    @classmethod
    def load(
        cls, folder: Path | None = None, *, slur_check: bool = True, threads: int | None = None
    ) -> "Detector":
        """Load the shipped model, or one from `reconsider train`. `threads` is process-wide."""
        if threads:
            torch.set_num_threads(threads)
        return cls(ModelFolder(folder) if folder else SHIPPED, slur_check=slur_check)

    @property
    def slur_check_problem(self) -> str | None:
        """Why the slur check is off, or None. Asking loads DistilBERT, as a flagged word does."""
        return self._slur_check if isinstance(self._slur_check, str) else None

    def analyze(
        self, texts: Sequence[str], rules: Rules | Sequence[Rules] = _DEFAULT_RULES
    ) -> list[Analysis]:
        """Return an analysis of each text, under one set of rules or one for each text."""
        if isinstance(texts, str):
            raise TypeError("analyze takes a list of texts: write analyze([text]).")
        each = [rules] * len(texts) if isinstance(rules, Rules) else rules
        with _without_onednn():
            messages = self._read(texts, each)
            verdicts = [self._thresholds[m.rules.sensitivity].judge(m.scores) for m in messages]
            self._explain(messages, verdicts)
            flagged = [message for message in messages if message.needs_naming]
            solo = self._solo(term for message in flagged for term in message.terms())
            self._mark_slurs([(m, c) for m in flagged for c in m.name_words(solo).values()])
        return [m.analysis(verdict, solo) for m, verdict in zip(messages, verdicts, strict=True)]

    def is_protected(self, term: str) -> bool:
        """Say whether a term may be a slur or names a group, so must not be allowed unasked."""
        words = self._classifier.speller.read(term).words
        return is_protected(words, self._solo(words))

    @cached_property
    def _slur_check(self) -> SlurCheck | str:
        if not self._wants_slur_check:
            return "The slur check is switched off. Set slur_check to true to turn it on."
        try:
            encoder = Encoder(self._encoder_name)
        except DetectorError as error:
            return (
                f"The slur check is off: {error}. Warnings still work. To turn it on, start "
                "Reconsider once where it can reach huggingface.co (a 270 MB download)."
            )
        return SlurCheck(encoder, self._dimension, self._slur_rule)

    def _read(self, texts: Sequence[str], rules: Sequence[Rules]) -> list[Message]:
        if (longest := max(map(len, texts), default=0)) > MAX_CHARACTERS:
            raise DetectorError(
                f"A text has {longest:,} characters; the limit is {MAX_CHARACTERS:,}."
            )
        pairs = list(zip(texts, rules, strict=True))
        readings = [self._lists(own.allowed, own.blocked).read(text) for text, own in pairs]
        scored = self._classifier.score_messages([reading.words for reading, _ in readings])
        rows = zip(pairs, readings, scored, strict=True)
        return [Message(*pair, *reading, *scores) for pair, reading, scores in rows]

    def _explain(self, messages: list[Message], verdicts: list[Verdict]) -> None:
        """Find saliences only in flagged windows: min-max scaling crowns a word in any text."""
        flagged = []
        for message, overall in zip(messages, verdicts, strict=True):
            cuts = self._thresholds[message.rules.sensitivity]
            for window, scores in message.windows:
                _, action, category = cuts.judge(scores)
                # A warning names only what earned it, and not the doubtful parts beside that.
                decisive = action == overall.action != Action.NONE
                swearing = category == Category.SWEARING and message.rules.name_swearing
                if category and (decisive or swearing):
                    weight = scores.harm / message.scores.harm if decisive else 1.0
                    flagged.append((message, window, weight, _EXPLAINED_BY[category]))
                if cuts.is_borderline(scores):
                    message.screened.append(window)
        if flagged:
            texts = [message.reading.words[window] for message, window, *_ in flagged]
            saliences = self._classifier.saliences(texts, [output for *_, output in flagged])
            for (message, window, weight, _), values in zip(flagged, saliences, strict=True):
                message.add_saliences(window, values, weight)

    def _mark_slurs(self, candidates: list[tuple[Message, Candidate]]) -> None:
        if candidates and isinstance(self._slur_check, SlurCheck):
            marks = self._slur_check([candidate for _, candidate in candidates])
            for (message, candidate), mark in zip(candidates, marks, strict=True):
                message.marks[candidate.run] = mark
