"""A database that cannot be written, and a detector that fails."""

import asyncio
import shutil

import pytest
from sqlalchemy import event

from bot.cli import run
from detector import DetectorError
from detector.folder import SHIPPED, ModelFolder
from tests.faults.records import CHAT, INSULT
from tests.loopback import Fault


async def test_a_locked_database_delays_incidents_and_loses_none(bot, discord, caplog):
    async with bot.locked():
        bot.insult()
        await bot.until(lambda: "database is locked" in caplog.text)
        bot.insult()
        assert "database cannot be used" in await discord.command("doctor").reply()
        assert discord.dms() == []
    await bot.settle(2)
    assert len(discord.dms()) == 2
    assert bot.client.health().database_problem is None


async def test_a_lock_just_after_a_dm_does_not_repeat_it(bot, discord, caplog):
    discord.nonce_seconds = 0
    slow = discord.rest.faults["send_dm"] = Fault(200, hold=asyncio.Event())
    bot.insult()
    await bot.until(lambda: slow.hits)
    async with bot.locked():
        slow.hold.set()
        await bot.until(lambda: "database is locked" in caplog.text)
    await bot.settle(1)
    assert len(discord.dms()) == 1
    assert await bot.dm_states() == ["sent"]


async def test_a_full_disk_is_reported_and_work_resumes_when_there_is_room(bot, discord, caplog):
    bot.insult()
    await bot.settle(1)
    # SQLite gives the same error at this limit as on a full disk. It cannot shrink the file.
    most_pages = 1

    @event.listens_for(bot.client.storage.engine.sync_engine, "checkout")
    def limit_the_file(connection, *_):
        connection.cursor().execute(f"PRAGMA max_page_count = {most_pages}")

    for _ in range(5):
        bot.insult(text=f"{INSULT}. " * 150)
    await bot.until(lambda: "disk is full" in caplog.text)
    assert "database cannot be used" in await discord.command("doctor").reply()
    assert "idiot" in await discord.command("incidents list").reply()
    most_pages = 10**6
    await bot.settle(6)
    assert len(discord.dms()) == 6
    assert await bot.rows("PRAGMA integrity_check") == [("ok",)]


async def test_a_message_that_breaks_the_detector_spares_its_batch(
    bot, discord, detector, monkeypatch, caplog
):
    analyze = detector.analyze

    def fragile(texts, rules):
        if "poison" in texts:
            raise ValueError(texts)
        return analyze(texts, rules)

    monkeypatch.setattr(detector, "analyze", fragile)
    bot.insult()
    for text in (*[CHAT] * 20, "poison", *[CHAT] * 20):
        discord.say(text)
    bot.insult()
    await bot.settle(2)
    health = bot.client.health()
    assert (health.scored, health.detector_errors) == (42, 1)
    assert "ValueError" in caplog.text
    assert "poison" not in caplog.text


async def test_the_bot_outlives_a_detector_that_fails_on_everything(bot, discord, detector):
    with pytest.MonkeyPatch.context() as broken:
        broken.setattr(detector, "analyze", lambda *_: 1 / 0)
        for _ in range(50):
            discord.say(CHAT)
        await bot.until(lambda: bot.client.health().detector_errors == 50)
        assert "50" in await discord.command("doctor").reply()
    bot.insult()
    await bot.settle(1)


@pytest.mark.parametrize("damage", ["cut short", "one bit flipped", "missing"])
async def test_corrupt_weights_are_named_before_logging_in(discord, tmp_path, monkeypatch, damage):
    weights = shutil.copytree(SHIPPED.path, tmp_path / "weights") / "classifier.safetensors"
    content = weights.read_bytes()
    weights.write_bytes(content[:-1] + (b"" if damage == "cut short" else bytes([content[-1] ^ 1])))
    if damage == "missing":
        weights.unlink()
    monkeypatch.setattr("detector.pipeline.SHIPPED", ModelFolder(weights.parent))
    monkeypatch.setenv("DISCORD_TOKEN", discord.token)
    with pytest.raises(DetectorError, match=r"classifier\.safetensors.*Reinstall"):
        await asyncio.to_thread(run.command)
    assert not discord.rest.requests
