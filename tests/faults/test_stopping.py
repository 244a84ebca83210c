"""SIGTERM, SIGKILL and what the next start makes of them."""

import asyncio
import signal
from datetime import timedelta

from tests.faults.killing import Damage, kill_repeatedly
from tests.faults.records import CHAT, INSULT, Records
from tests.loopback import Discord, Fault, Process, world


async def test_kill_9_under_load_loses_and_repeats_nothing(tmp_path):
    damage, seen = await kill_repeatedly(tmp_path, rounds=4, seed=0)
    assert damage == Damage()
    assert seen["kills with actions pending"] or seen["kills with insults still unread"]


async def test_the_real_command_warns_and_stops_cleanly_on_sigterm(tmp_path):
    async with Discord() as discord:
        with Process(discord, tmp_path, "run") as bot:
            await bot.until(lambda: "is reading" in bot.output)
            for _ in range(1000):
                discord.say(CHAT)
            discord.say(INSULT)
            await bot.until(discord.dms)
            bot.send_signal(signal.SIGTERM)
            assert await bot.exit_code() == 0
    assert "idiot" in discord.dms(world.MEMBER)[0].text
    assert await Records(tmp_path).dm_states() == ["sent"]
    assert not any(word in bot.output for word in ("Traceback", "ERROR", "idiot", discord.token))
    assert not discord.rest.malformed


async def test_sigterm_drains_the_queue_and_the_outbox(bot, discord, inference, caplog):
    inference.clear()
    for _ in range(1000):
        discord.say(CHAT)
    for _ in range(3):
        bot.insult()
    await discord.command("doctor").reply()
    stopping = asyncio.create_task(bot.stop())
    await bot.until(lambda: "Stopping once" in caplog.text)
    inference.set()
    await stopping
    assert bot.client.counters.scored == 1003
    assert len(discord.dms()) == len(discord.posts(discord.guild.review)) == 3


async def test_sigterm_does_not_wait_for_ever_on_discord(bot, discord, monkeypatch, caplog):
    monkeypatch.setattr("bot.app.DRAIN_SECONDS", 0.05)
    stuck = discord.rest.faults["send_dm"] = Fault(applied=True, hold=asyncio.Event())
    bot.insult()
    await bot.until(lambda: stuck.hits)
    await bot.stop()
    assert "work left" in caplog.text
    await bot.start()
    await bot.settle(1)
    assert len(discord.dms()) == 1
    assert await bot.dm_states() == ["sent"]


async def test_stale_work_is_dropped_and_marked(bot, discord, monkeypatch):
    stuck = discord.rest.faults["send_dm"] = Fault(applied=True, hold=asyncio.Event())
    bot.insult()
    bot.insult()
    await bot.until(lambda: stuck.hits and bot.client.counters.incidents_saved == 2)
    await bot.interrupt()
    await bot.age_the_outbox(minutes=60)
    monkeypatch.setattr("bot.gateway.actions.posting.CARD_LIFETIME", timedelta(0))
    discord.nonce_seconds = 0
    await bot.start()
    await bot.settle(2)
    assert await bot.dm_states() == ["unknown", "stale"]
    assert len(discord.dms()) == 1
    assert discord.posts(discord.guild.review) == []
    assert "too late" in await discord.command("incidents show", number=2).reply()


async def test_what_a_locked_database_kept_unsaved_is_read_again(bot, discord, monkeypatch, caplog):
    monkeypatch.setattr("bot.app.DRAIN_SECONDS", 0.05)
    async with bot.locked():
        bot.insult()
        await bot.until(lambda: "database is locked" in caplog.text)
        await bot.stop()
    await bot.start()
    await bot.settle(1)
    assert len(discord.dms()) == 1
