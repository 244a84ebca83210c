import discord

from bot.gateway.commands.preview import PREVIEWS_A_MINUTE
from tests.bot.server import HARMLESS, HATE, INSULT
from tests.bot.using import read, run


async def test_check_explains_and_follows_the_settings(server):
    text = await read(server.mod, "check", text=INSULT)
    assert all(part in text for part in ("Possible insult", "would be warned", "1.00", "Targeted"))
    assert "Nothing would happen" in await read(server.mod, "check", text=HARMLESS)
    await run(server.admin, "settings override", channel=server.general, insults="review")
    assert "no warning" in await read(server.mod, "check", text=INSULT, channel=server.general)
    assert "does not read" in await read(server.mod, "check", text=INSULT, channel=server.review)
    assert "Scores" in await read(server.mod, "check", text="`*_ " * 1000)
    assert await server.incidents() == []


async def test_preview_counts_history_and_leaves_no_trace(server):
    await server.configure(mode="paused")
    await server.flood([(server.alice, text) for text in (HATE, *[HARMLESS] * 110, INSULT)])
    text = await read(server.mod, "preview")
    assert "112 messages" in text
    assert "Normal (now): **2 warnings**" in text
    assert "High: **2 warnings**" in text
    assert text.count("idiot") == 1
    assert "Normal (now): **1 warning**" in await read(server.mod, "preview", messages=10)
    assert await server.incidents() == server.dms() == server.cards() == []


async def test_preview_lends_nobody_the_bots_sight_and_is_limited(server):
    no_history = {server.mod_role: discord.PermissionOverwrite(read_message_history=False)}
    closed = server.guild.create_text_channel("admins", overwrites=no_history)
    for _ in range(PREVIEWS_A_MINUTE):
        assert "You need View Channel" in await read(server.mod, "preview", channel=closed)
    assert "try again in a minute" in await read(server.mod, "preview")


async def test_a_voice_channels_chat_needs_connect(server):
    voice = server.guild.create_voice_channel("owners")
    channel = server.client.get_channel(voice.id)
    await channel.set_permissions(channel.guild.default_role, connect=False)
    assert "You need Connect" in await read(server.mod, "preview", channel=voice)
