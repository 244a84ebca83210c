import pytest

from bot.errors import UserError
from bot.gateway.commands.durations import ladder_text, parse_ladder
from bot.moderation.incidents import Fate
from tests.bot.server import INSULT, shown
from tests.bot.using import buttons, press, read, run


async def test_an_action_and_its_override_change_what_happens(server):
    lounge = server.guild.create_category("Lounge")
    banter = server.guild.create_text_channel("banter", category=lounge)
    await run(server.admin, "settings detection", insults="review")
    await run(server.admin, "settings override", channel=lounge, insults="ignore")
    text = await read(server.admin, "settings override", channel=lounge, sensitivity="low")
    assert "sensitivity **low**, insults **ignore**" in text
    await server.alice.send(banter, INSULT)
    await server.say(INSULT)
    assert (await server.incident()).channel_id == server.general.id
    assert server.dms() == []

    inherit = {"insults": "inherit", "sensitivity": "inherit"}
    assert "no overrides" in await read(
        server.admin, "settings override", channel=lounge, **inherit
    )
    assert server.settings.overrides == {}


async def test_exemptions_come_and_go(server):
    await run(server.admin, "settings exempt", role=server.mod_role, channel=server.general)
    assert server.mod_role.mention in await read(server.mod, "settings show")
    await server.say(INSULT)
    await run(server.admin, "settings unexempt", channel=server.general)
    await server.say(INSULT, server.mod)
    assert await server.incidents() == []
    await server.say(INSULT)
    assert len(await server.incidents()) == 1
    assert "Nothing changed" in await read(
        server.admin, "settings unexempt", channel=server.general
    )
    assert "Choose a role" in await read(server.admin, "settings exempt")
    assert "pause" in await read(server.admin, "settings exempt", role=server.guild.default_role)


async def test_the_rule_removal_and_ladder_reach_the_member(server):
    await run(server.admin, "settings rule", text="Be kind")
    await run(server.admin, "settings removal", action="delete")
    await run(server.admin, "settings timeouts", ladder="10m, 1 Day", strike_days=7)
    await server.say(INSULT)
    await server.mod.click(server.cards()[0], label="Uphold")
    assert "Be kind" in shown(server.dms()[0])
    assert (await server.incident()).fate is Fate.REMOVED
    assert server.timed_out_until()
    await run(server.admin, "settings rule")
    await run(server.admin, "settings timeouts", ladder="off")
    assert (server.settings.rule_text, server.settings.ladder) == ("", ())
    assert server.settings.strike_days == 7


async def test_the_log_says_who_changed_what(server):
    for days in range(1, 7):
        await run(server.admin, "settings retention", days=days)
    await run(server.admin, "settings override", channel=server.general, hate="review")
    await run(server.mod, "words block", words="broccoli")
    page = await run(server.mod, "settings log")
    assert f"by {server.mod.mention}\nBlocked words: added broccoli" in shown(page)
    assert f"by {server.admin.mention}\nText is kept: 90 days → 1 day" in shown(page)
    assert f"Override in {server.general.mention}: hate **review only**" in shown(page)
    page = await press(server.mod, page, "Older")
    assert f"Review channel: none → {server.review.mention}" in shown(page)
    assert buttons(page) == ["Newest"]


async def test_many_exemptions_are_paged(server):
    await server.configure(exempt_channels=set(range(10**18, 10**18 + 30)))
    page = await press(server.mod, await run(server.mod, "settings show"), "Next")
    assert f"<#{10**18 + 29}>" in shown(page)
    assert "Page 2 of 2" in shown(page)


def test_a_ladder_reads_back_as_typed():
    assert parse_ladder("None, 90 min,2h, 28 days,") == (0, 90, 120, 28 * 1440)
    assert ladder_text((0, 90, 120, 10080)) == "none, 90m, 2h, 1w"


@pytest.mark.parametrize("typed", ["10", "1 month", "29d", "1m," * 11, "-1h", ","])
def test_a_bad_ladder_is_refused(typed):
    with pytest.raises(UserError):
        parse_ladder(typed)
