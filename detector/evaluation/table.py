"""The lines of the results table, their targets, and how they are written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum

from detector.evaluation.estimates import Estimate
from detector.evaluation.systems import Shipped, System


class Unit(Enum):
    """A scale, a number of decimals and a suffix."""

    AUC = (1, 3, "")
    PERCENT = (100, 1, "%")
    PER_THOUSAND = (1000, 2, "")

    def number(self, value: float) -> str:
        """Write a value on this scale, without the suffix."""
        scale, decimals, _ = self.value
        return f"{value * scale:z.{decimals}f}"

    def write(self, estimate: Estimate) -> str:
        """Write a figure and its interval."""
        low, high = self.number(estimate.low), self.number(estimate.high)
        return f"{self.number(estimate.value)}{self.value[2]} ({low} to {high})"


@dataclass(frozen=True, slots=True)
class AtLeast:
    """A floor for the figure."""

    bound: float

    def met(self, estimate: Estimate) -> bool:
        """Say whether the figure reaches the floor."""
        return estimate.value >= self.bound

    def write(self, unit: Unit) -> str:
        """Write the target."""
        return f"≥ {self.bound * unit.value[0]:g}{unit.value[2]}"


@dataclass(frozen=True, slots=True)
class AtMost:
    """A ceiling for the figure, or for the lower end of its interval."""

    bound: float
    within_interval: bool = False

    def met(self, estimate: Estimate) -> bool:
        """Say whether the figure stays under the ceiling."""
        return (estimate.low if self.within_interval else estimate.value) <= self.bound

    def write(self, unit: Unit) -> str:
        """Write the target."""
        bound = f"≤ {self.bound * unit.value[0]:g}{unit.value[2]}"
        return f"{bound}, within the interval" if self.within_interval else bound


Target = AtLeast | AtMost


@dataclass(frozen=True, slots=True)
class Line:
    """One measure, with a figure for each system that it applies to."""

    name: str
    unit: Unit
    target: Target | None
    estimates: dict[str, Estimate]


def measure(
    name: str,
    systems: Sequence[System],
    estimate: Callable[[System], Estimate | None],
    target: Target | None = None,
    unit: Unit = Unit.PERCENT,
) -> Line:
    """Take one measure of each system."""
    found = {system.name: estimate(system) for system in systems}
    return Line(name, unit, target, {key: value for key, value in found.items() if value})


def cells(lines: Sequence[Line], names: Sequence[str]) -> list[list[str]]:
    """Lay the lines out as text, the header first."""
    table = [["Measure", "Texts", *names, "Target", "Met"]]
    for line in lines:
        ours = line.estimates.get(Shipped.name)
        size = ours.size if ours else 0
        row = [line.name, f"{size:,}"]
        for name in names:
            found = line.estimates.get(name)
            of = f" of {found.size:,}" if found and found.size != size else ""
            row.append(line.unit.write(found) + of if found else "–")
        if line.target:
            row += [line.target.write(line.unit), "yes" if ours and line.target.met(ours) else "no"]
        else:
            row += ["", ""]
        table.append(row)
    return table if any(line.target for line in lines) else [row[:-2] for row in table]


def markdown(table: Sequence[Sequence[str]]) -> str:
    """Write a header and its rows as a Markdown table."""
    header, *rows = table
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
