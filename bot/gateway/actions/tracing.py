"""Finding out who deleted a message, so that nobody is thanked for a moderator's work."""

from contextlib import suppress
from datetime import timedelta

import discord
from discord.utils import utcnow

from bot.gateway.actions.errand import Errand
from bot.moderation.incidents import Incident
from bot.storage import corrections

# An entry names no message, and Discord adds a moderator's next deletions to it for a while.
_ENTRY_LIFETIME = timedelta(minutes=10)
_ENTRIES = 50


async def trace_deletion(errand: Errand, incident: Incident) -> None:
    """The audit log lists only deletions by others, so no entry means the author."""
    moderator_id = None
    if errand.guild.me.guild_permissions.view_audit_log:
        with suppress(discord.Forbidden):
            moderator_id = await _deleter(errand, incident)
    await errand.client.storage.insist(
        lambda db: corrections.traced(db, incident, moderator_id, utcnow())
    )


async def _deleter(errand: Errand, incident: Incident) -> int | None:
    deletions = errand.guild.audit_logs(
        limit=_ENTRIES, action=discord.AuditLogAction.message_delete
    )
    async for entry in deletions:
        channel = getattr(entry.extra, "channel", None)
        if (
            entry.user_id != errand.guild.me.id
            and entry.created_at > errand.attempt.created_at - _ENTRY_LIFETIME
            and getattr(entry.target, "id", None) == incident.member_id
            and getattr(channel, "id", None) == incident.channel_id
        ):
            return entry.user_id
    return None
