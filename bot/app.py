"""Builds the bot's parts, runs them, and shuts them down in order."""

import asyncio
import logging
import signal
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from bot.config import Config
from bot.errors import UserError
from bot.gateway.client import Client, clock
from bot.gateway.connection import stay_connected
from bot.gateway.shedding import shed_early
from bot.health import Counters
from bot.intake import Intake
from bot.monitoring import serve_monitoring
from bot.progress import Progress
from bot.scoring import Scorer
from bot.storage import StorageError, guilds, open_storage
from bot.storage.settings import SettingsStore

if TYPE_CHECKING:
    from detector import Detector

DRAIN_SECONDS = 20.0

log = logging.getLogger(__name__)


@asynccontextmanager
async def open_client(
    config: Config, detector: "Detector", folder: Path, url: str | None = None
) -> AsyncIterator[Client]:
    """The whole bot, not yet connected, on SQLite in `folder` or PostgreSQL at `url`."""
    async with open_storage(folder, url) as storage:
        async with storage.read() as db:
            progress = Progress(storage, await guilds.positions(db))
        settings, scorer = await SettingsStore.load(storage), Scorer(detector)
        intake = Intake(config, storage, settings, scorer, progress, Counters(), clock)
        # The first read loads DistilBERT, which must not happen on the event loop.
        await asyncio.to_thread(lambda: detector.slur_check_problem)
        client = Client(intake, detector)
        shed_early(client, intake.sheds)
        try:
            yield client
        finally:
            await _stop_work(client)
            scorer.close()
            try:
                await progress.save()
            except StorageError as error:
                log.error("The last counts of messages were not saved. %s", error)


async def check_storage(config: Config, folder: Path, url: str | None) -> None:
    """Find a bad key or database now, not after the seconds that the models take to load."""
    if config.gateway.is_partial and not url:
        raise UserError("A range of shards needs PostgreSQL: set RECONSIDER_DATABASE_URL.")
    async with open_storage(folder, url):
        pass


async def run(
    config: Config, token: str, detector: "Detector", folder: Path, url: str | None = None
) -> None:
    """Moderate until SIGTERM or Ctrl+C, then finish what is queued."""
    async with open_client(config, detector, folder, url) as client, AsyncExitStack() as stack:
        await stack.enter_async_context(client)
        stack.push_async_callback(_stop_work, client)
        await stack.enter_async_context(serve_monitoring(config.metrics, client.health))
        stop = asyncio.Event()
        connection = asyncio.create_task(stay_connected(client, token))
        connection.add_done_callback(lambda _: stop.set())
        stack.callback(connection.cancel)
        with _on_signals(stop.set):
            await stop.wait()
        await _drain(client)
        if connection.done():
            connection.result()


async def _drain(client: Client) -> None:
    if waiting := len(client.intake.queue):
        log.info("Stopping once %d queued messages are read.", waiting)
    try:
        async with asyncio.timeout(DRAIN_SECONDS):
            await client.intake.drain()
            # A lost connection closes the client, and its jobs wait for the next start.
            if not client.is_closed():
                await client.courier.drain()
    except TimeoutError:
        log.warning("Stopping with work left, which the next start takes up.")


async def _stop_work(client: Client) -> None:
    await client.intake.stop()
    await client.sweeper.stop()
    await client.courier.stop()


@contextmanager
def _on_signals(stop: Callable[[], None]) -> Iterator[None]:
    """Call `stop` on the first signal. Windows has no `loop.add_signal_handler`."""
    loop = asyncio.get_running_loop()
    previous = {
        number: signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
