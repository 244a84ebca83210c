"""Losing the data folder, and getting it back."""

import asyncio
import os
import shutil
from pathlib import Path

import pytest

from bot.cli import backup
from bot.errors import UserError
from bot.paths import CONFIG_FILE, DATABASE_FILE, KEY_FILE
from tests.faults.records import Records
from tests.loopback import Fault, Process


@pytest.fixture
def back_up(tmp_path, capsys):
    async def run(**options):
        await asyncio.to_thread(backup.command, tmp_path / "backups", **options)
        return Path(capsys.readouterr().out.strip())

    return run


async def restore(bot, copy):
    await bot.interrupt()
    shutil.rmtree(bot.folder)
    shutil.copytree(copy, bot.folder)
    await bot.start()


async def test_a_backup_under_load_restores_with_its_key(bot, discord, tmp_path):
    bot.insult()
    await bot.settle(1)
    bot.write_config(dms={"cooldown_minutes": 9})
    with Process(discord, bot.folder, "backup", tmp_path / "copies") as process:
        finished = asyncio.create_task(process.exit_code())
        while not finished.done():
            bot.insult(discord.guilds[1].general)
            await asyncio.sleep(0.05)
        assert finished.result() == 0
    (copy,) = (tmp_path / "copies").iterdir()
    assert {file.name for file in copy.iterdir()} == {DATABASE_FILE, KEY_FILE, CONFIG_FILE}
    assert b"idiot" not in (copy / DATABASE_FILE).read_bytes()
    if os.name == "posix":
        for private in (copy, copy / DATABASE_FILE, copy / KEY_FILE):
            assert private.stat().st_mode & 0o077 == 0

    await restore(bot, copy)
    assert await bot.rows("PRAGMA integrity_check") == [("ok",)]
    assert await bot.rows("PRAGMA foreign_key_check") == []
    [(counted,)] = await bot.rows("SELECT sum(total) FROM daily_totals WHERE metric = 'insult'")
    assert counted == len(await bot.incidents())
    assert "idiot" in await discord.command("incidents list").reply()


async def test_a_restored_bot_repeats_no_dm_and_reuses_no_number(bot, discord, back_up):
    stuck = discord.rest.faults["send_dm"] = Fault(503, hold=asyncio.Event())
    bot.insult()
    bot.insult()
    await bot.until(lambda: stuck.hits and bot.client.counters.incidents_saved == 2)
    copy = await back_up()
    stuck.hold.set()
    bot.insult()
    await bot.settle(3)
    lost = (await bot.incidents())[-1]

    await Records(copy).age_the_outbox(minutes=5)
    discord.nonce_seconds = 0
    await restore(bot, copy)
    bot.insult()
    await bot.settle(3)
    assert await bot.dm_states() == ["unknown", "unknown", "sent"]
    assert len(discord.dms()) == 4
    assert (await bot.incidents())[-1].id > lost.id


async def test_a_backup_does_not_wait_for_a_writer_or_see_its_half_done_work(bot, back_up):
    bot.insult()
    await bot.settle(1)
    async with bot.locked() as writer:
        writer.execute("DELETE FROM incidents")
        copy = await back_up()
    assert len(await Records(copy).incidents()) == 1


async def test_without_its_key_a_backup_cannot_be_opened(idle_bot, back_up):
    copy = await back_up(key=False)
    with pytest.raises(UserError, match="key"):
        await Records(copy).incidents()
    shutil.copy(idle_bot.folder / KEY_FILE, copy)
    assert await Records(copy).incidents() == []


async def test_a_failed_backup_leaves_nothing_that_looks_like_one(
    idle_bot, back_up, tmp_path, monkeypatch
):
    def no_room(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(shutil, "copy", no_room)
    with pytest.raises(UserError, match="No space left"):
        await back_up()
    assert list((tmp_path / "backups").iterdir()) == []


async def test_no_database_and_postgresql_are_explained(back_up, monkeypatch, tmp_path):
    with pytest.raises(UserError, match="no database"):
        await back_up()
    monkeypatch.setenv("RECONSIDER_DATABASE_URL", "postgresql://unused")
    with pytest.raises(UserError, match="pg_dump"):
        await back_up()
    assert list(tmp_path.iterdir()) == []
