"""What follows from moderators' decisions: warnings, time-outs and demoted words."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from bot.moderation.incidents import CLEARED, DmState, Incident, Status
from bot.moderation.settings import GuildSettings, Mode

DISMISSALS_TO_DEMOTE = 3
SHARE_TO_DEMOTE = 0.75
_HELD_BACK = (DmState.NONE, DmState.COOLDOWN, DmState.LIMITED, DmState.PAUSED, DmState.STALE)


def is_enforceable(incident: Incident, settings: GuildSettings) -> bool:
    """Whether upholding it may reach the member at all."""
    return settings.mode is Mode.WARN and not (incident.observed or incident.webhook)


def upholding_warns(incident: Incident, settings: GuildSettings) -> bool:
    """Whether upholding sends a warning that was held back, so that a strike is no secret."""
    # A raid's warnings were stopped by the limits on purpose, and get no second try.
    held_back = (DmState.NONE,) if incident.burst_id else _HELD_BACK
    return is_enforceable(incident, settings) and incident.dm_state in held_back


def upholding_climbs(incident: Incident, settings: GuildSettings) -> bool:
    """Whether upholding is a step on the ladder. Turning down an appeal is not a second one."""
    return is_enforceable(incident, settings) and not (
        incident.timeout_until or incident.decided_at
    )


def strikes_since(settings: GuildSettings, now: datetime) -> datetime:
    """Incidents upheld before this are no longer strikes."""
    return now - timedelta(days=settings.strike_days)


def timeout_for(strikes: int, ladder: Sequence[int]) -> timedelta | None:
    """The time-out that a member's latest strike earns."""
    minutes = ladder[min(strikes, len(ladder)) - 1] if strikes and ladder else 0
    return timedelta(minutes=minutes) if minutes else None


def keeps_being_dismissed(decisions: Sequence[Status]) -> bool:
    """Whether recent decisions about a word say that it should stop causing warnings."""
    dismissed = sum(status in CLEARED for status in decisions)
    return dismissed >= DISMISSALS_TO_DEMOTE and dismissed >= SHARE_TO_DEMOTE * len(decisions)
