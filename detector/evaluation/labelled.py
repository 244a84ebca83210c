"""Measures the systems on a user's own labelled messages."""

from collections.abc import Collection, Iterable, Sequence

from detector.corpus import Row
from detector.errors import DetectorError
from detector.evaluation.bench import Panel, judge
from detector.evaluation.estimates import Estimate, share
from detector.evaluation.systems import System
from detector.evaluation.table import Line, measure

_HARMFUL = {"1", "1.0", "true", "yes", "harmful", "hate", "hateful", "abuse", "insult", "toxic"}
_HARMLESS = {"0", "0.0", "false", "no", "harmless", "clean", "neither", "swearing", "nontoxic"}


def labelled_rows(
    records: Iterable[tuple[str, str, str]], harmful: Collection[str] = ()
) -> list[Row]:
    """Turn (place, text, label) into rows. Once `harmful` names labels, all others are harmless."""
    named = {label.strip().casefold() for label in harmful}
    rows, found = [], set()
    for place, text, label in records:
        key = label.casefold()
        if not key:
            raise DetectorError(f"The message in {place} has no label.")
        if not named and key not in _HARMFUL | _HARMLESS:
            raise DetectorError(
                f"Is the label {label[:40]!r} in {place} harmful? Use 1 and 0, or name each "
                "label that deserves a warning with --harmful."
            )
        found.add(key)
        rows.append(Row(place, text, None, {"harmful": key in (named or _HARMFUL)}))
    if not rows:
        raise DetectorError("The file holds no messages.")
    if absent := sorted(named - found):
        raise DetectorError(
            f"No row has the label {absent[0]!r}. The file has: {', '.join(sorted(found)[:10])}."
        )
    return rows


def labelled_lines(rows: Sequence[Row], systems: Sequence[System]) -> list[Line]:
    """Return the table for labelled rows; lines that need a missing class are left out."""

    def precision(system: System) -> Estimate | None:
        return share(_is_harmful(row) for row, verdict in judge(system, rows) if verdict.warned)

    panel = Panel(systems)
    lines = list(panel.ranking("AUC", rows, None, _is_harmful, lambda verdict: verdict.abusive))
    for name, wanted in (("Harmful", True), ("Harmless", False)):
        part = [row for row in rows if _is_harmful(row) == wanted]
        lines += panel.rate(f"{name} messages warned", part)
        lines += panel.rate(
            f"{name} messages warned or sent to review",
            part,
            outcome=lambda _, verdict: verdict.flagged,
            peers=False,
        )
    lines.append(measure("Warnings that were deserved", systems, precision))
    return [line for line in lines if line.estimates]


def _is_harmful(row: Row) -> bool:
    return bool(row.orig["harmful"])
