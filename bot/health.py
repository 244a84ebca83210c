"""How this process is doing, for /doctor and the metrics."""

from dataclasses import dataclass


@dataclass(slots=True)
class Counters:
    """Running totals since the process started."""

    scored: int = 0
    skipped: int = 0
    detector_errors: int = 0
    incidents_saved: int = 0
    dms_sent: int = 0
    dms_failed: int = 0
    cards_sent: int = 0


@dataclass(frozen=True, slots=True)
class Health:
    """A snapshot. Each problem is a sentence for the operator, or None when all is well."""

    gateway_connected: bool
    database_problem: str | None
    dm_problem: str | None
    slur_check_problem: str | None
    queue_depth: int
    scored: int
    skipped: int
    detector_errors: int
    incidents_saved: int
    dms_sent: int
    dms_failed: int
    cards_sent: int
