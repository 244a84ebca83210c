"""Review cards and moderators' decisions."""

import asyncio
from datetime import timedelta

import discord
import pytest

from bot.errors import UserError
from bot.gateway.actions import posting
from bot.gateway.review.rulings import Ruling
from bot.moderation.incidents import DmState, Fate, Status
from bot.storage import erasure
from bot.storage.member_data import Person
from tests.bot.server import HARMLESS, HATE, INSULT, answer, labels, shown
from tests.bot.using import buttons, report, run

ONE_WORD = "you are an idiot"


async def click(server, label, card=-1, by=None):
    return await (by or server.mod).click(server.cards()[card], label=label)


async def test_a_card_has_what_a_moderator_needs(server):
    await server.say(INSULT, server.alice)
    await server.env.advance_time(400)
    asked = await server.say(HARMLESS, server.bob)
    message = await server.alice.send(server.general, ONE_WORD, reply_to=asked)

    card = server.cards()[-1]
    for expected in ("Possible insult", "idiot__**", "%", HARMLESS, "1 earlier", "Delivered"):
        assert expected in shown(card)
    assert message.jump_url in shown(card)
    allow = 'Dismiss and allow "idiot"'
    assert labels(card) == ["Uphold", "Dismiss", allow, "Delete message", "Time out", "Note"]


async def test_a_card_says_who_was_mentioned_and_pings_nobody(server):
    await server.say(f"{server.bob.mention} {INSULT}")

    [card] = server.cards()
    assert f"Mentions: {server.bob.mention}" in shown(card)
    assert card.mentions == []


async def test_a_card_that_was_on_its_way_during_an_erasure_loses_the_quotation(
    server, monkeypatch
):
    draw = posting.card_for

    async def draw_then_erase(client, incident):
        drawn = await draw(client, incident)
        await erasure.erase(client.storage, Person(server.bob.id, None), server.env.now())
        return drawn

    asked = await server.say(HARMLESS, server.bob)
    monkeypatch.setattr(posting, "card_for", draw_then_erase)
    await server.alice.send(server.general, INSULT, reply_to=asked)

    assert HARMLESS not in shown(server.cards()[0])


async def test_a_private_copy_keeps_its_history_button_after_a_decision(server):
    await server.say(INSULT)
    copy = await run(server.mod, "incidents show", number=(await server.incident()).id)
    await server.mod.click(copy, label="Uphold")

    assert {"Reverse", "Full history"} <= set(buttons(copy))


async def test_a_decision_survives_a_restart_takes_a_note_and_can_be_reversed(server):
    await server.say(INSULT)
    await server.restart()
    await click(server, "Uphold")
    await server.mod.submit_modal(await click(server, "Note"), {"note": "said it *twice*"})

    assert f"Upheld by {server.mod.mention}" in shown(server.cards()[0])
    assert r"said it \*twice\*" in shown(server.cards()[0])
    assert "twice" not in shown(server.dms()[0])
    assert (await server.totals())["upheld"] == 1

    await click(server, "Reverse")
    await click(server, "Dismiss")

    totals = await server.totals()
    assert (totals["upheld"], totals["dismissed"]) == (0, 1)
    assert "withdrawn" in shown(server.dms()[0])


async def test_every_button_refuses_someone_who_can_only_see_the_channel(server):
    await server.say(INSULT)
    lurker = server.member("lurker", server.mod_role)
    server.env.backend.edit_role(server.guild.id, server.mod_role.id, {"permissions": 0})
    await server.env.settle()

    for label in labels(server.cards()[0]):
        assert "Only this server's moderators" in answer(await click(server, label, by=lurker))
    assert (await server.incident()).status is Status.OPEN


async def test_the_moderator_role_decides_but_gains_no_discord_powers(server):
    await server.configure(moderator_role_id=server.mod_role.id)
    server.env.backend.edit_role(server.guild.id, server.mod_role.id, {"permissions": 0})
    await server.say(INSULT)

    assert "Manage Messages" in answer(await click(server, "Delete message"))
    assert "Timeout Members" in answer(await click(server, "Time out"))
    await click(server, "Uphold")
    assert (await server.incident()).status is Status.UPHELD


async def test_nobody_rules_on_themselves_or_an_equal(server):
    await server.say(INSULT, server.mod)
    peer = server.member("peer", server.mod_role)

    assert "your own" in answer(await click(server, "Dismiss"))
    assert "not below yours" in answer(await click(server, "Dismiss", by=peer))
    await click(server, "Dismiss", by=server.admin)
    assert (await server.incident()).decided_by == server.admin.id


async def test_of_two_decisions_at_once_one_wins_and_the_other_is_told(server):
    await server.say(INSULT)
    guild, incident = server.client.get_guild(server.guild.id), await server.incident()
    first, second = [
        Ruling(server.client, await guild.fetch_member(one.id), incident.id)
        for one in (server.mod, server.admin)
    ]
    results = await asyncio.gather(first.uphold(), second.dismiss(), return_exceptions=True)

    [refusal] = [result for result in results if result]
    assert isinstance(refusal, UserError)
    assert f"by <@{(await server.incident()).decided_by}>" in str(refusal)
    totals = await server.totals()
    assert totals["upheld"] + totals["dismissed"] == 1


async def test_another_servers_moderator_cannot_reach_an_incident_by_its_number(server):
    await server.say(INSULT)
    other = server.another()
    await server.env.settle()
    outsider = await server.client.get_guild(other.guild.id).fetch_member(other.admin.id)

    with pytest.raises(UserError, match="no longer exists"):
        await Ruling(server.client, outsider, (await server.incident()).id).dismiss()


async def test_allowing_a_word_stops_its_flags_until_the_decision_is_reversed(server):
    await server.say(ONE_WORD)
    await click(server, 'Dismiss and allow "idiot"')
    await server.say(ONE_WORD, server.bob)

    assert server.settings.allowed == {"idiot"}
    assert server.dms(server.bob) == []
    await click(server, "Reverse", card=0)
    assert server.settings.allowed == set()


async def test_a_card_does_not_undo_what_the_word_lists_have_said_since(server):
    await server.say(ONE_WORD)
    await server.configure(blocked={"idiot"})
    assert "cannot be allowed" in answer(await click(server, 'Dismiss and allow "idiot"'))

    await server.configure(blocked=set(), allowed={"idiot"})
    await click(server, 'Dismiss and allow "idiot"')
    await click(server, "Reverse")
    assert server.settings.allowed == {"idiot"}


async def test_a_word_that_keeps_being_dismissed_drops_to_review_until_restored(server):
    await server.flood([(server.alice, ONE_WORD)] * 4)
    for card in range(3):
        await click(server, "Dismiss", card)

    assert "**idiot**" in server.cards()[-1].content
    await server.say(ONE_WORD, server.bob)
    assert server.dms(server.bob) == []
    assert "review only" in shown(server.cards()[-1])

    await server.configure(demoted=set())
    await click(server, "Dismiss", 3)
    assert server.settings.demoted == set()


async def test_hate_is_never_allowed_or_demoted(server):
    await server.flood([(server.alice, HATE)] * 3)
    assert not any("allow" in label for label in labels(server.cards()[0]))
    for card in range(3):
        await click(server, "Dismiss", card)

    assert server.settings.demoted == set()


async def test_a_moderators_deletion_is_no_self_correction(server):
    await server.say(INSULT)
    await click(server, "Delete message")

    incident = await server.incident()
    assert (incident.fate, incident.status) == (Fate.REMOVED, Status.OPEN)
    assert server.chat() == []
    assert "Thank" not in shown(server.dms()[0])


async def test_time_out_upholds_and_reversing_lifts_it(server):
    await server.say(INSULT)
    asked = await click(server, "Time out")
    await server.mod.click(asked.followups[0], label="1 hour")

    assert abs(server.timed_out_until() - server.env.now() - timedelta(hours=1)).seconds < 5
    assert (await server.incident()).status is Status.UPHELD
    assert "timed out" in shown(server.dms()[0])

    await click(server, "Reverse")
    assert server.timed_out_until() is None


async def test_a_time_out_that_discord_would_refuse_is_explained(server):
    senior = server.guild.create_role("Senior", permissions=discord.Permissions(administrator=True))
    await server.say(INSULT, server.member("carol", senior))

    assert "administrator" in answer(await click(server, "Time out"))


async def test_upholding_a_doubtful_incident_sends_the_warning_that_was_held_back(server):
    await server.configure(insult="review")
    await server.say(INSULT)
    assert server.dms() == []
    assert "upholding sends it" in shown(server.cards()[0])

    await click(server, "Uphold")
    assert (await server.incident()).dm_state is DmState.SENT
    assert "This was a mistake" in labels(server.dms()[0])


async def test_no_card_goes_to_a_public_or_deleted_channel(server, caplog):
    await server.configure(review_channel_id=server.guild.create_text_channel("open").id)
    await server.say(INSULT)
    await server.configure(review_channel_id=1234)
    await server.say(INSULT, server.bob)

    assert server.guild.channels["open"].history() == []
    assert "Everyone can read" in caplog.text
    assert "was deleted" in caplog.text
    assert [one.dm_state for one in await server.incidents()] == [DmState.SENT] * 2


async def test_a_card_in_a_channel_that_became_public_goes_instead_of_growing(server):
    message = await server.say(INSULT)
    await server.client.get_channel(server.review.id).edit(overwrites={})
    await server.env.settle()
    await report(server.bob, message, "this is about me")

    assert server.cards() == []
