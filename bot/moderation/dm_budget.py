"""Who may be sent a warning now."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.moderation.incidents import DmState

WARNING_LIFETIME = timedelta(minutes=15)
"""A warning that comes later than this no longer helps."""
CLOSED_DMS_REMEMBERED = timedelta(hours=1)
RECIPIENT_REMEMBERED = timedelta(days=30)

_REFUSALS = {
    40003: (timedelta(hours=1), "Discord says the bot is opening DMs too fast (error 40003)."),
    20026: (
        timedelta(days=1),
        "Discord's anti-spam system has quarantined the bot (error 20026); "
        "its owner must appeal to Discord's support.",
    ),
}


@dataclass(frozen=True, slots=True)
class DmPause:
    """Discord has told the bot to stop sending DMs."""

    until: datetime
    reason: str

    def problem(self, now: datetime) -> str | None:
        """A sentence for the operator while the pause lasts."""
        if now >= self.until:
            return None
        return f"{self.reason} DMs are off until {self.until:%Y-%m-%d %H:%M} UTC."


def pause_for(error_code: int, now: datetime) -> DmPause | None:
    """The pause that one of Discord's error codes calls for, if any."""
    if error_code not in _REFUSALS:
        return None
    length, reason = _REFUSALS[error_code]
    return DmPause(now + length, reason)


@dataclass(slots=True)
class DmBudget:
    """The limits at one moment, as far as they concern some members."""

    paused: bool
    first_contacts_left: int
    opted_out: set[int]
    closed: set[int]
    known: set[int]
    cooling: set[tuple[int, int]] | None
    """Servers and members that were warned lately; None if there is no cooldown."""

    def spend(self, guild_id: int, member_id: int) -> DmState:
        """Take one warning from the budget, giving `PENDING`, or say why there is none."""
        if member_id in self.opted_out:
            return DmState.OPTED_OUT
        if member_id in self.closed:
            return DmState.CLOSED
        if self.cooling is not None and (guild_id, member_id) in self.cooling:
            return DmState.COOLDOWN
        if self.paused:
            return DmState.PAUSED
        if member_id not in self.known:
            if self.first_contacts_left <= 0:
                return DmState.LIMITED
            self.first_contacts_left -= 1
            self.known.add(member_id)
        if self.cooling is not None:
            self.cooling.add((guild_id, member_id))
        return DmState.PENDING
