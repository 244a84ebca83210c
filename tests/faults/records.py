"""Preparing a data folder before the bot starts, and reading what it has saved."""

import asyncio
import sqlite3
from contextlib import asynccontextmanager, closing

from discord.utils import utcnow
from sqlalchemy import text

from bot.paths import DATABASE_FILE
from bot.storage import open_storage
from bot.storage.settings import SettingsStore

INSULT = "you are a stupid idiot"
CHAT = "good morning, how is everyone today"
NO_DM_LIMITS = {"cooldown_minutes": 0, "new_per_minute": 10**6, "new_per_hour": 10**6}


class Records:
    """The bot's database, opened afresh each time so that no connection outlives a crash."""

    def __init__(self, folder, url=None):
        self.folder, self.url = folder, url

    async def choose_review_channels(self, guilds):
        async with open_storage(self.folder, self.url) as storage:
            settings = await SettingsStore.load(storage)
            for guild in guilds:
                chosen = settings.get(guild.id).changed(review_channel_id=guild.review.id)
                await settings.update(guild.id, None, utcnow(), lambda _, chosen=chosen: chosen)

    def write_config(self, **sections):
        """Write config.toml, for a bot in another process."""
        lines = []
        for section, values in sections.items():
            lines += [f"[{section}]", *(f"{key} = {value!r}" for key, value in values.items())]
        toml = "\n".join(lines).replace("True", "true").replace("False", "false")
        (self.folder / "config.toml").write_text(toml)

    async def rows(self, query):
        async with (
            open_storage(self.folder, self.url, create=False) as storage,
            storage.read() as db,
        ):
            return (await db.execute(text(query))).all()

    async def incidents(self):
        return await self.rows("SELECT * FROM incidents ORDER BY id")

    async def dm_states(self):
        return [incident.dm_state for incident in await self.incidents()]

    @asynccontextmanager
    async def locked(self):
        """Hold SQLite's write lock, as another program might."""
        path = self.folder / DATABASE_FILE
        with closing(sqlite3.connect(path, timeout=60, check_same_thread=False)) as intruder:
            # The bot may be in a transaction, and needs the event loop to end it.
            await asyncio.to_thread(intruder.execute, "BEGIN IMMEDIATE")
            yield intruder

    async def age_the_outbox(self, minutes):
        """Make it look as if the bot has been down for a while."""
        earlier = (
            f"{c} = datetime({c}, '-{minutes} minutes')" for c in ("created_at", "first_tried_at")
        )
        async with open_storage(self.folder) as storage, storage.write() as db:
            await db.execute(text(f"UPDATE outbox SET {', '.join(earlier)}"))

    async def settled(self, incidents):
        """Whether so many incidents are saved, and only bursts' cards are left to update."""
        [(saved, pending)] = await self.rows(
            "SELECT (SELECT count(*) FROM incidents),"
            " (SELECT count(*) FROM outbox WHERE kind != 'burst_card')"
        )
        return saved >= incidents and not pending
