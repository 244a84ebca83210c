"""Getting deleted rows out of SQLite's files.

`secure_delete` zeroes a row where it stands, but not the stale copies that SQLite leaves in a
page's free space whenever it moves rows about. Only rebuilding the file removes those.
"""

from sqlalchemy import select

from bot.storage.database import Storage
from bot.storage.session import Session
from bot.storage.tables import bot_state

_DUE = "rebuild_due"
_SIZE = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"


async def note_deletion(db: Session) -> None:
    """Have the next `scrub` rebuild the file, even if the bot stops first."""
    await db.execute(db.upsert(bot_state).values(name=_DUE, value=True).on_conflict_do_nothing())


async def scrub(storage: Storage, rebuild_below: int | None = None) -> bool:
    """Rebuild the file if that is due, and empty the write-ahead log; True if no trace is left.

    Writes wait during a rebuild, so a file of `rebuild_below` bytes or more is left for later.
    """
    if storage.engine.dialect.name != "sqlite":
        return True
    flag = bot_state.c.name == _DUE
    async with storage.exclusive() as db:
        sql = db.connection.exec_driver_sql
        due = (await db.execute(select(bot_state).where(flag))).first() is not None
        if due and (rebuild_below is None or (await sql(_SIZE)).scalar_one() < rebuild_below):
            await sql("VACUUM")
            await db.execute(bot_state.delete().where(flag))
            due = False
        reader_in_the_way = (await sql("PRAGMA wal_checkpoint(TRUNCATE)")).one()[0]
    return not (due or reader_in_the_way)
