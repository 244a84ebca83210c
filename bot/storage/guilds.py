"""Which servers the bot is in, and how far it has read them."""

from collections.abc import Collection, Mapping
from datetime import datetime

from sqlalchemy import select

from bot.moderation.jobs import Job, JobKind
from bot.storage import outbox
from bot.storage.session import Session
from bot.storage.tables import guilds


async def present(db: Session) -> set[int]:
    """The servers that the bot was in when it last looked."""
    query = select(guilds.c.id).where(guilds.c.joined_at.is_not(None), guilds.c.left_at.is_(None))
    return set((await db.execute(query)).scalars())


async def arrive(db: Session, guild_ids: Collection[int], read_from: int, now: datetime) -> None:
    """Note that the bot is in these servers, and greet those that are new or have it back."""
    if new := sorted(set(guild_ids) - await present(db)):
        back = {"joined_at": now, "left_at": None, "read_up_to": read_from}
        insert = db.upsert(guilds).on_conflict_do_update(index_elements=["id"], set_=back)
        await db.execute(insert, [{"id": guild_id} | back for guild_id in new])
        await outbox.enqueue(db, [Job(JobKind.GREET, guild_id) for guild_id in new], now)


async def leave(db: Session, guild_ids: Collection[int], now: datetime) -> None:
    """Start the wait before these servers' data is deleted."""
    await db.execute(guilds.update().where(guilds.c.id.in_(guild_ids)).values(left_at=now))


async def positions(db: Session) -> dict[int, int]:
    """Each server's newest message that was read."""
    query = select(guilds.c.id, guilds.c.read_up_to).where(guilds.c.read_up_to.is_not(None))
    return {row.id: row.read_up_to for row in await db.execute(query)}


async def save_positions(db: Session, read_up_to: Mapping[int, int]) -> None:
    """Save where catching up should start."""
    if read_up_to:
        insert = db.upsert(guilds)
        moved = {"read_up_to": insert.excluded.read_up_to}
        await db.execute(
            insert.on_conflict_do_update(index_elements=["id"], set_=moved),
            [{"id": guild, "read_up_to": message} for guild, message in sorted(read_up_to.items())],
        )
