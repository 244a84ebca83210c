"""Saves a small database of the present schema, for testing the migrations that come after it.

python -m tests.faults.make_database
"""

import asyncio
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from bot.paths import DATABASE_FILE, KEY_FILE
from bot.storage.schema import REVISION
from tests.faults.forking import forked
from tests.faults.records import INSULT, Records
from tests.loopback import Discord, until, world

DATABASES = Path(__file__).parent / "databases"
KEY = "0123456789abcdef" * 4
APPEAL = "I was quoting a film"
BLOCKED = "turnip"
RAID = 8


async def play(discord, records):
    """Leave a row in every table: an appeal, a decision, an opt-out and a raid."""
    home, raided = discord.guilds
    for guild in discord.guilds:
        await discord.command("setup", guild=guild, review_channel=guild.review).reply()
    await discord.command("words block", words=BLOCKED).reply()
    for number in range(2):
        discord.say(INSULT, world.MEMBER + number)
        await until(lambda saved=number + 1: records.settled(saved))
    appeal = discord.click(discord.dms()[0], "This was a mistake")
    await until(lambda: appeal.modal)
    await discord.submit(appeal, APPEAL).reply()
    discord.click(discord.posts(home.review)[1], "Uphold")
    await until(lambda: records.rows("SELECT 1 FROM incidents WHERE status = 'upheld'"))
    await discord.click(discord.dms()[1], "Stop these DMs").reply()
    for number in range(RAID):
        discord.say(INSULT, world.MEMBER + 2 + number, raided.general)
    await until(lambda: records.settled(2 + RAID))


async def main(folder):
    (folder / KEY_FILE).write_text(KEY)
    async with Discord(guilds=2, speed=100) as discord:
        with forked(discord, folder) as bot:
            await bot.ready()
            await play(discord, Records(folder))
            assert await bot.stop() == 0
    target = DATABASES / f"{REVISION}.sqlite"
    target.unlink(missing_ok=True)
    with closing(sqlite3.connect(folder / DATABASE_FILE)) as database:
        database.execute("PRAGMA journal_mode = DELETE")
        database.execute("PRAGMA page_size = 1024")
        database.execute("VACUUM INTO ?", (str(target),))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
