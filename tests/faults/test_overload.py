"""More messages than the detector can read. benchmarks/bot_overload.py adds the clock."""

import gc

from bot.moderation.posts import Post
from bot.scoring import BATCH_ITEMS
from tests.faults.records import CHAT

QUEUE = 200
FLOOD = 10 * (QUEUE + BATCH_ITEMS)


async def test_a_flood_is_bounded_counted_and_starves_nobody(idle_bot, discord, inference, caplog):
    bot, quiet = idle_bot, discord.guilds[1]
    await bot.start(detector={"queue_size": QUEUE})
    inference.clear()
    for _ in range(FLOOD):
        discord.say(CHAT)
    for _ in range(3):
        bot.insult(quiet.general)
    for _ in range(QUEUE):
        discord.say(CHAT)

    # The command is behind every message, and is answered while the detector is still stuck.
    report = await discord.command("doctor").reply()
    health = bot.client.health()
    assert health.queue_depth == QUEUE
    assert f"{health.skipped:,}" in report
    assert "queue is full" in caplog.text
    assert sum(type(one) is Post for one in gc.get_objects()) <= QUEUE + BATCH_ITEMS

    inference.set()
    await bot.settle(3)
    assert len(discord.dms()) == 3
    await bot.stop()
    totals = await bot.rows(
        "SELECT guild_id, metric, total FROM daily_totals WHERE metric IN ('read', 'skipped')"
    )
    assert sum(row.total for row in totals) == FLOOD + 3 + QUEUE
    assert {row.guild_id for row in totals if row.metric == "skipped"} == {discord.guild.id}


async def test_a_message_that_has_no_room_is_not_even_parsed(idle_bot, discord, inference):
    await idle_bot.start(detector={"queue_size": 5})
    inference.clear()
    for _ in range(2):
        for _ in range(5):
            discord.say(CHAT)
        await discord.command("doctor").reply()
    skipped = idle_bot.client.health().skipped
    parsed = idle_bot.client.wait_for("message", check=lambda message: not message.author.bot)
    discord.say(CHAT)
    discord.say("from another server", channel=discord.guilds[1].general)
    assert (await parsed).content == "from another server"
    assert idle_bot.client.health().skipped > skipped
