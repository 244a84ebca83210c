"""The fault tests mean something only if the server treats discord.py as Discord does."""

import asyncio
import sys

import discord as library
import pytest

from tests.loopback import Discord, Fault, Process, redirected, until
from tests.loopback.redirect import NotLoopbackError


@pytest.fixture
async def discord():
    async with Discord(speed=20) as server:
        with redirected(server.url):
            yield server


@pytest.fixture
async def client(discord):
    intents = library.Intents(guilds=True, guild_messages=True, message_content=True)
    async with library.AutoShardedClient(intents=intents, guild_ready_timeout=0.01) as client:
        running = asyncio.create_task(client.start(discord.token))
        await until(lambda: client.get_channel(discord.guild.general.id))
        yield client
    await running


@pytest.fixture
def channel(client, discord):
    return client.get_channel(discord.guild.general.id)


@pytest.mark.parametrize(
    "message",
    [
        {"content": "x" * 2001},
        {"embed": library.Embed(description="x" * 4097)},
        {"embeds": [library.Embed(description="x" * 3001)] * 2},
        {"embed": library.Embed().add_field(name="x", value="x" * 1025)},
    ],
)
async def test_oversized_messages_are_refused(discord, channel, message):
    with pytest.raises(library.HTTPException) as refusal:
        await channel.send(**message)
    assert refusal.value.code == 50035
    assert discord.rest.malformed


async def test_a_channel_takes_five_messages_a_window(discord, channel):
    for number in range(6):
        await channel.send(str(number))
    assert discord.sent[5].at - discord.sent[0].at > 0.2


async def test_a_nonce_holds_only_for_a_while(discord, channel):
    discord.rest.faults["send"] = Fault(503, applied=True)
    with pytest.raises(library.DiscordServerError):
        await channel.send("once", nonce="a")
    await channel.send("once", nonce="a")
    assert len(discord.sent) == 1
    discord.nonce_seconds = 0
    await channel.send("once", nonce="a")
    assert len(discord.sent) == 2


async def test_resume_replays_what_was_missed(discord, client):
    discord.gateway.drop()
    discord.say("x" * 4000)
    await until(lambda: client.cached_messages)
    assert [len(message.content) for message in client.cached_messages] == [4000]
    assert (discord.gateway.identifies, discord.gateway.resumes) == (1, 1)


async def test_history_pages_both_ways(discord, channel):
    texts = [str(number) for number in range(120)]
    for text in texts:
        discord.say(text)
    assert [m.content async for m in channel.history(limit=None)] == texts[::-1]
    assert [m.content async for m in channel.history(limit=None, oldest_first=True)] == texts


async def test_no_other_address_is_dialled(client, monkeypatch):
    async with Discord() as other:
        monkeypatch.setattr(library.http.Route, "BASE", f"{other.url}/api/v10")
        with pytest.raises(NotLoopbackError):
            await client.application_info()
        assert not other.rest.requests


async def test_a_process_is_redirected_before_its_own_code_runs(discord, tmp_path):
    code = (
        "import discord as d; print(d.http.Route.BASE, d.gateway.DiscordWebSocket.DEFAULT_GATEWAY)"
    )
    with Process(discord, tmp_path, "-c", code, executable=sys.executable) as process:
        assert await process.exit_code() == 0
    assert process.output.split() == [f"{discord.url}/api/v10", discord.gateway_url.rstrip("/")]
