"""What a moderator's click does, once it is known who clicked."""

from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

import discord
from discord.utils import utcnow

from bot.errors import UserError
from bot.gateway.access import may_delete_in, require_rank, timeout_problem
from bot.gateway.quoting import escape
from bot.gateway.review.embeds import who
from bot.moderation import verdicts
from bot.moderation.incidents import CLEARED, WAITING, Event, EventKind, Incident, Status
from bot.moderation.jobs import notice
from bot.moderation.settings import MAX_LISTED_WORDS
from bot.storage import Session, decisions, incidents, outbox

if TYPE_CHECKING:
    from bot.gateway.client import Client


@dataclass(frozen=True)
class Ruling:
    """One moderator acting on one incident. All but a note checks their rank first."""

    client: "Client"
    moderator: discord.Member
    incident_id: int

    async def incident(self) -> Incident:
        """The incident as it stands."""
        async with self.client.storage.read() as db:
            return await self._get(db, lock=False)

    async def uphold(self) -> None:
        """Agree with the flag."""
        await require_rank(self.moderator, await self.incident())
        async with self.client.storage.write() as db:
            await self._uphold(db, await self._undecided(db))

    async def dismiss(self) -> None:
        """Clear the member, and demote any word that keeps being dismissed."""
        await require_rank(self.moderator, await self.incident())
        async with self.client.storage.write() as db:
            incident = await self._undecided(db)
            await decisions.dismiss(db, [incident], self.moderator.id, utcnow())
        if incident.allowable_word:
            for key in {word.key for word in incident.words}:
                await self._consider_demoting(key)

    async def allow(self) -> None:
        """Clear the member, and stop flagging the word in this server."""
        incident = await self.incident()
        await require_rank(self.moderator, incident)
        settings = self.client.settings.get(incident.guild_id)
        if (word := incident.allowable_word) is None or word.key in settings.blocked:
            raise UserError(
                "Slurs, identity terms and blocked words cannot be allowed from a card."
            )
        if len(settings.allowed) >= MAX_LISTED_WORDS:
            raise UserError("The list of allowed words is full. Make room with /words remove.")
        actor_id, now = self.moderator.id, utcnow()
        async with self.client.storage.write() as db:
            await decisions.dismiss(db, [await self._undecided(db)], actor_id, now)
            # Reversing takes back what this event names, so not a word that was allowed before.
            if word.key not in settings.allowed:
                allowed = Event(incident.id, EventKind.ALLOWED, now, actor_id, word.key)
                await incidents.log(db, [allowed])
        await self.client.settings.update(
            incident.guild_id, actor_id, now, lambda s: s.changed(allowed=s.allowed | {word.key})
        )

    async def reverse(self) -> None:
        """Undo a decision, and take back a word that it allowed."""
        await require_rank(self.moderator, await self.incident())
        async with self.client.storage.write() as db:
            incident = await self._get(db)
            if incident.status in WAITING:
                raise UserError("This incident is already open.")
            if incident.text is None:
                raise UserError("This incident's text has expired, so it cannot be judged again.")
            allowed: set[str | None] = set()
            for event in await incidents.history(db, incident.id):
                if event.kind is EventKind.ALLOWED:
                    allowed.add(event.note)
                elif event.kind is EventKind.REOPENED:
                    allowed.clear()
            await decisions.reopen(db, [incident], self.moderator.id, utcnow())
        if allowed:
            await self.client.settings.update(
                incident.guild_id,
                self.moderator.id,
                utcnow(),
                lambda settings: settings.changed(allowed=settings.allowed - allowed),
            )

    async def note(self, text: str) -> None:
        """Add a note that only moderators see on the card."""
        async with self.client.storage.write() as db:
            incident = await self._get(db)
            if incident.text is None:
                raise UserError("This incident's text has expired, so it takes no more notes.")
            event = Event(incident.id, EventKind.NOTE, utcnow(), self.moderator.id, text)
            await decisions.remark(db, incident, event)

    async def delete(self) -> None:
        """Delete the message, leaving the incident as it stands."""
        incident = await self.incident()
        await require_rank(self.moderator, incident)
        if not may_delete_in(self.moderator, incident.channel_id):
            raise UserError("You need the Manage Messages permission in that channel.")
        if not may_delete_in(self.moderator.guild.me, incident.channel_id):
            raise UserError("The bot lacks the Manage Messages permission in that channel.")
        async with self.client.storage.write() as db:
            if not (incident := await self._get(db)).removable:
                raise UserError("That message is already gone.")
            await decisions.remove(db, [incident], self.moderator.id, utcnow())

    async def check_timeout(self) -> None:
        """Refuse unless both the moderator and the bot may time this member out."""
        if not self.moderator.guild_permissions.moderate_members:
            raise UserError("You need the Timeout Members permission.")
        member = await require_rank(self.moderator, await self.incident())
        if problem := timeout_problem(self.moderator.guild, member):
            raise UserError(problem)

    async def time_out(self, length: timedelta) -> None:
        """Uphold the incident and time the member out, in place of the ladder."""
        await self.check_timeout()
        now = utcnow()
        async with self.client.storage.write() as db:
            incident = await self._get(db)
            if incident.status in CLEARED:
                raise UserError("This incident was dismissed. Reverse that first.")
            if incident.timeout_until and incident.timeout_until > now:
                raise UserError("They are already timed out for this. Reverse it to choose again.")
            await decisions.time_out(db, incident, now + length, self.moderator.id, now)
            if incident.status is not Status.UPHELD:
                await self._uphold(db, await self._get(db))

    async def _get(self, db: Session, *, lock: bool = True) -> Incident:
        incident = await incidents.get(db, self.moderator.guild.id, self.incident_id, lock=lock)
        if incident is None:
            raise UserError("This incident no longer exists. Its member may have erased it.")
        return incident

    async def _undecided(self, db: Session) -> Incident:
        incident = await self._get(db)
        if incident.status in WAITING:
            return incident
        if incident.decided_by is not None:
            raise UserError(f"This was already {incident.status} by {who(incident.decided_by)}.")
        raise UserError("This incident is already closed.")

    async def _uphold(self, db: Session, incident: Incident) -> None:
        settings, limits = self.client.settings.get(incident.guild_id), self.client.config.dms
        await decisions.uphold(db, [incident], self.moderator.id, settings, limits, utcnow())

    async def _consider_demoting(self, key: str) -> None:
        guild_id = self.moderator.guild.id
        settings = self.client.settings.get(guild_id)
        if key in settings.demoted or len(settings.demoted) >= MAX_LISTED_WORDS:
            return
        async with self.client.storage.read() as db:
            decided = await decisions.about_word(db, guild_id, key, settings.restored.get(key))
        if not verdicts.keeps_being_dismissed(decided):
            return
        await self.client.settings.update(
            guild_id, None, utcnow(), lambda s: s.changed(demoted=s.demoted | {key})
        )
        text = (
            f"Moderators keep dismissing flags of **{escape(key, 200)}**, so it now goes to review "
            "only and sends no warning. Undo this with /words remove."
        )
        async with self.client.storage.write() as db:
            await outbox.enqueue(db, [notice(guild_id, text)], utcnow())
