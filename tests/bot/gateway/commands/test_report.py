from bot.gateway.commands.report import REPORTS, WITHIN_SECONDS
from tests.bot.server import HARMLESS, INSULT, shown
from tests.bot.using import press, report, run


async def test_a_report_reaches_moderators_and_not_its_subject(server):
    await report(server.bob, await server.say(HARMLESS), "this is about me")
    [card] = server.cards()
    assert f"Reported by {server.bob.mention}: this is about me" in shown(card)
    assert server.dms() == []


async def test_a_reporter_cannot_tell_that_a_message_was_already_flagged(server):
    flagged, unflagged = await server.say(INSULT), await server.say(HARMLESS)
    assert shown(await report(server.bob, flagged)) == shown(await report(server.bob, unflagged))
    assert [incident.reported for incident in await server.incidents()] == [True, True]


async def test_a_picture_can_be_reported_but_not_the_bot_or_oneself(server):
    picture = await server.alice.send(server.general, attachments=[("a.png", b"x")])
    assert "your own" in shown(await report(server.alice, picture))
    greeting = server.general.history()[0]
    assert "Only what members post" in shown(await report(server.bob, greeting))
    await report(server.bob, picture)
    [card] = server.cards()
    assert "expired" not in shown(card)


async def test_the_limit_is_for_each_member_and_outlasts_erasure(server):
    message = await server.say(HARMLESS)
    for _ in range(REPORTS):
        assert "Thank you" in shown(await report(server.bob, message))
    prompt = await press(server.bob, await run(server.bob, "mydata"), "Erase")
    await press(server.bob, prompt, "Erase my data")
    assert "try again in 10 minutes" in shown(await report(server.bob, message))
    assert "Thank you" in shown(await report(server.mod, message))
    await server.env.advance_time(WITHIN_SECONDS + 1)
    assert "Thank you" in shown(await report(server.bob, message))
