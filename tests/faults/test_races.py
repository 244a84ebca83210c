"""Things that happen at the same moment, which a simulator takes one at a time."""

import asyncio

from tests.faults.records import INSULT
from tests.loopback import Fault, world


async def test_of_two_clicks_at_once_one_wins_and_the_other_is_told(bot, discord):
    bot.insult()
    await bot.settle(1)
    (card,) = discord.posts(discord.guild.review)
    clicks = [discord.click(card, label) for label in ("Uphold", "Dismiss")]
    await bot.until(lambda: any("already" in one["content"] for c in clicks for one in c.replies))
    [(decision,)] = await bot.rows("SELECT kind FROM events")
    assert [one.status for one in await bot.incidents()] == [decision]


async def test_a_message_deleted_before_it_is_read_is_still_logged(bot, discord, inference):
    inference.clear()
    discord.delete(bot.insult())
    await discord.command("doctor").reply()
    inference.set()
    await bot.until(lambda: bot.rows("SELECT 1 FROM incidents WHERE fate = 'deleted'"))
    await bot.settle(1)


async def test_quick_edits_of_one_message_give_one_dm(bot, discord):
    message = bot.insult()
    for number in range(1, 6):
        discord.edit(message, INSULT + "!" * number)
    bot.insult()
    await bot.until(lambda: discord.dms(world.MEMBER + 2))
    assert len(discord.dms(world.MEMBER + 1)) == 1


async def test_a_dm_that_is_dismissed_in_flight_ends_up_withdrawn(bot, discord):
    slow = discord.rest.faults["send_dm"] = Fault(200, hold=asyncio.Event())
    bot.insult()
    await bot.until(lambda: slow.hits)
    (dm,) = discord.dms()
    warning = dm.text
    shown = discord.command("incidents show", number=1)
    await shown.reply()
    discord.click(shown.answer, "Dismiss")
    await bot.until(lambda: bot.rows("SELECT 1 FROM incidents WHERE status = 'dismissed'"))
    slow.hold.set()
    await bot.settle(1)
    assert dm.text != warning
    assert len(discord.dms()) == 1
