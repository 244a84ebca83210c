"""Erasing a person: from the tables, the review cards, the database file and its log."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Column, select

from bot.moderation.incidents import CLEARED, ERASED_ID, WAITING, Incident
from bot.moderation.jobs import notice
from bot.storage import cards, incidents, outbox, scrubbing, tables, totals
from bot.storage.database import Storage
from bot.storage.member_data import Person
from bot.storage.retention import CHUNK
from bot.storage.session import Session, StorageError
from bot.storage.totals import Metric

_column = tables.incidents.c

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Erased:
    """What an erasure did."""

    incidents: int
    scrubbed: bool
    """False if traces may remain in SQLite's files until the next daily sweep."""


async def erase(
    storage: Storage, person: Person, now: datetime, rebuild_below: int | None = None
) -> Erased:
    """Erase all but the DM opt-out. If this is interrupted, doing it again finishes it."""
    erased, found = 0, True
    while found:
        async with storage.write() as db:
            own = await _naming(db, person, _column.member_id)
            await _delete(db, own, now)
            erased += len(own)
            found = bool(own) or await _unname(db, person, now) or await _forget(db, person)
            if found:
                await scrubbing.note_deletion(db)
    try:
        return Erased(erased, await scrubbing.scrub(storage, rebuild_below))
    except StorageError as error:
        log.warning("The database was not rebuilt after an erasure. %s", error)
        return Erased(erased, scrubbed=False)


async def _naming(db: Session, person: Person, column: Column[int]) -> list[Incident]:
    some = select(_column.id).where(person.named_in(column)).limit(CHUNK)
    ids = list((await db.execute(some)).scalars())
    return await incidents.find(db, _column.id.in_(ids), lock=True) if ids else []


async def _delete(db: Session, own: Sequence[Incident], now: datetime) -> None:
    if not own:
        return
    await cards.withdraw(db, own, now)
    # Only bursts' cards remain to be redrawn: the other jobs go with their incidents.
    await cards.refresh(db, [replace(one, card_message_id=None) for one in own], now)
    await _uncount_words(db, own)
    await db.execute(tables.incidents.delete().where(_column.id.in_([one.id for one in own])))
    undecided = Counter(one.guild_id for one in own if one.status in WAITING)
    await outbox.enqueue(db, [notice(guild, _news(n)) for guild, n in undecided.items()], now)
    await totals.add(db, {(guild, now.date(), Metric.ERASED): n for guild, n in undecided.items()})


def _news(count: int) -> str:
    incidents_were = "1 open incident" if count == 1 else f"{count} open incidents"
    return f"A member erased their data, as is their right. That removed {incidents_were}."


async def _uncount_words(db: Session, own: Sequence[Incident]) -> None:
    """A word that nobody else used is not anonymous, so it must leave the totals."""
    await totals.add_words(db, own, flagged=-1)
    await totals.add_words(db, [one for one in own if one.status in CLEARED], dismissed=-1)
    words = tables.word_totals.c
    for guild_id, month in {(one.guild_id, one.created_at.date().replace(day=1)) for one in own}:
        unused = tables.word_totals.delete().where(
            words.guild_id == guild_id,
            words.month == month,
            words.category.in_({one.category for one in own if one.category}),
            words.flagged <= 0,
        )
        await db.execute(unused)


async def _unname(db: Session, person: Person, now: datetime) -> bool:
    """Take them out of some of the incidents of others; False when none was left."""
    quoting = await _naming(db, person, _column.reply_member_id)
    await incidents.update(db, [one.id for one in quoting], reply_member_id=None, reply_text=None)
    decided = await _naming(db, person, _column.decided_by)
    await incidents.update(db, [one.id for one in decided], decided_by=ERASED_ID)
    events = tables.events.c
    acts = (await db.execute(person.events().add_columns(events.incident_id).limit(CHUNK))).all()
    theirs = tables.events.update().where(events.id.in_([act.id for act in acts]))
    await db.execute(theirs.values(actor_id=ERASED_ID, note=None))
    acted_on = await incidents.find(db, _column.id.in_({act.incident_id for act in acts}))
    changed = {one.id: one for one in (*quoting, *decided, *acted_on)}
    await cards.refresh(db, [one for one in changed.values() if one.card_message_id], now)
    return bool(changed)


async def _forget(db: Session, person: Person) -> bool:
    """Take them out of the records that belong to no incident; False if they were in none."""
    changes, sent, recipients = tables.settings_log, tables.dm_log, tables.dm_recipients
    statements = (
        changes.update().where(person.named_in(changes.c.actor_id)).values(actor_id=ERASED_ID),
        # The rows stay, since they count towards the bot's budget of DMs.
        sent.update().where(person.named_in(sent.c.member_id)).values(member_id=None),
        recipients.delete().where(recipients.c.member_id == person.id),
    )
    return sum([(await db.execute(statement)).rowcount for statement in statements]) > 0
