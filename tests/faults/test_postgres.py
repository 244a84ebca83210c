"""Two processes on one PostgreSQL. `.ci/postgres` starts a server and runs these."""

import asyncio
import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest

from bot.paths import KEY_FILE
from tests.bot.conftest import database_url  # noqa: F401
from tests.faults.forking import forked
from tests.faults.records import INSULT, Records
from tests.loopback import Fault, until, world

pytestmark = pytest.mark.skipif(
    not os.environ.get("RECONSIDER_TEST_DATABASE_URL"), reason="needs PostgreSQL: .ci/postgres"
)

BUDGET = 5
MANUAL = Path(__file__).parents[2] / "docs" / "operating.md"


@pytest.fixture
async def records(discord, tmp_path, database_url):  # noqa: F811
    records = Records(tmp_path / "first", database_url)
    await records.choose_review_channels(discord.guilds)
    return records


@pytest.fixture
async def start(discord, records, tmp_path):
    """Start the process of one of two shards. They share the database and the key, no more."""
    with ExitStack() as running:

        async def start(shard):
            own = Records(tmp_path / f"shard-{shard}")
            own.folder.mkdir(exist_ok=True)
            shutil.copy(records.folder / KEY_FILE, own.folder)
            own.write_config(
                gateway={"shard_count": 2, "shards": str(shard)},
                dms={"new_per_minute": BUDGET, "new_per_hour": BUDGET},
            )
            bot = forked(discord, own.folder, RECONSIDER_DATABASE_URL=records.url)
            bot = running.enter_context(bot)
            await bot.ready()
            return bot

        yield start


async def run_program(*arguments):
    process = await asyncio.create_subprocess_exec(*arguments)
    assert await process.wait() == 0


async def test_the_dm_budget_is_shared(discord, records, start):
    await asyncio.gather(start(0), start(1))
    for number, guild in enumerate(discord.guilds * 7):
        discord.say(INSULT, world.MEMBER + number, guild.general)
    await until(lambda: records.settled(14))
    assert sorted(await records.dm_states()) == ["limited"] * 9 + ["sent"] * BUDGET
    assert len(discord.dms()) == BUDGET
    assert [len(discord.posts(guild.review)) for guild in discord.guilds] == [7, 7]


async def test_dm_buttons_reach_shard_0_and_work_for_a_server_on_shard_1(discord, records, start):
    await asyncio.gather(start(0), start(1))
    far = discord.guilds[1]
    message = discord.say(INSULT, channel=far.general)
    await until(lambda: records.settled(1))
    (dm,) = discord.dms()

    appeal = discord.click(dm, "This was a mistake")
    await until(lambda: appeal.modal)
    assert "moderator" in await discord.submit(appeal, "I was quoting a film").reply()
    await until(lambda: "quoting a film" in discord.posts(far.review)[-1].text)
    card = discord.posts(far.review)[-1]

    assert "Deleted" in await discord.click(dm, "Delete my message").reply()
    assert int(message["id"]) not in far.general.messages
    discord.click(card, "Dismiss")
    await until(lambda: len(discord.dms()) == 2)
    assert [one.status for one in await records.incidents()] == ["overturned"]

    await discord.click(dm, "Stop these DMs").reply()
    discord.say(INSULT, channel=far.general)
    await until(lambda: records.settled(2))
    assert await records.dm_states() == ["sent", "opted_out"]


async def test_one_process_killed_leaves_its_work_to_its_own_restart(discord, records, start):
    _, doomed = await asyncio.gather(start(0), start(1))
    stuck = discord.rest.faults["send_dm"] = Fault(applied=True, hold=asyncio.Event())
    discord.say(INSULT, world.MEMBER, discord.guilds[1].general)
    await until(lambda: stuck.hits)
    doomed.process.kill()
    discord.say(INSULT, world.MEMBER + 1, discord.guilds[0].general)
    await until(lambda: discord.posts(discord.guilds[0].review))
    assert await records.dm_states() == ["pending", "sent"]
    await start(1)
    await until(lambda: records.settled(2))
    assert await records.dm_states() == ["sent", "sent"]
    assert len(discord.dms()) == 2


async def test_a_refusal_in_one_process_stops_the_dms_of_both(discord, records, start):
    await asyncio.gather(start(0), start(1))
    discord.rest.faults["open_dm"] = Fault(403, 20026)
    for number, guild in enumerate(discord.guilds):
        discord.say(INSULT, world.MEMBER + number, guild.general)
        await until(lambda saved=number + 1: records.settled(saved))
    assert await records.dm_states() == ["paused", "paused"]
    assert discord.rest.requests["open_dm"] == 1


async def test_cut_database_connections_lose_nothing(discord, records, start):
    await start(0)
    for number in range(BUDGET):
        discord.say(INSULT, world.MEMBER + number)
        await records.rows(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            " WHERE datname = current_database() AND pid != pg_backend_pid()"
        )
    await until(lambda: records.settled(BUDGET))
    assert await records.dm_states() == ["sent"] * BUDGET
    assert len(discord.dms()) == BUDGET


async def test_the_manuals_dump_and_restore_work(discord, records, start, tmp_path):
    bot, dump = await start(0), tmp_path / "reconsider.dump"
    discord.say(INSULT)
    await until(lambda: records.settled(1))
    await run_program("pg_dump", "--format=custom", f"--file={dump}", records.url)
    discord.say(INSULT, world.MEMBER + 1)
    await until(lambda: records.settled(2))
    assert await bot.stop() == 0

    await run_program("pg_restore", "--clean", "--if-exists", f"--dbname={records.url}", dump)
    statements = MANUAL.read_text("utf-8").split("```sql")[1].split("```")[0]
    await run_program("psql", "--quiet", "--command", statements, records.url)
    await start(0)
    discord.say(INSULT, world.MEMBER + 2)
    await until(lambda: records.settled(2))
    assert [one.id > 2 for one in await records.incidents()] == [False, True]
    assert len(discord.dms()) == 3
    assert "idiot" in await discord.command("incidents list").reply()
