"""Reading what is held about one person."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Column, ColumnElement, Select, func, select

from bot.moderation.incidents import Incident
from bot.storage.incidents import from_row
from bot.storage.session import Session
from bot.storage.tables import dm_log, events, incidents, settings_log

COUNT_CAP = 1000


@dataclass(frozen=True, slots=True)
class Person:
    """Someone in one server, or in all of them."""

    id: int
    guild_id: int | None

    def named_in(self, column: Column[int]) -> ColumnElement[bool]:
        """The rows, of a table with a `guild_id`, in which a column names them."""
        return (column == self.id) & self._within(column.table.c.guild_id)

    def events(self) -> Select[Any]:
        """The IDs of the events that they caused."""
        joined = select(events.c.id).join_from(events, incidents)
        return joined.where(events.c.actor_id == self.id, self._within(incidents.c.guild_id))

    def _within(self, column: ColumnElement[int]) -> ColumnElement[bool]:
        # The sum keeps the planner on the person's index and off the server's, which is huge.
        return column + 0 == self.guild_id if self.guild_id else column.is_not(None)


class Held(NamedTuple):
    """How much there is of each kind, counted up to `COUNT_CAP`."""

    incidents: int
    quotes: int
    actions: int


class Trace(NamedTuple):
    """Something about a person outside their own incidents."""

    kind: str
    guild_id: int
    at: datetime
    text: str | None


async def count(db: Session, person: Person) -> Held:
    """How much is held."""
    own, quotes, acts, changes = [
        (await db.execute(select(func.count()).select_from(rows.subquery()))).scalar_one()
        for query in (
            select(incidents.c.id).where(person.named_in(incidents.c.member_id)),
            select(incidents.c.id).where(person.named_in(incidents.c.reply_member_id)),
            person.events(),
            select(settings_log.c.id).where(person.named_in(settings_log.c.actor_id)),
        )
        for rows in [query.limit(COUNT_CAP)]
    ]
    return Held(own, quotes, min(acts + changes, COUNT_CAP))


async def own_incidents(db: Session, person: Person, limit: int, before: int = 0) -> list[Incident]:
    """Their incidents, newest first, from below the number `before` if it is given."""
    # Sorting numbers from the member's index spares reading rows that are not wanted.
    newest = select(incidents.c.id).where(person.named_in(incidents.c.member_id))
    if before:
        newest = newest.where(incidents.c.id < before)
    newest = newest.order_by((incidents.c.id + 0).desc()).limit(limit)
    query = select(incidents).where(incidents.c.id.in_(newest)).order_by(incidents.c.id.desc())
    return [from_row(db.cipher, row) for row in await db.execute(query)]


async def traces(db: Session, person: Person) -> list[Trace]:
    """Their own words and deeds elsewhere, oldest first. It names nobody else."""
    acts = person.events().with_only_columns(
        events.c.kind, incidents.c.guild_id, events.c.at, events.c.note
    )
    quotes = select(incidents.c.guild_id, incidents.c.created_at, incidents.c.reply_text)
    changes = select(settings_log.c.setting, settings_log.c.guild_id, settings_log.c.at)
    warnings = select(dm_log.c.guild_id, dm_log.c.at)
    found = [
        Trace(kind, guild_id, at, note and db.cipher.decrypt(note))
        for kind, guild_id, at, note in await db.execute(acts)
    ]
    for guild_id, at, text in await db.execute(
        quotes.where(person.named_in(incidents.c.reply_member_id))
    ):
        found.append(Trace("replied_to", guild_id, at, db.cipher.decrypt(text)))
    for name, guild_id, at in await db.execute(
        changes.where(person.named_in(settings_log.c.actor_id))
    ):
        found.append(Trace("setting_changed", guild_id, at, name))
    for guild_id, at in await db.execute(warnings.where(person.named_in(dm_log.c.member_id))):
        found.append(Trace("dm_attempted", guild_id, at, None))
    return sorted(found, key=lambda trace: trace.at)
