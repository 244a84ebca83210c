"""The Discord client: it turns events into posts, and holds the parts that commands use."""

import logging
from datetime import timedelta
from typing import TYPE_CHECKING

import discord
from discord.utils import time_snowflake, utcnow

from bot.gateway import commands
from bot.gateway.actions.courier import Courier
from bot.gateway.catch_up import catch_up
from bot.gateway.connection import wait_for_identify
from bot.gateway.extract import post_from, title_from
from bot.gateway.invite import INTENTS
from bot.gateway.review.burst_buttons import BurstButton
from bot.gateway.review.cards import CardButton
from bot.gateway.warning_buttons import DmButton
from bot.health import Health
from bot.intake import Intake
from bot.moderation.dm_budget import DmPause
from bot.moderation.posts import Deletion
from bot.storage import Session, guilds, retention
from bot.workers import Worker

if TYPE_CHECKING:
    from detector import Detector

GUILD_READY_SECONDS = 2.0
SWEEP_SECONDS = 24 * 60 * 60
EDIT_LIFETIME = timedelta(minutes=30)

clock = utcnow
"""The bot's only source of time, since a simulated server can move it."""

log = logging.getLogger(__name__)


class Client(discord.AutoShardedClient):
    """The bot. `bot.app.open_client` builds one."""

    def __init__(self, intake: Intake, detector: "Detector") -> None:
        gateway = intake.config.gateway
        super().__init__(
            intents=INTENTS,
            shard_count=gateway.shard_count,
            shard_ids=list(gateway.shard_ids),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            max_ratelimit_timeout=30.0,
            guild_ready_timeout=GUILD_READY_SECONDS,
        )
        self.intake = intake
        self.detector = detector
        self.config = intake.config
        self.storage = intake.storage
        self.settings = intake.settings
        self.scorer = intake.scorer
        self.counters = intake.counters
        self.tree = discord.app_commands.CommandTree(self)
        self.courier = Courier(self)
        self.sweeper = Worker("Deleting expired data", self._sweep)
        self.dm_pause: DmPause | None = None
        self._connected: set[int] = set()
        self._at_last_ready: dict[int, discord.Guild] = {}
        self.storage.on_jobs = self.courier.wake

    def health(self) -> Health:
        """How this process is doing now. It costs nothing to ask."""
        counters = self.counters
        return Health(
            gateway_connected=len(self._connected) == len(self.config.gateway.shard_ids),
            database_problem=self.storage.problem,
            dm_problem=self.dm_pause.problem(utcnow()) if self.dm_pause else None,
            slur_check_problem=self.detector.slur_check_problem,
            queue_depth=len(self.intake.queue),
            **{name: getattr(counters, name) for name in counters.__dataclass_fields__},
        )

    async def setup_hook(self) -> None:
        self.add_dynamic_items(CardButton, BurstButton, DmButton)
        commands.register(self)
        if 0 in self.config.gateway.shard_ids:
            try:
                await self.tree.sync()
            except (discord.HTTPException, discord.RateLimited) as error:
                log.warning("Could not update the slash commands; the next start will: %s", error)

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        await super().before_identify_hook(shard_id, initial=initial)
        if not initial:
            await wait_for_identify(self, starting=False)

    async def on_shard_connect(self, shard_id: int) -> None:
        # This follows a fresh IDENTIFY, never a RESUME, and runs before any message's handler.
        self.intake.progress.open_gaps(lambda guild_id: self._shard_of(guild_id) == shard_id)

    async def on_shard_ready(self, shard_id: int) -> None:
        cached = {one.id: one for one in self.guilds if self._shard_of(one.id) == shard_id}
        # Each READY makes new objects for the servers that it lists, and leaves the rest cached.
        here = [one for one in cached.values() if one is not self._at_last_ready.get(one.id)]
        self._at_last_ready |= cached

        async def take_roll(db: Session) -> None:
            # A server in an outage is still listed, as unavailable, so it never counts as gone.
            known = {one for one in await guilds.present(db) if self._shard_of(one) == shard_id}
            await guilds.leave(db, known - {guild.id for guild in here}, utcnow())

        await self.storage.insist(take_roll)
        await self._arrive(here)
        self._connected.add(shard_id)
        log.info("Shard %d is reading %d server(s).", shard_id, len(here))
        self.courier.resume()
        if self.health().gateway_connected:
            self.sweeper.wake()
        for guild in here:
            if not guild.unavailable:
                await catch_up(self, guild)

    async def on_shard_resumed(self, shard_id: int) -> None:
        self._connected.add(shard_id)

    async def on_shard_disconnect(self, shard_id: int) -> None:
        self._connected.discard(shard_id)

    async def on_guild_join(self, guild: discord.Guild) -> None:
        await self._arrive([guild])

    async def on_guild_available(self, guild: discord.Guild) -> None:
        if guild.shard_id in self._connected:
            await self._arrive([guild])
            self.courier.resume()
            await catch_up(self, guild)

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await self.storage.insist(lambda db: guilds.leave(db, [guild.id], utcnow()))

    async def on_message(self, message: discord.Message) -> None:
        if post := post_from(message):
            self.intake.submit(post)

    async def on_raw_message_edit(self, payload: discord.RawMessageUpdateEvent) -> None:
        # A pin or a link's preview is an update too, with no edit time or an old one.
        edited_at = payload.message.edited_at
        if edited_at and utcnow() - edited_at < EDIT_LIFETIME:
            await self.on_message(payload.message)

    async def on_raw_message_delete(self, payload: discord.RawMessageDeleteEvent) -> None:
        if payload.guild_id:
            self.intake.submit(Deletion(payload.guild_id, payload.message_id))

    async def on_raw_bulk_message_delete(self, payload: discord.RawBulkMessageDeleteEvent) -> None:
        if payload.guild_id:
            for message_id in payload.message_ids:
                self.intake.submit(Deletion(payload.guild_id, message_id, purged=True))

    async def on_thread_create(self, thread: discord.Thread) -> None:
        await self._read_title(thread, renamed=False)

    async def on_thread_update(self, before: discord.Thread, after: discord.Thread) -> None:
        if before.name != after.name:
            await self._read_title(after, renamed=True)

    async def _read_title(self, thread: discord.Thread, *, renamed: bool) -> None:
        if post := await title_from(thread, renamed=renamed):
            self.intake.submit(post)

    async def _arrive(self, here: list[discord.Guild]) -> None:
        ids, now = [guild.id for guild in here], utcnow()
        await self.storage.insist(lambda db: guilds.arrive(db, ids, time_snowflake(now), now))
        for guild_id in ids:
            self.intake.progress.start(guild_id, time_snowflake(now))

    async def _sweep(self) -> float:
        days = self.config.privacy.removed_server_days
        await retention.sweep(self.storage, self.settings, self.config.gateway.owns, days, utcnow())
        # `reconsider incidents erase` leaves jobs without this process hearing of them.
        self.courier.resume()
        return SWEEP_SECONDS

    def _shard_of(self, guild_id: int) -> int:
        return self.config.gateway.shard_of(guild_id)
