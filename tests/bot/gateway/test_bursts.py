"""Raids."""

from collections import Counter

from bot.moderation.incidents import DmState, Status
from tests.bot.server import INSULT, answer, shown


async def statuses(server):
    return Counter(one.status for one in await server.incidents())


async def test_a_raid_is_all_logged_on_one_card_and_resolved_at_once(server):
    raiders = [server.member(f"raider{number}") for number in range(300)]
    await server.flood((raider, INSULT) for raider in raiders)

    dms = Counter(one.dm_state for one in await server.incidents())
    assert dms == {DmState.SENT: 5, DmState.LIMITED: 295}
    assert (await server.totals())["dm_failed"] == 295
    [card] = server.cards()
    assert "300 incidents from 300 members" in shown(card)
    assert "idiot" not in shown(card)

    await server.restart()
    assert "Upheld 300" in answer(await server.mod.click(card, label="Uphold all"))
    assert await statuses(server) == {Status.UPHELD: 300}
    assert "Upheld: 300" in shown(server.cards()[0])


async def test_a_bulk_decision_spares_what_the_card_had_not_counted_and_the_senior(server):
    await server.flood([(server.alice, INSULT)] * 8 + [(server.admin, INSULT)])
    await server.say(INSULT, server.bob)
    told = answer(await server.mod.click(server.cards()[0], label="Dismiss all"))

    assert "Dismissed 8 incidents. 1 more" in told
    assert await statuses(server) == {Status.DISMISSED: 8, Status.OPEN: 2}
    assert server.settings.demoted == set()

    await server.mod.click(server.cards()[0], label="Reverse all")
    await server.admin.click(server.cards()[0], label="Delete messages")
    assert await statuses(server) == {Status.OPEN: 10}
    assert server.chat() == [INSULT]


async def test_a_burst_takes_in_its_first_cards_keeps_count_and_ends_after_a_lull(server):
    await server.flood([(server.alice, INSULT)] * 7)
    assert len(server.cards()) == 7
    await server.say(INSULT)
    await server.say(INSULT)
    await server.env.advance_time(120)

    assert "9 incidents from 1 member" in shown(server.cards()[-1])
    await server.say(INSULT, server.bob)
    assert len(server.cards()) == 9
    assert "Possible insult" in shown(server.cards()[-1])
