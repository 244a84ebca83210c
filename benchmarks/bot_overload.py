"""One server floods the bot at ten times what it can read; another goes about its day.

python -m benchmarks.bot_overload FILE
"""

import asyncio
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from discord.utils import snowflake_time
from sqlalchemy import Row

from benchmarks.bot_rig import arguments, chat, insults, percentile, running_bot
from tests.faults.records import INSULT
from tests.loopback import until, world

SAMPLE = 3_000


def seconds_to_record(incident: Row[Any]) -> float:
    """The time from a message to its incident."""
    recorded = datetime.fromisoformat(incident.created_at).replace(tzinfo=UTC)
    return (recorded - snowflake_time(incident.message_id)).total_seconds()


async def overload(name: str, texts: Iterator[str], factor: float, seconds: int) -> None:
    """Print what the quiet server's members and moderators get during a flood."""
    async with running_bot() as bot:
        discord = bot.discord
        flooding, quiet = discord.guilds[:2]
        # A late answer is timed here, not refused.
        discord.interaction_seconds = 600
        await bot.feed(islice(texts, SAMPLE))
        start = time.monotonic()
        await bot.feed(islice(texts, SAMPLE))
        capacity = SAMPLE / (time.monotonic() - start)

        memory, posted, flood_began = bot.memory(), bot.posted, world.snowflake()
        flood = asyncio.create_task(bot.pace(texts, factor * capacity, seconds, flooding.general))
        commands = []
        while not flood.done():
            commands.append(discord.command("incidents list", guild=quiet))
            bot.post([INSULT], quiet.general)
            await asyncio.sleep(0.5)
        offered = (bot.posted - posted) / seconds
        await until(lambda: all(command.replies for command in commands))
        await bot.feed([])
        now = await bot.figures()
        rows = await bot.records.rows(f"SELECT * FROM incidents WHERE guild_id = {quiet.id}")
        delays = [seconds_to_record(row) for row in rows if row.message_id > flood_began]
        waits = [command.acknowledged - command.created for command in commands]
        print(
            f"{name}: capacity {capacity:,.0f} a second, offered {offered:,.0f} "
            f"({offered / capacity:.1f} x) for {seconds} s\n"
            f"  skipped and counted: {now['messages_skipped_total']:,.0f}\n"
            f"  the quiet server's insults saved: {len(delays)} of {len(commands)}, "
            f"the slowest after {max(delays):.1f} s\n"
            f"  commands acknowledged: p50 {percentile(waits, 0.5):.2f} s, "
            f"slowest {max(waits):.2f} s\n"
            f"  memory: {memory:.0f} MiB before, peak {bot.memory('VmHWM'):.0f} MiB"
        )


async def main() -> None:
    """Flood with insults, which are slow to read, and with chat, which comes far faster."""
    parser = arguments(__doc__)
    parser.add_argument("--factor", type=float, default=10)
    parser.add_argument("--seconds", type=int, default=20)
    options = parser.parse_args()
    for name, source in (("Insults", insults), ("Chat", chat)):
        await overload(name, source(options.file), options.factor, options.seconds)


if __name__ == "__main__":
    asyncio.run(main())
