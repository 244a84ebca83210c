"""Requests that fail, are refused, or arrive without an answer."""

import asyncio
import math
from datetime import timedelta

import pytest

from tests.faults.records import INSULT
from tests.loopback import Fault, world


@pytest.mark.parametrize(
    ("status", "applied", "times"),
    [(429, False, 6), (500, True, 1), (503, False, 2), (503, True, 2), (None, True, 2)],
)
async def test_a_passing_fault_gives_one_dm_and_one_card(bot, discord, status, applied, times):
    routes = ("send_dm", "send") if status == 500 else ("open_dm", "send_dm", "send")
    faults = {route: Fault(status, applied=applied, times=times) for route in routes}
    discord.rest.faults = faults
    bot.insult()
    await bot.settle(1)
    assert all(fault.hits == times for fault in faults.values())
    assert len(discord.dms()) == len(discord.posts(discord.guild.review)) == 1
    assert await bot.dm_states() == ["sent"]


async def test_an_unanswered_dm_is_not_repeated_once_its_nonce_is_old(bot, discord, monkeypatch):
    monkeypatch.setattr("bot.gateway.actions.errand.NONCE_WINDOW", timedelta(0))
    discord.nonce_seconds = 0
    discord.rest.faults["send_dm"] = Fault(applied=True)
    bot.insult()
    await bot.settle(1)
    assert len(discord.dms()) == 1
    assert await bot.dm_states() == ["unknown"]


async def test_a_stuck_channel_holds_up_no_dm_and_no_other_server(bot, discord):
    stuck = discord.rest.faults["send"] = Fault(503, hold=asyncio.Event())
    bot.insult()
    await bot.until(lambda: stuck.hits)
    bot.insult()
    bot.insult(discord.guilds[1].general)
    await bot.until(lambda: len(discord.dms()) == 3 and discord.posts(discord.guilds[1].review))
    stuck.hold.set()
    await bot.settle(3)
    assert len(discord.posts(discord.guild.review)) == 2


@pytest.mark.parametrize(("status", "code"), [(400, 40003), (403, 20026)])
async def test_discord_refusing_dms_stops_them_and_is_reported(bot, discord, caplog, status, code):
    refusal = discord.rest.faults["open_dm"] = Fault(status, code, times=math.inf)
    for _ in range(3):
        bot.insult()
    await bot.settle(3)
    await bot.stop()
    await bot.start()
    bot.insult(discord.guilds[1].general)
    await bot.settle(4)
    assert refusal.hits == 1
    assert await bot.dm_states() == ["paused"] * 4
    assert len(discord.posts(discord.guild.review)) == 3
    assert any(r.levelname == "ERROR" and str(code) in r.getMessage() for r in caplog.records)
    assert str(code) in await discord.command("doctor").reply()


async def test_a_raid_stays_inside_the_dm_budget(idle_bot, discord):
    await idle_bot.start(dms={})
    for guild in discord.guilds * 150:
        idle_bot.insult(guild.general)
    await idle_bot.settle(300)
    assert len(discord.dms()) == discord.rest.requests["open_dm"] <= 25
    await idle_bot.until(lambda: all(discord.posts(guild.review) for guild in discord.guilds))
    assert all(len(discord.posts(guild.review)) < 10 for guild in discord.guilds)


@pytest.mark.parametrize("who", ["closed their DMs", "left"])
async def test_a_member_out_of_reach_is_tried_once(bot, discord, who):
    if who == "left":
        for guild in discord.guilds:
            guild.left.add(world.MEMBER)
    else:
        discord.closed_dms.add(world.MEMBER)
    for count in (1, 2):
        discord.say(INSULT)
        await bot.settle(count)
    assert await bot.dm_states() == ["closed"] * 2
    assert discord.rest.requests["send_dm"] == 1
    assert "Not delivered" in discord.posts(discord.guild.review)[0].text


async def test_timing_out_a_member_who_left_is_answered(bot, discord):
    message = bot.insult()
    await bot.settle(1)
    discord.guild.left.add(int(message["author"]["id"]))
    click = discord.click(discord.posts(discord.guild.review)[0], "Time out")
    assert "not a member" in await click.reply()


async def test_a_deleted_review_channel_loses_no_incident(bot, discord, caplog):
    discord.delete_channel(discord.guild.review)
    bot.insult()
    await bot.settle(1)
    assert await bot.dm_states() == ["sent"]
    assert "review channel" in caplog.text
    assert "/setup" in await discord.command("doctor").reply()
    assert "idiot" in await discord.command("queue").reply()


@pytest.mark.parametrize("permission", ["view_channel", "send_messages", "embed_links"])
async def test_lost_permissions_are_named_and_cause_no_refused_requests(bot, discord, permission):
    discord.deny(discord.guild.review, **{permission: True})
    bot.insult()
    await bot.settle(1)
    assert await bot.dm_states() == ["sent"]
    assert discord.rest.statuses[403] == 0
    assert permission.replace("_", " ") in (await discord.command("doctor").reply()).lower()
    discord.deny(discord.guild.review)
    latest = bot.insult()
    await bot.settle(2)
    assert any(latest["id"] in card.text for card in discord.posts(discord.guild.review))


@pytest.mark.parametrize(("status", "code"), [(403, 50013), (404, 10003)])
async def test_a_refused_card_is_not_tried_again(bot, discord, caplog, status, code):
    refusal = discord.rest.faults["send"] = Fault(status, code, times=math.inf)
    bot.insult()
    await bot.settle(1)
    assert refusal.hits == 1
    assert str(code) in caplog.text


async def test_the_longest_hostile_message_fits_every_limit(bot, discord):
    noise = "\n`[@everyone](https://example.org)||*_~"
    bot.insult(text=f"{noise * 50} {INSULT}. {INSULT}. {noise * 60}"[:4000])
    await bot.settle(1)
    assert len(discord.posts(discord.guild.review)) == 1
    assert discord.rest.statuses[400] == 0
