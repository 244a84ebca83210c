"""Forgetting: old text, servers that removed the bot, and spent DM records."""

from collections.abc import Callable
from datetime import datetime, timedelta

from sqlalchemy import select

from bot.moderation.dm_budget import RECIPIENT_REMEMBERED
from bot.moderation.incidents import WAITING, Status
from bot.storage import Storage, cards, incidents, scrubbing, tables
from bot.storage.settings import SettingsStore

CHUNK = 500
"""Incidents in one transaction, so that new ones never wait long."""


async def sweep(
    storage: Storage,
    settings: SettingsStore,
    owns: Callable[[int], bool],
    removed_server_days: int,
    now: datetime,
) -> None:
    """Delete all that is due in this process's servers."""
    async with storage.read() as db:
        guilds = (await db.execute(select(tables.guilds.c.id, tables.guilds.c.left_at))).all()
    for guild_id, left_at in guilds:
        if not owns(guild_id):
            continue
        if left_at and now - left_at >= timedelta(days=removed_server_days):
            await _delete_server(storage, guild_id)
            settings.forget(guild_id)
        else:
            cutoff = now - timedelta(days=settings.get(guild_id).retention_days)
            await _expire_text(storage, guild_id, cutoff, now)
    async with storage.write() as db:
        log, recipients = tables.dm_log, tables.dm_recipients
        await db.execute(log.delete().where(log.c.at < now - timedelta(days=1)))
        forgotten = recipients.c.tried_at < now - RECIPIENT_REMEMBERED
        await db.execute(recipients.delete().where(forgotten))
    await scrubbing.scrub(storage)


async def _expire_text(storage: Storage, guild_id: int, cutoff: datetime, now: datetime) -> None:
    column, words, events = tables.incidents.c, tables.incident_words, tables.events
    due = select(column.id).where(
        column.guild_id == guild_id, column.created_at <= cutoff, column.content.is_not(None)
    )
    while True:
        async with storage.write() as db:
            if not (ids := list((await db.execute(due.limit(CHUNK))).scalars())):
                counted = tables.word_totals.c
                old = (counted.guild_id == guild_id) & (counted.last_at <= cutoff)
                await db.execute(tables.word_totals.delete().where(old))
                return
            expiring = await incidents.find(db, column.id.in_(ids), lock=True)
            undecided = [one.id for one in expiring if one.status in WAITING]
            await incidents.update(db, undecided, status=Status.EXPIRED)
            await incidents.update(
                db, ids, content=None, reply_member_id=None, reply_text=None, version_hash=None
            )
            await db.execute(words.delete().where(words.c.incident_id.in_(ids)))
            await db.execute(events.update().where(events.c.incident_id.in_(ids)).values(note=None))
            await cards.withdraw(db, expiring, now)
            await scrubbing.note_deletion(db)


async def _delete_server(storage: Storage, guild_id: int) -> None:
    column = tables.incidents.c
    some = select(column.id).where(column.guild_id == guild_id).limit(CHUNK)
    while True:
        async with storage.write() as db:
            if (await db.execute(tables.incidents.delete().where(column.id.in_(some)))).rowcount:
                continue
            for table in tables.metadata.sorted_tables:
                # Words went with their incidents.
                if "guild_id" in table.c and table is not tables.incident_words:
                    await db.execute(table.delete().where(table.c.guild_id == guild_id))
            await db.execute(tables.guilds.delete().where(tables.guilds.c.id == guild_id))
            await scrubbing.note_deletion(db)
            return
