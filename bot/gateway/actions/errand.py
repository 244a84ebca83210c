"""A job in hand."""

from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any

import discord
from discord.utils import utcnow

from bot.moderation.incidents import Event, EventKind, Incident
from bot.moderation.jobs import Attempt
from bot.storage import decisions

if TYPE_CHECKING:
    from bot.gateway.client import Client

NONCE_WINDOW = timedelta(minutes=2)
"""Discord drops a repeated nonce for "a few minutes"; this stays well inside them."""


class NotNowError(Exception):
    """The job must wait until the bot can see its server or channel again."""


@dataclass(frozen=True, slots=True)
class Errand:
    """An attempt at a job, with its server."""

    client: "Client"
    guild: discord.Guild
    attempt: Attempt

    @property
    def details(self) -> dict[str, Any]:
        """The job's own values."""
        return self.attempt.job.details

    @property
    def might_repeat(self) -> bool:
        """Whether an earlier attempt may have arrived, too long ago for the nonce to help."""
        first = self.attempt.first_tried_at
        return first is not None and utcnow() - first > NONCE_WINDOW

    def message(self, channel_id: int, message_id: int) -> discord.PartialMessage:
        """A handle on a message, made without a request."""
        return self.client.get_partial_messageable(channel_id).get_partial_message(message_id)

    async def remark(
        self, incident: Incident, kind: EventKind, note: str | None = None, **columns: Any
    ) -> None:
        """Write what was done in the incident's history."""
        event = Event(incident.id, kind, utcnow(), self.details.get("actor_id"), note)
        await self.client.storage.insist(
            lambda db: decisions.remark(db, incident, event, **columns)
        )
