"""Every place where members can write."""

import discord
from simcord.backend.models import Poll, PollAnswer

from bot.moderation.incidents import DmState
from bot.moderation.posts import Origin
from bot.moderation.settings import Override
from detector import Action
from tests.bot.server import HARMLESS, INSULT, labels, shown


async def test_a_forward_is_reviewed_and_never_warned_about(server):
    hidden = server.guild.create_text_channel("hidden")
    await server.configure(exempt_channels={hidden.id}, removal="delete")
    await server.alice.forward(await server.bob.send(hidden, INSULT), server.general)

    incident = await server.incident()
    assert (incident.origin, incident.action) == (Origin.FORWARD, Action.REVIEW)
    assert "Forwarded" in shown(server.cards()[0])
    assert server.dms() == []
    assert len(server.chat()) == 1


async def test_webhooks_are_logged_with_no_dm_and_bots_are_ignored(server):
    webhook = server.guild.create_webhook(server.general)
    await webhook.send(INSULT, username="Proxy")
    await webhook.send(embed=discord.Embed(description=INSULT))
    await server.say(INSULT, server.guild.add_member(server.env.create_user("robot", bot=True)))

    found = [(one.origin, one.dm_state) for one in await server.incidents()]
    assert found == [(Origin.MESSAGE, DmState.NONE), (Origin.EMBED, DmState.NONE)]
    assert "Webhook: Proxy" in shown(server.cards()[0])
    assert "Time out" not in labels(server.cards()[0])


async def test_polls_descriptions_and_voice_chat_are_read_but_not_a_links_preview(server):
    backend, general, alice = server.env.backend, server.general.id, server.alice.id
    poll = Poll("Pick one", [PollAnswer(1, "tea"), PollAnswer(2, INSULT)], "2026-02-01T00:00:00Z")
    backend.create_message(general, alice, poll=poll)
    picture = backend.cdn.store_attachment(1, general, "cat.png", b"", INSULT)
    backend.create_message(general, alice, HARMLESS, attachments=[picture])
    backend.create_message(general, alice, HARMLESS, embeds=[{"description": INSULT}])
    await server.alice.send(server.guild.create_voice_channel("lounge"), INSULT)

    found = [(one.origin, one.text) for one in await server.incidents()]
    assert found == [(Origin.POLL, INSULT), (Origin.ATTACHMENT, INSULT), (Origin.MESSAGE, INSULT)]


async def test_a_forum_title_and_the_opening_post_are_separate_incidents(server):
    backend, forum = server.env.backend, server.guild.create_forum_channel("ideas")
    thread = backend.create_thread(forum.id, INSULT, server.alice.id)
    await server.env.settle()
    await server.flood([(server.bob, INSULT)], thread)

    assert [one.origin for one in await server.incidents()] == [Origin.TITLE, Origin.MESSAGE]
    assert "thread title" in shown(server.dms()[0])
    assert "Delete my message" not in labels(server.dms()[0])

    backend.edit_channel(thread.id, {"name": HARMLESS})
    await server.env.settle()
    assert "Thank you" in shown(server.dms()[0])


async def test_a_rename_accuses_nobody_and_threads_inherit_overrides(server):
    await server.configure(overrides={server.general.id: Override(insult="none")})
    backend, other = server.env.backend, server.guild.create_text_channel("other")
    lenient = backend.create_thread(server.general.id, HARMLESS, server.alice.id)
    renamed = backend.create_thread(other.id, HARMLESS, server.alice.id)
    await server.flood([(server.bob, INSULT)], lenient)
    backend.edit_channel(renamed.id, {"name": INSULT})
    await server.env.settle()

    incident = await server.incident()
    assert (incident.channel_id, incident.action) == (renamed.id, Action.REVIEW)


async def test_starting_a_thread_from_an_insult_is_not_the_starters_offence(server):
    message = await server.say(INSULT)
    server.env.backend.create_thread(
        server.general.id, INSULT, server.bob.id, message_id=message.id
    )
    await server.env.settle()

    assert (await server.incident()).member_id == server.alice.id


async def test_a_warning_about_a_message_does_not_cover_the_title_of_anothers_thread(server):
    message = await server.say(INSULT)
    server.env.backend.create_thread(
        server.general.id, "you are an idiot", server.bob.id, message_id=message.id
    )
    await server.env.settle()

    assert [one.message_id for one in await server.incidents()] == [message.id] * 2
    assert "thread title" in shown(server.dms(server.bob)[0])
