"""Broken connections, refused log-ins and restart loops."""

import pytest

from bot.errors import UserError
from bot.gateway import catch_up
from bot.gateway.connection import BAD_TOKEN, INTENT_OFF
from tests.faults.records import CHAT, INSULT
from tests.loopback import Fault


@pytest.mark.parametrize("breakage", ["drop", "ask_to_reconnect"])
async def test_resume_reads_what_was_missed_and_ignores_what_is_repeated(bot, discord, breakage):
    bot.insult()
    await bot.settle(1)
    discord.gateway.replay_overlap = 3
    discord.gateway.accepting.clear()
    getattr(discord.gateway, breakage)()
    await bot.until(lambda: not bot.client.health().gateway_connected)
    bot.insult()
    discord.gateway.accepting.set()
    await bot.settle(2)
    assert (discord.gateway.identifies, discord.gateway.resumes) == (1, 1)
    assert len(discord.dms()) == len(discord.posts(discord.guild.review)) == 2
    assert bot.client.health().gateway_connected


async def test_a_replay_of_an_older_version_changes_nothing(bot, discord):
    message = bot.insult()
    await bot.settle(1)
    discord.edit(message, CHAT)
    await bot.until(lambda: bot.rows("SELECT 1 FROM incidents WHERE fate = 'edited'"))
    before = await bot.incidents()
    discord.gateway.replay_overlap = 3
    discord.gateway.drop()
    bot.insult()
    await bot.settle(2)
    assert (await bot.incidents())[:1] == before
    assert len(discord.dms()) == 2


async def test_a_fresh_identify_catches_up_from_history(bot, discord):
    bot.insult()
    await bot.settle(1)
    discord.gateway.invalidate()
    bot.insult()
    for _ in range(150):
        discord.say(CHAT)
    bot.insult(discord.guilds[1].general)
    await bot.settle(3)
    assert (discord.gateway.identifies, discord.gateway.resumes) == (2, 0)
    assert await bot.dm_states() == ["sent"] * 3
    assert len(discord.dms()) == 3


async def test_catching_up_is_bounded_and_keeps_the_newest(bot, discord, monkeypatch):
    monkeypatch.setattr(catch_up, "MESSAGES_PER_CHANNEL", 150)
    discord.gateway.invalidate()
    bot.insult()
    for _ in range(1000):
        discord.say(CHAT)
    newest = bot.insult()
    await bot.settle(1)
    assert [one.message_id for one in await bot.incidents()] == [int(newest["id"])]
    assert discord.rest.requests["history"] <= 3


async def test_catching_up_survives_a_passing_error(bot, discord):
    discord.rest.faults["history"] = Fault(503)
    discord.gateway.invalidate()
    bot.insult()
    await bot.settle(1)


async def test_a_restart_reads_the_gap_and_nothing_from_before_the_invitation(idle_bot, discord):
    discord.say(INSULT)
    await idle_bot.start()
    idle_bot.insult()
    await idle_bot.settle(1)
    await idle_bot.stop()
    idle_bot.insult()
    await idle_bot.start()
    await idle_bot.settle(2)
    assert len(discord.dms()) == 2


@pytest.mark.parametrize(("code", "advice"), [(4004, BAD_TOKEN), (4014, INTENT_OFF)])
async def test_a_fatal_close_code_is_explained_and_never_retried(bot, discord, code, advice):
    bot.insult()
    await bot.settle(1)
    await discord.gateway.close(code)
    with pytest.raises(UserError) as stopped:
        await bot.running
    assert str(stopped.value) == advice
    assert (discord.gateway.identifies, discord.gateway.resumes) == (1, 0)
    assert len(await bot.incidents()) == 1


async def test_an_intent_that_is_off_is_explained_at_the_start(idle_bot, discord):
    discord.message_content = False
    idle_bot.launch()
    with pytest.raises(UserError, match="Message Content"):
        await idle_bot.running
    assert discord.gateway.identifies <= 1


async def test_a_restart_loop_stops_short_of_the_last_identify(idle_bot, discord, caplog):
    discord.gateway.identify_allowance = 103
    discord.gateway.identify_reset_seconds = 0.01
    for _ in range(3):
        await idle_bot.start()
        await idle_bot.interrupt()
    caplog.clear()
    discord.gateway.identify_reset_seconds = 3600
    idle_bot.launch()
    await idle_bot.until(lambda: "restarting in a loop" in caplog.text)
    await idle_bot.stop()
    assert discord.gateway.identify_allowance == 100


async def test_lost_sessions_do_not_use_up_the_identifies_either(bot, discord, caplog):
    discord.gateway.identify_allowance = 100
    discord.gateway.invalidate()
    await bot.until(lambda: "log-ins are left" in caplog.text)
    await bot.stop()
    assert discord.gateway.identify_allowance == 100


async def test_one_process_runs_several_shards_and_catches_each_up(idle_bot, discord):
    await idle_bot.start(gateway={"shard_count": 2})
    discord.gateway.invalidate()
    for guild in discord.guilds:
        idle_bot.insult(guild.general)
    await idle_bot.settle(2)
    assert discord.gateway.identifies == 4
    assert len(discord.dms()) == 2


async def test_catching_up_waits_for_room_in_the_queue(idle_bot, discord):
    await idle_bot.start(detector={"queue_size": 40})
    discord.gateway.invalidate()
    for guild in discord.guilds:
        for _ in range(90):
            discord.say(CHAT, channel=guild.general)
        idle_bot.insult(guild.general)
    await idle_bot.settle(2)
    assert idle_bot.client.health().skipped == 0
