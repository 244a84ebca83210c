"""One message on its way through the detector, and its finished analysis."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from detector.analysis import Action, Analysis, Category, Label, Rules, Scores, Word
from detector.naming import blame, joined, merged, rude_terms, terms
from detector.slur_check import Candidate, Mark
from detector.solo import Solo, is_identity, is_protected
from detector.spelling import Reading
from detector.text import is_word
from detector.verdict import Verdict


@dataclass(slots=True)
class Message:
    """What is known of a message so far. A step is an index into its reading."""

    text: str
    rules: Rules
    reading: Reading
    blocked: list[range]
    scores: Scores
    windows: list[tuple[slice, Scores]]
    screened: list[slice] = field(default_factory=list)
    """Borderline windows, which are only searched for slurs."""
    explained: list[dict[int, float]] = field(default_factory=list)
    salience: dict[int, float] = field(default_factory=dict)
    blamed: list[range] = field(default_factory=list)
    marks: dict[range, Mark] = field(default_factory=dict)

    @property
    def needs_naming(self) -> bool:
        """Whether any word of the message may yet be named."""
        return bool(self.explained or self.blocked or self.screened)

    def add_saliences(self, window: slice, values: Sequence[float], weight: float) -> None:
        """Record a flagged window's saliences. `weight` ranks it among the message's windows."""
        self.explained.append(dict(enumerate(values, start=window.start)))
        for step, value in self.explained[-1].items():
            self.salience[step] = max(value * weight, self.salience.get(step, 0.0))

    def terms(self) -> Iterator[str]:
        """Yield the terms whose scores alone are needed to name this message's words."""
        words = self.reading.words
        yield from (words[step] for step in chain(self.salience, *self.blocked))
        yield from (word for window in self.screened for word in words[window])
        yield from (joined(words, run) for own in self.explained for run in terms(words, own))

    def name_words(self, solo: Mapping[str, Solo]) -> dict[range, Candidate]:
        """Choose what to blame. Return what might be a slur: that, or anything hateful alone."""
        words = self.reading.words
        runs: list[range] = []
        rude: list[range] = []
        for own in self.explained:
            in_window = rude_terms(words, own, solo)
            runs += blame(words, own, solo, in_window)
            rude += in_window
        self.blamed = merged(runs + self.blocked)
        rude += [run for run in self.blocked if len(run) == 1 and not is_identity(words[run[0]])]
        screened = (i for window in self.screened for i in range(window.start, window.stop))
        rude += [
            range(i, i + 1) for i in screened if solo[words[i]].rude and not is_identity(words[i])
        ]
        found = (Candidate(words, run, solo[joined(words, run)]) for run in rude)
        return {c.run: c for c in found if c.run in self.blamed or c.solo.hateful}

    def analysis(self, verdict: Verdict, solo: Mapping[str, Solo]) -> Analysis:
        """Return the result. A slur is named even where another word weighed more."""
        label, action, category = verdict
        slurs = [run for run, mark in self.marks.items() if mark.slur]
        if slurs and action == Action.NONE and self.screened:
            label, action, category = Label.OFFENSIVE, Action.REVIEW, Category.HATE
        if self.blocked:
            action = Action.WARN
            category = Category.HATE if category == Category.HATE else Category.BLOCKED
        elif not (self.salience or slurs):
            return Analysis(self.text, label, action, category, self.scores)
        named = tuple(self._word(run, solo) for run in merged(self.blamed + slurs))
        words, spans = self.reading
        saliences = tuple((*spans[i], s) for i, s in self.salience.items() if is_word(words[i]))
        return Analysis(self.text, label, action, category, self.scores, named, saliences)

    def _word(self, run: range, solo: Mapping[str, Solo]) -> Word:
        words = self.reading.words[run.start : run.stop]
        start, end = self.reading.spans[run[0]][0], self.reading.spans[run[-1]][1]
        blocked = any(term.start in run for term in self.blocked)
        mark = self.marks.get(run)
        slur = mark is not None and mark.slur
        return Word(
            text=self.text[start:end],
            start=start,
            end=end,
            key=" ".join(filter(is_word, words)),
            salience=1.0 if blocked else max(self.salience.get(step, 1.0) for step in run),
            slur=slur,
            projection=mark.projection if mark else None,
            protected=slur or is_protected(words, solo),
            blocked=blocked,
        )
