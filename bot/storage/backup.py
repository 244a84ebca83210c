"""A consistent copy of the SQLite database, made safe to start the bot from."""

from pathlib import Path

from bot.storage.database import Storage

NUMBERS_SKIPPED = 1_000_000

# The bot goes on after the copy is taken, and a restored bot must not repeat what it did then.
_FOR_RESTORING = (
    # Pending DMs may have gone out since, and catching up would warn about messages again.
    "UPDATE copy.outbox SET first_tried_at = coalesce(first_tried_at, created_at)",
    "UPDATE copy.guilds SET read_up_to = NULL",
    # Buttons on cards for later incidents must not act on new ones with the same numbers.
    "INSERT INTO copy.sqlite_sequence SELECT name, 0 FROM copy.sqlite_master"
    " WHERE name IN ('incidents', 'bursts') EXCEPT SELECT name, 0 FROM copy.sqlite_sequence",
    f"UPDATE copy.sqlite_sequence SET seq = seq + {NUMBERS_SKIPPED}"
    " WHERE name IN ('incidents', 'bursts')",
)


async def copy_database(storage: Storage, path: Path) -> int:
    """Write one moment's data to an empty file, holding up no writer, and count its incidents."""
    async with storage.read() as db:
        run = db.connection.exec_driver_sql
        await run("VACUUM INTO ?", (str(path),))
        await run("ATTACH ? AS copy", (str(path),))
        try:
            for statement in _FOR_RESTORING:
                await run(statement)
            count: int = (await run("SELECT count(*) FROM copy.incidents")).scalar_one()
        finally:
            await run("DETACH copy")
    return count
