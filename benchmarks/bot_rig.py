"""What the bot's benchmarks share: messages, and the real process on the loopback Discord."""

import argparse
import asyncio
import tempfile
import time
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import count, cycle, islice
from pathlib import Path

import psutil

from detector.corpus import read_corpus
from tests.faults.records import INSULT, NO_DM_LIMITS, Records
from tests.loopback import Discord, Process, world
from tests.loopback.monitoring import free_port, metrics

ONE_THREAD = {"OMP_NUM_THREADS": "1"}
SERVERS = 50
AUTHORS = 100_000
CHUNK = 500
IN_FLIGHT = 5_000
"""Half of the default queue: enough to keep the bot busy, and too few to be skipped."""


def arguments(description: str | None) -> argparse.ArgumentParser:
    """A parser that takes the file of messages."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("file", type=Path, help="chat in the corpus format of docs/training.md")
    return parser


def chat(file: Path) -> Iterator[str]:
    """The file's distinct messages, and then more made by numbering them."""
    texts = list(dict.fromkeys(row.text[:3900] for row in read_corpus(file) if row.text.strip()))
    yield from texts
    yield from (f"{text} {number}" for number, text in enumerate(cycle(texts)))


def insults(file: Path) -> Iterator[str]:
    """Distinct messages that each end in an insult."""
    return (f"{text}, {INSULT}" for text in chat(file))


@dataclass
class Rig:
    """A connected bot in `SERVERS` servers."""

    discord: Discord
    process: psutil.Process
    port: int
    records: Records

    def __post_init__(self) -> None:
        self._numbers = count()
        self.posted = 0

    def post(self, texts: Iterable[str], channel: world.Channel | None = None) -> None:
        """Post from many members, in one channel or in every server by turns."""
        for text, number in zip(texts, self._numbers, strict=False):
            place = channel or self.discord.guilds[number % SERVERS].general
            self.discord.say(text, world.MEMBER + number % AUTHORS, place)
            self.posted += 1

    async def figures(self) -> dict[str, float]:
        """The bot's own metrics."""
        return await metrics(self.port)

    async def unread(self) -> float:
        """Messages that were posted and are neither scored nor skipped."""
        now = await self.figures()
        return self.posted - now["messages_scored_total"] - now["messages_skipped_total"]

    async def feed(self, texts: Iterable[str]) -> None:
        """Post as fast as the bot reads, and wait until it has saved the last incident."""
        texts = iter(texts)
        while True:
            if (room := int(IN_FLIGHT - await self.unread())) >= CHUNK:
                if not (chunk := list(islice(texts, room))):
                    break
                self.post(chunk)
            await asyncio.sleep(0.2)
        await self._until_read()
        # Scored is not yet saved, but a batch is only taken once the last one is.
        self.post(["ok"])
        await self._until_read()

    async def _until_read(self) -> None:
        while await self.unread() > 0:  # noqa: ASYNC110
            await asyncio.sleep(0.05)

    async def pace(
        self,
        texts: Iterator[str],
        rate: float,
        seconds: float,
        channel: world.Channel | None = None,
    ) -> None:
        """Post `rate` messages a second, whether or not the bot keeps up."""
        start, sent = time.monotonic(), 0
        while (elapsed := time.monotonic() - start) < seconds:
            due = min(int(elapsed * rate) - sent, CHUNK)
            self.post(islice(texts, due), channel)
            sent += due
            await asyncio.sleep(0 if due == CHUNK else 0.005)

    def cpu_seconds(self) -> float:
        """The bot's processor time so far."""
        return sum(self.process.cpu_times()[:2])

    def memory(self, field: str = "VmRSS") -> float:
        """Resident MiB now, or with `VmHWM` at the peak, as Linux reports them."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) / 1024


@asynccontextmanager
async def running_bot(*, limit_dms: bool = True) -> AsyncIterator[Rig]:
    """Start `reconsider run`. Without DM limits, Discord's rate limits are loosened too."""
    with tempfile.TemporaryDirectory() as folder:
        async with Discord(guilds=SERVERS, speed=1 if limit_dms else 20) as discord:
            records, port = Records(Path(folder)), free_port()
            dms = {} if limit_dms else NO_DM_LIMITS
            records.write_config(metrics={"enabled": True, "port": port}, dms=dms)
            await records.choose_review_channels(discord.guilds)
            with Process(discord, folder, "run", env=ONE_THREAD) as bot:
                await bot.until(lambda: "is reading" in bot.output)
                await bot.until(lambda: records.settled(0))
                yield Rig(discord, psutil.Process(bot.pid), port, records)
            if "Traceback" in bot.output or "ERROR" in bot.output or discord.rest.malformed:
                raise SystemExit(f"{discord.rest.malformed}\n{bot.output}")


def percentile(values: Sequence[float], share: float) -> float:
    """The value that this share of the values does not exceed."""
    return sorted(values)[min(int(share * len(values)), len(values) - 1)]
