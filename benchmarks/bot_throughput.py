"""The running bot beside `scan` on the same messages, and the time from a message to its DM.

python -m benchmarks.bot_throughput FILE
"""

import asyncio
import time
from collections.abc import Iterator
from itertools import islice

from benchmarks.bot_rig import AUTHORS, SERVERS, arguments, chat, insults, percentile, running_bot
from benchmarks.bot_scan import scan
from bot.cli.scan import BATCH_ROWS
from tests.faults.records import INSULT
from tests.loopback import until, world

PROBES_A_SECOND = 2


async def throughput(name: str, source: Iterator[str], batches: int) -> float:
    """Print both speeds, each after the same warm-up, and return the bot's."""
    texts = list(islice(source, (batches + 1) * BATCH_ROWS))
    size, scanned = batches * BATCH_ROWS, scan(texts)
    async with running_bot() as bot:
        await bot.feed(texts[:BATCH_ROWS])
        before, cpu, start = await bot.figures(), bot.cpu_seconds(), time.monotonic()
        await bot.feed(texts[BATCH_ROWS:])
        seconds, cpu = time.monotonic() - start, bot.cpu_seconds() - cpu
        after = await bot.figures()
    incidents = after["incidents_saved_total"] - before["incidents_saved_total"]
    print(
        f"{name}: {size:,} messages, {incidents:,.0f} incidents, "
        f"{after['messages_skipped_total']:.0f} skipped\n"
        f"  a second: bot {size / seconds:,.0f}, scan {size / scanned.sustained_seconds:,.0f}, "
        f"ratio {scanned.sustained_seconds / seconds:.2f}\n"
        f"  a second of CPU: bot {size / cpu:,.0f}, "
        f"scan {size / scanned.sustained_cpu_seconds:,.0f},"
        f" ratio {scanned.sustained_cpu_seconds / cpu:.2f}"
    )
    return size / seconds


async def latency(texts: Iterator[str], rate: float, probes: int) -> None:
    """Print the time to the DM for insults among `rate` other messages a second."""
    async with running_bot(limit_dms=False) as bot:
        await bot.feed([*islice(texts, BATCH_ROWS), INSULT])
        background = asyncio.create_task(bot.pace(texts, rate, probes / PROBES_A_SECOND))
        posted = {}
        for number in range(probes):
            author = world.MEMBER + AUTHORS + number
            posted[author] = time.monotonic()
            bot.discord.say(INSULT, author, bot.discord.guilds[number % SERVERS].general)
            await asyncio.sleep(1 / PROBES_A_SECOND)
        await background
        await until(lambda: posted.keys() <= {dm.channel.recipient for dm in bot.discord.dms()})
    waits = [1000 * (bot.discord.dms(author)[0].at - at) for author, at in posted.items()]
    print(
        f"To the DM, among {rate:,.0f} messages a second: p50 {percentile(waits, 0.5):.0f} ms, "
        f"p99 {percentile(waits, 0.99):.0f} ms ({probes} insults)"
    )


async def main() -> None:
    """Measure ordinary chat, then nothing but insults, then latency idle and at half load."""
    parser = arguments(__doc__)
    parser.add_argument("--batches", type=int, default=10, help=f"of {BATCH_ROWS} chat messages")
    parser.add_argument("--probes", type=int, default=150, help="insults timed to their DM")
    options = parser.parse_args()
    capacity = await throughput("Chat", chat(options.file), options.batches)
    await throughput("Insults", insults(options.file), max(options.batches // 5, 1))
    for rate in (0, capacity / 2) if options.probes else ():
        await latency(chat(options.file), rate, options.probes)


if __name__ == "__main__":
    asyncio.run(main())
