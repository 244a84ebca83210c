"""A removal from a server that no event announces."""


async def test_a_removal_during_a_gap_starts_the_wait_for_that_server_alone(bot, discord):
    gone = discord.guilds.pop()
    discord.gateway.invalidate()
    bot.insult()
    await bot.settle(1)

    assert await bot.rows("SELECT id FROM guilds WHERE left_at IS NOT NULL") == [(gone.id,)]
