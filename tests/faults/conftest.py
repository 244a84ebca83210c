"""The real bot in the test's own process, connected over sockets to the loopback Discord."""

import asyncio
import logging
import signal
import threading
from contextlib import suppress

import discord as library
import pytest

from bot import app
from bot.config import parse_config
from tests.faults.records import INSULT, NO_DM_LIMITS, Records
from tests.loopback import Discord, redirected, until, world
from tests.loopback.waiting import PATIENCE


class Bot(Records):
    """One data folder, and the latest run of the bot on it."""

    def __init__(self, discord, detector, folder):
        super().__init__(folder)
        self._discord, self._detector = discord, detector
        self._members = 0
        self.client = self.running = None

    def launch(self, **config):
        self.client = None
        settings = parse_config({"dms": NO_DM_LIMITS} | config)
        run = app.run(settings, self._discord.token, self._detector, self.folder)
        self.running = asyncio.create_task(run)

    async def start(self, **config):
        self.launch(**config)
        await self.until(lambda: self.client and self.client.health().gateway_connected)

    async def until(self, condition):
        """Wait for `condition`, but fail at once if the bot stops."""
        await until(condition, unless=self.running.done)

    async def settle(self, incidents):
        """Wait until the outbox is done, with exactly so many incidents saved."""
        await self.until(lambda: self.settled(incidents))
        assert len(await self.incidents()) == incidents

    async def stop(self):
        signal.raise_signal(signal.SIGTERM)
        await self.running

    async def interrupt(self):
        """Stop with no chance to finish anything."""
        if self.running and not self.running.done():
            self.running.cancel()
            with suppress(asyncio.CancelledError):
                await self.running

    def insult(self, channel=None, text=INSULT):
        """Have a new member post an insult."""
        self._members += 1
        return self._discord.say(text, world.MEMBER + self._members, channel)


@pytest.fixture(autouse=True)
def own_environment(tmp_path, monkeypatch):
    """Commands see the test's data folder, and nobody's .env."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RECONSIDER_HOME", str(tmp_path / "data"))
    monkeypatch.delenv("RECONSIDER_DATABASE_URL", raising=False)


@pytest.fixture
async def discord():
    async with Discord(guilds=2, speed=100) as server:
        # A loaded machine must not fail a test, so the benchmark measures this deadline.
        server.interaction_seconds = PATIENCE
        with redirected(server.url):
            yield server
    assert server.rest.malformed == []


@pytest.fixture
async def idle_bot(discord, detector, tmp_path, monkeypatch, caplog):
    """Review channels are chosen, and waits are short. It has not been started."""
    bot = Bot(discord, detector, tmp_path / "data")
    stay_connected = app.stay_connected

    def note_client(client, token):
        bot.client = client
        return stay_connected(client, token)

    async def no_pause(self, shard_id, *, initial):
        pass

    monkeypatch.setattr(app, "stay_connected", note_client)
    monkeypatch.setattr(library.Client, "before_identify_hook", no_pause)
    monkeypatch.setattr("bot.gateway.client.GUILD_READY_SECONDS", 0.05)
    monkeypatch.setattr("bot.gateway.actions.courier.FIRST_RETRY_SECONDS", 0.02)
    monkeypatch.setattr("bot.gateway.catch_up.FIRST_RETRY_SECONDS", 0.02)
    monkeypatch.setattr("bot.storage.database.BUSY_TIMEOUT_SECONDS", 0.2)
    monkeypatch.setattr("bot.storage.database.FIRST_RETRY_SECONDS", 0.02)
    caplog.set_level(logging.INFO, "bot")
    await bot.choose_review_channels(discord.guilds)
    yield bot
    await bot.interrupt()
    # discord.py leaves a heartbeat running if it is stopped between HELLO and IDENTIFY.
    for thread in threading.enumerate():
        if isinstance(thread, library.gateway.KeepAliveHandler):
            thread.stop()
    assert "idiot" not in "".join(map(logging.Formatter().format, caplog.get_records("call")))


@pytest.fixture
async def bot(idle_bot):
    await idle_bot.start()
    await idle_bot.settle(0)
    return idle_bot


@pytest.fixture
def inference(detector, monkeypatch):
    """The detector works only while this is set."""
    allowed, analyze = threading.Event(), detector.analyze

    def gated(*arguments):
        allowed.wait()
        return analyze(*arguments)

    monkeypatch.setattr(detector, "analyze", gated)
    allowed.set()
    yield allowed
    allowed.set()
