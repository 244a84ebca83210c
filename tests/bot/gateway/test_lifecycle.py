"""Joining, leaving, being away, and forgetting."""

import pytest
from sqlalchemy import func, select

from bot.gateway.actions.posting import GREETING
from bot.moderation.incidents import DmState, Status
from bot.storage import tables
from tests.bot.server import HARMLESS, INSULT

DAY = 86400


async def rows_in(server):
    async with server.client.storage.read() as db:
        counts = {
            table.name: (await db.execute(select(func.count()).select_from(table))).scalar()
            for table in tables.metadata.sorted_tables
        }
    return {name for name, count in counts.items() if count}


def post_unseen(server, member, text):
    server.env.backend.create_message(server.general.id, member.id, text, broadcast=False)


async def test_a_server_is_greeted_once(fresh_server):
    await fresh_server.restart()

    assert [message.content for message in fresh_server.general.history()] == [GREETING]
    assert "/setup" in GREETING


async def test_messages_missed_while_away_are_read_within_bounds(server):
    trusted = server.guild.create_role("Trusted")
    await server.configure(exempt_roles={trusted.id})
    post_unseen(server, server.alice, f"{INSULT}, an hour ago")
    await server.env.advance_time(2400)
    post_unseen(server, server.alice, f"{INSULT}, a while ago")
    await server.env.advance_time(1200)
    post_unseen(server, server.bob, INSULT)
    post_unseen(server, server.member("carol", trusted), INSULT)
    await server.restart()

    assert [(one.text, one.dm_state) for one in await server.incidents()] == [
        (f"{INSULT}, a while ago", DmState.STALE),
        (INSULT, DmState.SENT),
    ]


async def test_what_was_said_during_a_pause_is_not_caught_up(server):
    await server.configure(mode="paused")
    await server.say(INSULT)
    await server.configure(mode="warn")
    await server.env.advance_time(150)
    await server.restart()

    assert await server.incidents() == []


async def test_text_expires_everywhere_and_the_totals_stay(server):
    await server.configure(retention_days=2)
    await server.alice.send(server.general, INSULT, reply_to=await server.say(HARMLESS, server.bob))
    await server.env.advance_time(DAY)
    assert (await server.incident()).text == INSULT
    await server.env.advance_time(2 * DAY)

    incident = await server.incident()
    assert (incident.text, incident.words, incident.reply) == (None, (), None)
    assert incident.status is Status.EXPIRED
    assert server.cards() == []
    assert not await rows_in(server) & {"incident_words", "word_totals", "dm_log"}
    assert (await server.totals())["insult"] == 1


@pytest.mark.parametrize("config", [{"privacy": {"removed_server_days": 2}}])
async def test_a_servers_data_goes_after_removal_but_never_in_an_outage(server):
    await server.say(INSULT)
    server.env.backend.emit("GUILD_DELETE", {"id": str(server.guild.id), "unavailable": True})
    await server.env.advance_time(4 * DAY)
    assert len(await server.incidents()) == 1

    server.env.backend.remove_guild(server.guild.id)
    await server.env.advance_time(DAY)
    assert len(await server.incidents()) == 1
    await server.env.advance_time(2 * DAY)
    assert await rows_in(server) == {"bot_state", "dm_recipients"}
    assert server.settings.review_channel_id is None


async def test_a_text_that_breaks_the_detector_costs_only_itself(server, monkeypatch, caplog):
    analyze = server.client.detector.analyze

    def fragile(texts, rules):
        if "poison" in texts:
            raise RuntimeError(texts)
        return analyze(texts, rules)

    monkeypatch.setattr(server.client.detector, "analyze", fragile)
    await server.flood([(server.bob, HARMLESS), (server.bob, "poison"), (server.alice, INSULT)])

    health = server.client.health()
    assert (health.scored, health.skipped, health.detector_errors) == (2, 1, 1)
    assert len(server.dms()) == 1
    assert "RuntimeError" in caplog.text
    assert "poison" not in caplog.text
    caplog.clear()


@pytest.mark.parametrize("config", [{"detector": {"queue_size": 10}}])
async def test_a_flood_is_skipped_and_counted_and_spares_other_servers(server):
    other = server.another()
    await server.env.settle()
    for number in range(100):
        server.env.backend.create_message(server.general.id, server.bob.id, f"hello {number}")
    await other.say(INSULT)
    await server.client.intake.progress.save()

    assert len(await other.incidents()) == 1
    totals = await server.totals()
    assert (totals["read"], totals["skipped"]) == (9, 91)
