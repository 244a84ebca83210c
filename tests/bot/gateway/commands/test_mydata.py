import gzip
import json
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import select

from bot.gateway.commands import mydata
from bot.storage import database, erasure, tables
from tests.bot.seeding import seed
from tests.bot.server import HARMLESS, INSULT, shown
from tests.bot.using import buttons, download, press, read, reply, report, run


async def erase(member, panel=None):
    prompt = await press(member, panel or await run(member, "mydata"), "Erase")
    return shown(await press(member, prompt, "Erase my data"))


async def tables_naming(server, member):
    async with server.client.storage.read() as db:
        return {
            table.name
            for table in tables.metadata.sorted_tables
            for row in await db.execute(select(table))
            if member.id in row
        }


@pytest.fixture
def sqlite_only(database_url):
    if database_url:
        pytest.skip("reads SQLite's files")


async def test_members_see_and_export_their_own_data_and_nobody_elses(server):
    question = await server.say("any questions?", server.bob)
    await report(
        server.bob, await server.alice.send(server.general, INSULT, reply_to=question), "ugh"
    )
    await server.mod.click(server.cards()[0], label="Uphold")

    panel = await run(server.alice, "mydata")
    assert "idiot" in shown(panel)
    data = await download(await press(server.alice, panel, "Export"))
    assert json.loads(data)["incidents"][0]["text"] == INSULT
    for secret in (server.bob.id, server.mod.id, "ugh", "any questions", "targeted"):
        assert str(secret) not in data.decode() + shown(panel)

    data = await download(await press(server.bob, await run(server.bob, "mydata"), "Export"))
    assert {one["text"] for one in json.loads(data)["other"]} == {"ugh", "any questions?"}
    assert b"idiot" not in data


async def test_much_data_is_paged_and_compressed(server, monkeypatch):
    monkeypatch.setattr(mydata, "PART_BYTES", 2000)
    own = [{"member_id": server.alice.id, "text": f"you clown{n}"} for n in range(7)]
    await seed(server.client.storage, server.guild.id, *own)
    panel = await press(server.alice, await run(server.alice, "mydata"), "Older")
    assert "clown0" in shown(panel)
    assert "clown2" not in shown(panel)
    data = await download(await press(server.alice, panel, "Export"))
    assert len(json.loads(gzip.decompress(data))["incidents"]) == 7


async def test_dms_stop_and_resume_while_incidents_are_still_logged(server):
    panel = await press(server.alice, await run(server.alice, "mydata"), "Stop DMs")
    await server.say(INSULT)
    assert (len(await server.incidents()), server.dms()) == (1, [])
    assert "Stop DMs" in buttons(await press(server.alice, panel, "Resume DMs"))
    await server.say(INSULT)
    assert len(server.dms()) == 1


@pytest.mark.usefixtures("sqlite_only")
async def test_erasure_reaches_the_files_and_the_cards(server, tmp_path):
    def on_disk():
        return b"".join(path.read_bytes() for path in tmp_path.glob("reconsider.db*"))

    await server.say(INSULT)
    async with server.client.storage.read() as db:
        sealed = (await db.execute(select(tables.incidents.c.content))).scalar_one()
        word_hash = (await db.execute(select(tables.word_totals.c.word_hash))).scalar()
    traces = (sealed, word_hash, server.alice.id.to_bytes(8))
    assert all(trace in on_disk() for trace in traces)

    assert "1 incident" in await erase(server.alice)
    assert not any(trace in on_disk() for trace in traces)
    [notice] = server.cards()
    assert "removed 1 open incident" in shown(notice)
    assert "<@" not in shown(notice)
    assert "1 open incident went" in await read(server.mod, "queue")
    stats = await read(server.mod, "stats")
    assert "Incidents: **1**" in stats
    assert "idiot" not in stats


async def test_erasure_keeps_the_opt_out_a_time_out_and_other_people(server):
    await server.configure(ladder=(60,))
    await server.say(INSULT)
    await server.say(INSULT, server.bob)
    await server.mod.click(server.cards()[0], label="Uphold")
    person = server.alice.user
    panel = await press(person, reply(await person.slash("mydata")), "Stop DMs")
    await erase(person, panel)
    assert await tables_naming(server, server.alice) == {"dm_opt_outs"}
    assert server.timed_out_until()
    assert (await server.incident()).member_id == server.bob.id
    assert len(server.cards()) == 1


async def test_erasure_takes_a_person_out_of_others_incidents(server):
    admin = server.admin
    question = await server.say(HARMLESS, admin)
    await report(admin, await server.alice.send(server.general, INSULT, reply_to=question), "ugh")
    await admin.click(server.cards()[0], label="Uphold")
    await erase(admin)
    assert await tables_naming(server, admin) == set()
    seen = shown(server.cards()[0]) + await read(server.mod, "settings log")
    assert not any(trace in seen for trace in (HARMLESS, "ugh", admin.mention, "<@0>"))
    assert "Upheld by someone who erased their data" in seen


async def test_a_server_covers_itself_and_a_dm_covers_all(server, monkeypatch):
    monkeypatch.setattr(erasure, "CHUNK", 2)
    other = server.another()
    for guild in (server.guild, other.guild):
        await seed(server.client.storage, guild.id, *[{"member_id": server.alice.id}] * 3)
    await press(
        server.alice,
        await press(server.alice, await run(server.alice, "mydata"), "Erase"),
        "Cancel",
    )
    assert "3 incidents" in await erase(server.alice)
    assert (len(await server.incidents()), len(await other.incidents())) == (0, 3)
    await erase(server.alice.user, reply(await server.alice.user.slash("mydata")))
    assert await other.incidents() == []


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(database, "BUSY_TIMEOUT_SECONDS", 0.05)


async def test_erasure_admits_it_when_a_reader_holds_the_log(
    sqlite_only, impatient, server, tmp_path
):
    await server.say(INSULT)
    with closing(sqlite3.connect(tmp_path / "reconsider.db", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM incidents").fetchall()
        assert "within a day" in await erase(server.alice)
    assert await server.incidents() == []
