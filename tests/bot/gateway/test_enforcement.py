"""Removal, masking and the ladder, which are all off by default."""

from bot.moderation.incidents import Fate, Status
from detector import Action
from tests.bot.server import HATE, INSULT, labels, shown


async def uphold_new_insult(server):
    """Minutes of time-out that it earns."""
    await server.say(INSULT)
    await server.mod.click(server.cards()[-1], label="Uphold")
    until = server.timed_out_until()
    return max(round((until - server.env.now()).total_seconds() / 60), 0) if until else 0


async def test_removal_deletes_a_warned_message_but_not_a_doubtful_one(server):
    await server.configure(removal="delete")
    await server.say(INSULT)
    await server.configure(insult="review")
    await server.say(f"{INSULT}!", server.bob)

    assert server.chat() == [f"{INSULT}!"]
    assert (await server.incidents())[0].status is Status.OPEN
    assert "taken down" in shown(server.dms()[0])
    assert "Delete my message" not in labels(server.dms()[0])


async def test_masking_posts_an_inert_copy_without_the_words(server):
    await server.configure(removal="mask")
    await server.say(f"{INSULT} @everyone")

    [copy] = server.chat()
    assert "alice" in copy
    assert "████" in copy
    assert "idiot" not in copy
    assert not server.general.last_message.mention_everyone
    assert (await server.incident()).fate is Fate.MASKED


async def test_the_bot_never_reposts_what_it_would_flag(server):
    await server.configure(removal="mask")
    await server.say(f"{HATE}. {INSULT}. go kill yourself")
    await server.say(" ".join([f"{INSULT}. {HATE}."] * 25), server.bob)

    rests = [copy.partition("> ")[2].replace("█", " ").replace("\\", "") for copy in server.chat()]
    assert {one.action for one in server.client.detector.analyze(rests)} <= {Action.NONE}
    fates = [one.fate for one in await server.incidents()]
    assert (fates.count(Fate.MASKED), fates.count(Fate.REMOVED)) == (len(rests), 2 - len(rests))


async def test_a_removal_that_discord_refuses_is_shown_as_such(server):
    await server.configure(removal="mask")
    server.env.inject_error("DELETE", "/channels/*/messages/*", status=403, code=50013)
    await server.say(INSULT)

    assert server.chat() == [INSULT]
    assert "may not delete" in shown(server.cards()[0])
    assert "hidden" not in shown(server.dms()[0])


async def test_only_upheld_incidents_climb_the_ladder_and_strikes_expire(server):
    await server.configure(ladder=(0, 10, 60), strike_days=2)
    await server.say(INSULT)

    assert [await uphold_new_insult(server) for _ in range(2)] == [0, 10]
    await server.env.advance_time(3 * 86400)
    assert await uphold_new_insult(server) == 0
    assert "Active strikes: 1" in shown(server.cards()[-1])


async def test_reversing_leaves_a_time_out_that_someone_else_set(server):
    await server.configure(ladder=(10,))
    await uphold_new_insult(server)
    member = server.env.backend.get_member(server.guild.id, server.alice.id)
    member.timed_out_until = "2026-01-20T00:00:00+00:00"
    await server.mod.click(server.cards()[0], label="Reverse")

    assert server.timed_out_until().day == 20


async def test_a_member_who_left_cannot_be_timed_out_and_the_card_says_so(server):
    await server.configure(ladder=(10,))
    await server.say(INSULT)
    server.guild.remove_member(server.alice)
    await server.mod.click(server.cards()[0], label="Uphold")

    assert "not a member" in shown(server.cards()[0])
    assert (await server.incident()).timeout_until is None


async def test_a_time_out_that_discord_rejects_is_not_shown_as_running(server):
    await server.configure(ladder=(10,))
    server.env.inject_error("PATCH", "/guilds/*/members/*", status=400, code=50035)

    assert await uphold_new_insult(server) == 0
    assert "Discord refused it" in shown(server.cards()[0])
    assert "timed out" not in shown(server.dms()[0])
