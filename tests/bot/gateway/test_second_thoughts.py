"""Edits, deletions and appeals."""

import discord

from bot.moderation.incidents import DmState, Fate, Status
from tests.bot.server import HARMLESS, HATE, INSULT, answer, labels, shown


async def appeal(server, reason=""):
    form = await server.alice.user.click(server.dms()[0], label="This was a mistake")
    return await server.alice.user.submit_modal(form, {"note": reason} if reason else {})


async def test_editing_clean_turns_the_dm_into_thanks_and_closes_the_incident(server):
    await server.alice.edit(await server.say(INSULT), HARMLESS)

    incident = await server.incident()
    assert (incident.status, incident.text) == (Status.CORRECTED, INSULT)
    [dm] = server.dms()
    assert "Thank you" in shown(dm)
    assert "idiot" not in shown(dm)
    assert "Self-corrected" in shown(server.cards()[0])
    assert (await server.totals())["self_corrected"] == 1


async def test_the_dms_button_deletes_and_a_second_offence_stays_open(server):
    await server.say(INSULT)
    await server.alice.user.click(server.dms()[0], label="Delete my message")
    await server.env.advance_time(400)
    await server.alice.delete(await server.say(INSULT))

    assert server.chat() == []
    assert [one.status for one in await server.incidents()] == [Status.CORRECTED, Status.OPEN]
    assert "may still look" in shown(server.dms()[1])


async def test_a_message_that_a_moderator_deletes_by_hand_earns_no_thanks(server):
    message = await server.say(INSULT)
    server.env.backend.record_audit_log(
        server.guild.id,
        discord.AuditLogAction.message_delete.value,
        target_id=server.alice.id,
        user_id=server.mod.id,
        options={"channel_id": str(server.general.id), "count": "1"},
    )
    await server.mod.delete(message)

    assert (await server.incident()).status is Status.OPEN
    assert "taken down" in shown(server.dms()[0])
    assert f"removed by {server.mod.mention}" in shown(server.cards()[0])
    assert (await server.totals())["self_corrected"] == 0


async def test_hate_deleted_before_it_was_even_scored_stays_open_with_its_text(server):
    backend = server.env.backend
    message = backend.create_message(server.general.id, server.alice.id, HATE)
    backend.delete_message(server.general.id, message.id)
    await server.env.settle()

    incident = await server.incident()
    assert (incident.status, incident.fate, incident.text) == (Status.OPEN, Fate.DELETED, HATE)
    assert "Since deleted" in shown(server.cards()[0])


async def test_an_insult_edited_in_after_a_restart_is_one_incident(server):
    message = await server.say(HARMLESS)
    await server.restart()
    await server.alice.edit(message, INSULT)

    assert (await server.incident()).dm_state is DmState.SENT


async def test_replays_pins_and_previews_change_nothing_even_after_a_restart(server):
    events = []
    server.env.backend.subscribers.append(lambda name, payload: events.append((name, payload)))
    await server.say(INSULT)
    created = next(payload for name, payload in events if name == "MESSAGE_CREATE")
    for _ in range(2):
        server.env.backend.emit("MESSAGE_UPDATE", created | {"pinned": True})
        server.env.backend.emit("MESSAGE_CREATE", created)
        await server.env.settle()
        await server.restart()

    assert (await server.incident()).status is Status.OPEN
    assert len(server.dms()) == len(server.cards()) == 1


async def test_rewording_joins_the_incident_and_worse_opens_another_with_no_second_dm(server):
    message = await server.say(INSULT)
    await server.env.advance_time(400)
    await server.alice.edit(message, f"{INSULT}!")
    assert "Edited by" in shown(server.cards()[0])
    await server.alice.edit(message, HATE)

    assert [one.dm_state for one in await server.incidents()] == [DmState.SENT, DmState.REPEAT]
    assert len(server.dms()) == 1


async def test_editing_the_insult_back_in_does_not_stay_closed(server):
    message = await server.say(INSULT)
    await server.alice.edit(message, HARMLESS)
    await server.alice.edit(message, INSULT)

    assert [one.status for one in await server.incidents()] == [Status.CORRECTED, Status.OPEN]


async def test_an_overturned_incident_undoes_its_strike_and_time_out(server):
    await server.configure(ladder=(60,))
    await server.say(INSULT)
    await server.mod.click(server.cards()[0], label="Uphold")
    assert server.timed_out_until()
    await server.restart()

    assert "moderator will look" in answer(await appeal(server, "it was a quote"))
    [card] = server.cards()
    assert "Appeal" in card.embeds[0].title
    assert "it was a quote" in shown(card)

    await server.mod.click(card, label="Dismiss")
    assert (await server.incident()).status is Status.OVERTURNED
    assert server.timed_out_until() is None
    assert "agreed with you" in server.dms()[-1].content
    assert "strikes" not in shown(server.cards()[0])
    totals = await server.totals()
    assert [totals[name] for name in ("appealed", "overturned", "upheld")] == [1, 1, 0]


async def test_a_failed_appeal_is_answered_and_final(server):
    await server.say(INSULT)
    await appeal(server)
    await server.mod.click(server.cards()[0], label="Uphold")

    assert "stands" in server.dms()[-1].content
    assert "This was a mistake" not in labels(server.dms()[0])


async def test_losing_an_appeal_costs_no_time_out_and_does_not_renew_the_strike(server):
    await server.configure(ladder=(0, 10))
    for card in range(2):
        await server.say(INSULT)
        await server.mod.click(server.cards()[card], label="Uphold")
    await server.env.advance_time(3600)
    first, _ = await server.incidents()
    await appeal(server)
    await server.mod.click(server.cards()[-1], label="Uphold")

    again, _ = await server.incidents()
    assert (again.status, again.decided_at) == (Status.UPHELD, first.decided_at)
    assert server.timed_out_until() < server.env.now()


async def test_deleting_from_one_card_earns_no_thanks_on_the_messages_other_incident(server):
    await server.alice.edit(await server.say(INSULT), HATE)
    await server.mod.click(server.cards()[1], label="Delete message")

    assert {(one.status, one.fate) for one in await server.incidents()} == {
        (Status.OPEN, Fate.REMOVED)
    }
    assert "taken down" in shown(server.dms()[0])


async def test_nothing_is_called_settled_while_a_worse_version_stays_open(server):
    message = await server.say(INSULT)
    await server.alice.edit(message, HATE)
    await server.alice.edit(message, HARMLESS)

    assert "may still look" in shown(server.dms()[0])
