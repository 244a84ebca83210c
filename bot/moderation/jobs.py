"""Things that the bot has yet to do in Discord."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any


class JobKind(StrEnum):
    """What a job does."""

    WARN = "warn"
    UPDATE_DM = "update_dm"
    TELL_OUTCOME = "tell_outcome"
    CARD = "card"
    """Post the incident's card, or bring it up to date."""
    BURST_CARD = "burst_card"
    DELETE_CARD = "delete_card"
    NOTICE = "notice"
    GREET = "greet"
    REMOVE = "remove"
    TRACE_DELETION = "trace_deletion"
    """Find out who deleted a warned member's message."""
    TIME_OUT = "time_out"
    LIFT_TIMEOUT = "lift_timeout"


@dataclass(frozen=True, slots=True)
class Job:
    """A pending action. It holds IDs and the bot's own words, never a member's."""

    kind: JobKind
    guild_id: int
    incident_id: int | None = None
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Attempt:
    """A job that has been taken up."""

    id: int
    job: Job
    created_at: datetime
    first_tried_at: datetime | None
    """When an earlier attempt began; it may have reached Discord."""
    number: int

    @property
    def nonce(self) -> str:
        """The same on every attempt, so that Discord drops a repeated send."""
        # A restore rewinds the IDs, so the time tells jobs apart. Hex fits Discord's 25 characters.
        return f"{self.id:x}-{int(self.created_at.timestamp() * 1000):x}"


def notice(guild_id: int, text: str) -> Job:
    """Post the bot's own words in the review channel, if there is one."""
    return Job(JobKind.NOTICE, guild_id, details={"text": text})


def delete_card(guild_id: int, channel_id: int, message_id: int) -> Job:
    """Delete a card, even after its incident is gone."""
    return Job(
        JobKind.DELETE_CARD, guild_id, details={"channel_id": channel_id, "message_id": message_id}
    )
