"""Runs several systems over the same rows."""

from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from detector.corpus import Row
from detector.evaluation.estimates import Estimate, auc, share
from detector.evaluation.folder import DataFolder
from detector.evaluation.sampling import sample
from detector.evaluation.systems import System, Verdict
from detector.evaluation.table import Line, Target, Unit, measure

Judged = list[tuple[Row, Verdict]]


def judge(system: System, rows: Sequence[Row]) -> Judged:
    """Pair rows with a system's verdicts; a system with a limit gets a fixed sample of them."""
    read = sample(rows, None, lambda row: row.id)
    if system.limit:
        read = read[: bisect(list(accumulate(len(row.text) for row in read)), system.limit)]
    return list(zip(read, system.judge([row.text for row in read]), strict=True))


def warned(_row: Row, verdict: Verdict) -> bool:
    """Say whether the sender is warned."""
    return verdict.warned


@dataclass(frozen=True, slots=True)
class Panel:
    """The systems under test, the shipped one first."""

    systems: Sequence[System]

    def rate(
        self,
        name: str,
        rows: Sequence[Row],
        target: Target | None = None,
        outcome: Callable[[Row, Verdict], bool] = warned,
        unit: Unit = Unit.PERCENT,
        *,
        peers: bool = True,
    ) -> Iterator[Line]:
        """Measure how often an outcome occurs, unless the split has no such rows."""

        def estimate(system: System) -> Estimate | None:
            return share(outcome(*pair) for pair in judge(system, rows))

        if rows:
            yield measure(name, self.systems if peers else self.systems[:1], estimate, target, unit)

    def ranking(
        self,
        name: str,
        rows: Sequence[Row],
        target: Target | None,
        gold: Callable[[Row], bool],
        score: Callable[[Verdict], float],
    ) -> Iterator[Line]:
        """Measure a score's AUC, unless the split has no such rows."""

        def estimate(system: System) -> Estimate | None:
            judged = judge(system, rows)
            return auc([gold(row) for row, _ in judged], [score(found) for _, found in judged])

        if rows:
            yield measure(name, self.systems, estimate, target, Unit.AUC)


@dataclass(frozen=True, slots=True)
class Bench(Panel):
    """The systems, and the split of the data folder to test them on."""

    folder: DataFolder
    split: str

    def rows(self, name: str) -> list[Row]:
        """Return a set's rows in the chosen split."""
        return self.folder.rows(name, self.split)
