"""One message on its way through the detector, and its finished analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from detector.analysis import Action, Analysis, Category, Rules, Scores, Word
from detector.naming import blame, merged
from detector.slur_check import Mark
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
    explained: list[dict[int, float]] = field(default_factory=list)
    salience: dict[int, float] = field(default_factory=dict)
    blamed: list[range] = field(default_factory=list)
    marks: dict[int, Mark] = field(default_factory=dict)

    def add_saliences(self, window: slice, values: Sequence[float]) -> None:
        """Record a flagged window's saliences. Where windows overlap, the higher one stands."""
        self.explained.append(dict(enumerate(values, start=window.start)))
        for step, value in self.explained[-1].items():
            self.salience[step] = max(value, self.salience.get(step, 0.0))

    def name_words(self, solo: Mapping[str, Solo]) -> None:
        """Choose the words to blame in each flagged window."""
        runs = [run for own in self.explained for run in blame(self.reading.words, own, solo)]
        self.blamed = merged(runs + self.blocked)

    def possible_slurs(self, solo: Mapping[str, Solo]) -> list[int]:
        """Return the steps worth checking: blamed words, and any other that is hateful alone."""
        words = self.reading.words
        steps = {run.start for run in self.blamed if len(run) == 1}
        steps |= {i for i in self.salience if solo[words[i]].rude and solo[words[i]].hateful}
        return sorted(i for i in steps if not is_identity(words[i]))

    def analysis(self, verdict: Verdict, solo: Mapping[str, Solo]) -> Analysis:
        """Return the result. A slur is named even where another word weighed more."""
        label, action, category = verdict
        if self.blocked:
            action = Action.WARN
            category = Category.HATE if category == Category.HATE else Category.BLOCKED
        elif not self.salience:
            return Analysis(self.text, label, action, category, self.scores)
        slurs = [range(step, step + 1) for step, mark in self.marks.items() if mark.slur]
        named = tuple(self._word(run, solo) for run in merged(self.blamed + slurs))
        words, spans = self.reading
        saliences = tuple((*spans[i], s) for i, s in self.salience.items() if is_word(words[i]))
        return Analysis(self.text, label, action, category, self.scores, named, saliences)

    def _word(self, run: range, solo: Mapping[str, Solo]) -> Word:
        words = self.reading.words[run.start : run.stop]
        start, end = self.reading.spans[run[0]][0], self.reading.spans[run[-1]][1]
        blocked = any(term.start in run for term in self.blocked)
        mark = self.marks.get(run.start) if len(run) == 1 else None
        slur = mark is not None and mark.slur
        return Word(
            text=self.text[start:end],
            start=start,
            end=end,
            key=" ".join(filter(is_word, words)),
            salience=1.0 if blocked else max(self.salience[step] for step in run),
            slur=slur,
            projection=mark.projection if mark else None,
            protected=slur or is_protected(words, solo),
            blocked=blocked,
        )
