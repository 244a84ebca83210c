"""From a message to a DM and an incident."""

import logging

import pytest
from sqlalchemy import event

from bot.moderation.incidents import DmState, Status
from bot.moderation.settings import Override
from detector import Action, Category
from tests.bot.server import HARMLESS, HATE, INSULT, answer, labels, shown


async def states(server):
    return [incident.dm_state for incident in await server.incidents()]


async def test_an_insult_gets_a_dm_that_names_the_word_with_no_set_up(fresh_server):
    message = await fresh_server.say(INSULT)

    [dm] = fresh_server.dms()
    assert "Tea Room" in shown(dm)
    assert "idiot__**" in shown(dm)
    assert message.jump_url in shown(dm)
    assert "%" not in shown(dm)
    assert labels(dm) == ["Delete my message", "This was a mistake", "Stop these DMs"]
    assert fresh_server.chat() == [INSULT]
    assert fresh_server.cards() == []

    await fresh_server.restart()
    incident = await fresh_server.incident()
    assert (incident.text, incident.category) == (INSULT, Category.INSULT)
    assert (incident.status, incident.dm_state) == (Status.OPEN, DmState.SENT)


async def test_hate_is_warned_without_an_accusation_and_with_the_servers_rule(server):
    await server.configure(rule_text="Rule 2: be decent")
    await server.say(HATE)

    [dm] = server.dms()
    assert "hate" not in shown(dm).lower()
    assert "be decent" in shown(dm)
    assert (await server.incident()).category is Category.HATE


async def test_harmless_chat_and_friendly_swearing_never_reach_the_database(server):
    statements = []
    engine = server.client.storage.engine.sync_engine
    event.listen(engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    await server.flood([(server.alice, HARMLESS), (server.bob, "that solo was fucking gorgeous")])

    assert server.client.health().scored == 2
    assert statements == []
    assert await server.incidents() == []


async def test_a_member_is_warned_once_in_five_minutes(server):
    await server.say(INSULT)
    await server.say(INSULT)
    await server.env.advance_time(301)
    await server.say(INSULT)

    assert await states(server) == [DmState.SENT, DmState.COOLDOWN, DmState.SENT]
    assert len(server.dms()) == 2


@pytest.mark.parametrize("config", [{"dms": {"new_per_minute": 2, "new_per_hour": 3}}])
async def test_first_contacts_are_limited_by_minute_and_hour_across_restarts(server):
    people = [server.member(f"person{number}") for number in range(5)]
    await server.flood((person, INSULT) for person in people[:3])
    await server.restart()
    await server.env.advance_time(400)
    await server.flood((person, INSULT) for person in (people[3], people[4], people[0]))

    sent, limited = DmState.SENT, DmState.LIMITED
    assert await states(server) == [sent, sent, limited, sent, limited, sent]


async def test_closed_dms_are_recorded_shown_and_not_tried_again_at_once(server):
    path = f"/channels/{server.alice.user.dm_channel.id}/messages"
    server.env.inject_error("POST", path, status=403, code=50007)
    await server.say(INSULT)
    await server.env.advance_time(400)
    await server.say(INSULT)

    assert await states(server) == [DmState.CLOSED, DmState.CLOSED]
    assert server.dms() == []
    assert "Not delivered" in shown(server.cards()[0])


@pytest.mark.parametrize("code", [40003, 20026])
async def test_discords_spam_errors_stop_all_dms_even_after_a_restart(server, code, caplog):
    server.env.inject_error("POST", "/users/@me/channels", status=403, code=code)
    await server.flood([(server.alice, INSULT), (server.bob, INSULT)])
    await server.restart()
    await server.say(INSULT, server.member("carol"))

    assert await states(server) == [DmState.PAUSED] * 3
    assert server.dms(server.bob) == []
    assert str(code) in server.client.health().dm_problem
    assert [r.levelno for r in caplog.records if str(code) in r.getMessage()] == [logging.ERROR]
    caplog.clear()


async def test_a_503_is_tried_again_and_gives_one_dm(server, monkeypatch):
    monkeypatch.setattr("bot.gateway.actions.courier.FIRST_RETRY_SECONDS", 0.01)
    path = f"/channels/{server.alice.user.dm_channel.id}/messages"
    server.env.inject_error("POST", path, status=503, times=2)
    await server.say(INSULT)

    assert len(server.dms()) == 1
    assert await states(server) == [DmState.SENT]


async def test_a_dm_that_may_have_arrived_is_not_sent_once_its_nonce_has_lapsed(
    server, monkeypatch
):
    monkeypatch.setattr("bot.gateway.actions.courier.FIRST_RETRY_SECONDS", 300)
    path = f"/channels/{server.alice.user.dm_channel.id}/messages"
    server.env.inject_error("POST", path, status=503)
    await server.say(INSULT)
    await server.restart()
    await server.env.advance_time(301)

    assert server.dms() == []
    assert await states(server) == [DmState.UNKNOWN]
    assert "Unknown" in shown(server.cards()[0])


async def test_stop_these_dms_keeps_logging(server):
    await server.say(INSULT)
    result = await server.alice.user.click(server.dms()[0], label="Stop these DMs")
    await server.env.advance_time(400)
    await server.say(INSULT)

    assert "/mydata" in answer(result)
    assert await states(server) == [DmState.SENT, DmState.OPTED_OUT]
    assert len(server.dms()) == 1


async def test_observing_logs_and_touches_nobody_and_pausing_reads_nothing(server):
    await server.configure(mode="observe", removal="delete", ladder=(60,))
    await server.say(INSULT)
    await server.configure(mode="paused")
    await server.say(INSULT)
    await server.configure(mode="warn")
    await server.mod.click(server.cards()[0], label="Uphold")

    assert (await server.incident()).observed
    assert server.dms() == []
    assert len(server.chat()) == 2
    assert server.timed_out_until() is None
    assert "strikes" not in shown(server.cards()[0])


async def test_overrides_pass_from_category_to_channel(server):
    category = server.guild.create_category("Rowdy")
    banter = server.guild.create_text_channel("banter", category=category)
    strict = server.guild.create_text_channel("strict", category=category)
    await server.configure(
        overrides={category.id: Override(insult="review"), strict.id: Override(insult="warn")}
    )
    await server.alice.send(banter, INSULT)
    await server.bob.send(strict, INSULT)

    assert [one.action for one in await server.incidents()] == [Action.REVIEW, Action.WARN]
    assert await states(server) == [DmState.NONE, DmState.SENT]


async def test_exempt_roles_and_channels_and_the_review_channel_are_not_read(server):
    role = server.guild.create_role("Trusted")
    category = server.guild.create_category("Off the record")
    hidden = server.guild.create_text_channel("roast", category=category)
    await server.configure(exempt_roles={role.id}, exempt_channels={category.id})
    await server.say(INSULT, server.member("carol", role))
    await server.alice.send(hidden, INSULT)
    await server.mod.send(server.review, INSULT)

    assert await server.incidents() == []
    assert server.client.health().scored == 0


async def test_a_server_can_warn_about_swearing_and_its_own_words(server):
    await server.configure(swearing="warn", blocked={"pineapple"})
    await server.say("that solo was fucking gorgeous")
    await server.say("who wants pineapple", server.bob)

    assert "**fucking**" in shown(server.dms()[0])
    assert "**pineapple**" in shown(server.dms(server.bob)[0])


async def test_hostile_text_fits_and_stays_text(server):
    junk = "\n```[a](https://example.org) @everyone <@1> ||"
    await server.say(f"{junk * 20} {INSULT} {junk * 20}")

    for message in (server.dms()[0], server.cards()[0]):
        assert "idiot__**" in shown(message)
        assert "```" not in shown(message)
        assert "https://example" not in shown(message)
        assert "<@1>" not in shown(message)
        assert not message.mention_everyone


async def test_no_text_is_readable_in_the_data_folder_or_the_log(server, tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "bot")
    await server.configure(blocked={"pineapple"})
    await server.say(INSULT)

    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    for word in ("idiot", "alice", "pineapple"):
        assert word.encode() not in stored
        assert word not in caplog.text
