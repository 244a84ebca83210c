"""The detector's facade: text in, verdict and named words out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from pathlib import Path

import torch

from detector.analysis import Action, Analysis, Category, Rules, Scores, Sensitivity, Word
from detector.classifier import Classifier
from detector.errors import DetectorError
from detector.folder import SHIPPED, ModelFolder
from detector.naming import SOME_SALIENCE, blame, merged
from detector.slur_check import Candidate, Mark, SlurCheck
from detector.slur_dimension import Encoder
from detector.solo import Solo, SoloScorer, is_identity
from detector.spelling import Reading
from detector.text import MAX_CHARACTERS, is_word
from detector.verdict import Thresholds, Verdict
from detector.windows import windows
from detector.word_lists import WordLists

_DEFAULT_RULES = Rules()
_NO_SCORES = Scores(0.0, 0.0, 0.0)
_CACHED_LISTS = 256
_EXPLAINED_BY = {
    Category.HATE: Scores._fields.index("hate"),
    Category.INSULT: Scores._fields.index("targeted"),
    Category.SWEARING: Scores._fields.index("offensive"),
}


@dataclass(slots=True)
class _Message:
    """One message on its way through the stages. Steps index its reading."""

    text: str
    rules: Rules
    reading: Reading
    blocked: list[range]
    windows: list[tuple[slice, Scores]] = field(default_factory=list)
    salience: dict[int, float] = field(default_factory=dict)
    named: list[range] = field(default_factory=list)
    marks: dict[int, Mark] = field(default_factory=dict)


class Detector:
    """Finds hate and insults. It keeps caches, so use it from one thread at a time."""

    def __init__(self, folder: ModelFolder, *, slur_check: bool) -> None:
        self._folder = folder
        self._wants_slur_check = slur_check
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
        messages = [self._read(*pair) for pair in zip(texts, each, strict=True)]
        self._score(messages)
        self._explain(messages)
        solo = self._solo(m.reading.words[i] for m in messages for run in m.named for i in run)
        self._mark_slurs(messages, solo)
        return [self._analysis(message, solo) for message in messages]

    def is_protected(self, term: str) -> bool:
        """Say whether a term may be a slur or names a group, so must not be allowed unasked."""
        words = self._classifier.speller.read(term).words
        return _protected(words, self._solo(words))

    @cached_property
    def _slur_check(self) -> SlurCheck | str:
        if not self._wants_slur_check:
            return "The slur check is switched off. Set slur_check to true to turn it on."
        name = self._folder.section("dimension")["encoder"]
        try:
            encoder = Encoder(name)
        except DetectorError as error:
            return (
                f"The slur check is off: {error}. Warnings still work. To turn it on, start "
                "Reconsider once where it can reach huggingface.co (a 270 MB download)."
            )
        return SlurCheck(self._folder, encoder)

    def _read(self, text: str, rules: Rules) -> _Message:
        if len(text) > MAX_CHARACTERS:
            raise DetectorError(
                f"A text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}."
            )
        return _Message(text, rules, *self._lists(rules.allowed, rules.blocked).read(text))

    def _score(self, messages: list[_Message]) -> None:
        parts = [(m, window) for m in messages for window in windows(m.reading.words)]
        scores = self._classifier.scores([m.reading.words[window] for m, window in parts])
        for (message, window), row in zip(parts, scores.tolist(), strict=True):
            message.windows.append((window, Scores(*row)))

    def _judge(self, message: _Message, scores: Scores) -> Verdict:
        return self._thresholds[message.rules.sensitivity].judge(scores)

    def _explain(self, messages: list[_Message]) -> None:
        """Name words only in flagged windows: min-max scaling would crown one in any text."""
        flagged = []
        for message in messages:
            message.named = message.blocked
            for window, scores in message.windows:
                _, action, category = self._judge(message, scores)
                if category and (action != Action.NONE or message.rules.name_swearing):
                    flagged.append((message, window, _EXPLAINED_BY[category]))
        texts = [message.reading.words[window] for message, window, _ in flagged]
        saliences = self._classifier.saliences(texts, [output for *_, output in flagged])
        solo = self._solo(
            word
            for words, values in zip(texts, saliences, strict=True)
            for word, value in zip(words, values, strict=True)
            if value >= SOME_SALIENCE
        )
        for (message, window, _), values in zip(flagged, saliences, strict=True):
            salience = dict(enumerate(values, start=window.start))
            message.named = message.named + blame(message.reading.words, salience, solo)
            for step, value in salience.items():
                message.salience[step] = max(value, message.salience.get(step, 0.0))
        for message in messages:
            message.named = merged(message.named) if message.named else []

    def _mark_slurs(self, messages: list[_Message], solo: dict[str, Solo]) -> None:
        single = [(m, run.start) for m in messages for run in m.named if len(run) == 1]
        if single and isinstance(self._slur_check, SlurCheck):
            candidates = [
                Candidate(m.reading.words, i, solo[m.reading.words[i]]) for m, i in single
            ]
            for (message, step), mark in zip(single, self._slur_check(candidates), strict=True):
                message.marks[step] = mark

    def _analysis(self, message: _Message, solo: dict[str, Solo]) -> Analysis:
        by_window = [scores for _, scores in message.windows]
        scores = Scores(*map(max, _NO_SCORES, *by_window)) if by_window else _NO_SCORES
        label, action, category = self._judge(message, scores)
        if message.blocked:
            action = Action.WARN
            category = Category.HATE if category == Category.HATE else Category.BLOCKED
        words, spans = message.reading
        saliences = tuple(
            (*spans[step], value)
            for step, value in sorted(message.salience.items())
            if is_word(words[step])
        )
        named = tuple(_word(message, run, solo) for run in message.named)
        return Analysis(message.text, label, action, category, scores, named, saliences)


def _protected(words: list[str], solo: dict[str, Solo]) -> bool:
    return any(is_identity(word) or solo[word].hateful for word in words)


def _word(message: _Message, run: range, solo: dict[str, Solo]) -> Word:
    words = message.reading.words[run.start : run.stop]
    start, end = message.reading.spans[run[0]][0], message.reading.spans[run[-1]][1]
    blocked = any(term.start in run for term in message.blocked)
    mark = message.marks.get(run.start)
    slur = mark is not None and mark.slur and not is_identity(words[0])
    return Word(
        text=message.text[start:end],
        start=start,
        end=end,
        key=" ".join(filter(is_word, words)),
        salience=1.0 if blocked else max(message.salience.get(step, 0.0) for step in run),
        slur=slur,
        projection=mark.projection if mark else None,
        protected=slur or _protected(words, solo),
        blocked=blocked,
    )
