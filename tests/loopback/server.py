"""The loopback Discord, and what members and moderators do in it."""

import json
import secrets
import time
from collections import Counter
from dataclasses import dataclass, field

from aiohttp import web
from discord import Permissions

from tests.loopback import world
from tests.loopback.gateway import Gateway
from tests.loopback.limits import MAX_FILE_BYTES
from tests.loopback.rest import Rest
from tests.loopback.routes import ROUTES
from tests.loopback.waiting import until


@dataclass
class Sent:
    """A message that the bot created, with the `time.monotonic` of its arrival."""

    channel: world.Channel
    message: dict
    at: float = field(default_factory=time.monotonic)

    @property
    def text(self):
        """Everything that a reader would see, links included."""
        return json.dumps([self.message[k] for k in ("content", "embeds", "components")])

    def button(self, label):
        items = (item for row in self.message["components"] for item in row["components"])
        return next(item["custom_id"] for item in items if item.get("label") == label)


@dataclass
class Interaction:
    """A command, click or form, and the bot's answers to it."""

    channel: world.Channel
    user: int
    created: float = field(default_factory=time.monotonic)
    acknowledged: float | None = None
    replies: list = field(default_factory=list)
    modal: dict | None = None

    @property
    def answer(self):
        return Sent(self.channel, self.replies[-1])

    async def reply(self):
        """Wait for an answer, and return all of it as text."""
        await until(lambda: self.replies)
        return self.answer.text


class Discord:
    """`async with Discord() as discord:` serves on a free port of 127.0.0.1."""

    def __init__(self, *, guilds=1, shards=1, speed=1):
        self.token = f"loopback.{secrets.token_hex(8)}.token"
        self.message_content = True
        self.shards = shards
        self.nonce_seconds = 180
        self.interaction_seconds = 3
        self.guilds = [world.Guild(number) for number in range(guilds)]
        self.guild = self.guilds[0]
        self.channels = {c.id: c for guild in self.guilds for c in guild.channels}
        self.closed_dms = set()
        self.commands = []
        self.interactions = {}
        self.sent = []
        self.repeats = Counter()
        """How many sends of a `dm` or a `post` a nonce has stopped."""
        self.gateway = Gateway(self)
        self.rest = Rest(self, speed)
        self._dm_channels = {}
        self._nonces = {}

    async def __aenter__(self):
        app = web.Application(client_max_size=25 * 2**20)
        app.router.add_get("/", self.gateway.serve)
        for method, path, route in ROUTES:
            app.router.add_route(method, path, self.rest.handler(route))
        app.router.add_route("*", "/{anything:.*}", self.rest.unknown_route)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        port = self._runner.addresses[0][1]
        self.url, self.gateway_url = f"http://127.0.0.1:{port}", f"ws://127.0.0.1:{port}/"
        return self

    async def __aexit__(self, *error):
        self.gateway.drop()
        await self._runner.cleanup()

    def dms(self, recipient=None):
        """Return the DMs that reached anybody, or one member."""
        direct = (sent for sent in self.sent if sent.channel.recipient)
        return [sent for sent in direct if recipient in (None, sent.channel.recipient)]

    def posts(self, channel):
        """Return what the bot posted in a channel."""
        return [sent for sent in self.sent if sent.channel is channel]

    def dm_channel(self, recipient):
        if recipient not in self._dm_channels:
            channel = world.Channel(None, recipient)
            self._dm_channels[recipient] = self.channels[channel.id] = channel
        return self._dm_channels[recipient]

    def send_as_bot(self, channel, fields, *, enforce_nonce):
        """Create a message, unless its nonce was used in the last few minutes."""
        earlier = self._nonces.get(fields.get("nonce")) if enforce_nonce else None
        if earlier and time.monotonic() - earlier.at < self.nonce_seconds:
            self.repeats["post" if channel.guild else "dm"] += 1
            return earlier.message
        sent = Sent(channel, channel.add_message(world.BOT, **fields))
        self.sent.append(sent)
        if "nonce" in fields:
            self._nonces[fields["nonce"]] = sent
        if channel.guild:
            self._dispatch(channel, "MESSAGE_CREATE", sent.message)
        return sent.message

    def say(self, text, author=world.MEMBER, channel=None):
        """Post as a member, and return the message."""
        channel = channel or self.guild.general
        message = channel.add_message(author, content=text)
        self._dispatch(channel, "MESSAGE_CREATE", message)
        return message

    def edit(self, message, text):
        message.update(content=text, edited_timestamp=world.now())
        self._dispatch(self.channels[int(message["channel_id"])], "MESSAGE_UPDATE", message)

    def delete(self, message):
        channel = self.channels[int(message["channel_id"])]
        del channel.messages[int(message["id"])]
        event = {key: message.get(key) for key in ("id", "channel_id", "guild_id")}
        self._dispatch(channel, "MESSAGE_DELETE", event)

    def delete_channel(self, channel):
        channel.guild.channels.remove(channel)
        del self.channels[channel.id]
        self.gateway.dispatch(channel.guild, "CHANNEL_DELETE", channel.payload())

    def deny(self, channel, **permissions):
        """Take these permissions from the bot in a channel, and give back any others."""
        channel.denied = Permissions(**permissions).value
        self.gateway.dispatch(channel.guild, "CHANNEL_UPDATE", channel.payload())

    def command(self, name, *, guild=None, user=world.MODERATOR, **options):
        """Use a slash command, such as `incidents list`. Options are text, numbers or channels."""
        given, resolved = [], {}
        for option, value in options.items():
            if isinstance(value, world.Channel):
                resolved[str(value.id)] = value.payload() | {"permissions": "0"}
                given.append({"name": option, "type": 7, "value": str(value.id)})
            else:
                kind = {str: 3, int: 4, bool: 5}[type(value)]
                given.append({"name": option, "type": kind, "value": value})
        root, _, leaf = name.partition(" ")
        data = {
            "id": next(command["id"] for command in self.commands if command["name"] == root),
            "type": 1,
            "name": root,
            "options": [{"name": leaf, "type": 1, "options": given}] if leaf else given,
            "resolved": {"channels": resolved},
        }
        return self._interact((guild or self.guild).general, user, type=2, data=data)

    def click(self, sent, label, user=None):
        """Press a button on a DM as its recipient, or on a card as a moderator."""
        user = user or sent.channel.recipient or world.MODERATOR
        data = {"component_type": 2, "custom_id": sent.button(label)}
        return self._interact(sent.channel, user, type=3, data=data, message=sent.message)

    def submit(self, interaction, text):
        """Fill in every field of the form that answered `interaction`."""
        rows = interaction.modal["components"]
        inputs = [row.get("component") or row["components"][0] for row in rows]
        filled = [{"type": 4, "custom_id": item["custom_id"], "value": text} for item in inputs]
        data = {
            "custom_id": interaction.modal["custom_id"],
            "components": [{"type": 1, "components": [item]} for item in filled],
        }
        return self._interact(interaction.channel, interaction.user, type=5, data=data)

    def _dispatch(self, channel, event, data):
        if not channel.denied or channel.allows(view_channel=True):
            self.gateway.dispatch(channel.guild, event, data)

    def _interact(self, channel, user, **fields):
        token = secrets.token_hex(8)
        event = fields | {
            "id": str(world.snowflake()),
            "application_id": str(world.BOT),
            "token": token,
            "version": 1,
            "channel_id": str(channel.id),
            "channel": channel.payload(),
            "attachment_size_limit": MAX_FILE_BYTES,
            "app_permissions": str(world.BOT_PERMISSIONS & ~channel.denied),
        }
        if guild := channel.guild:
            bits = Permissions.all().value if user == world.MODERATOR else world.MEMBER_PERMISSIONS
            member = guild.whole_member(user) | {"permissions": str(bits)}
            event |= {"guild_id": str(guild.id), "member": member}
        else:
            event["user"] = world.user(user)
        self.interactions[token] = Interaction(channel, user)
        self.gateway.dispatch(guild, "INTERACTION_CREATE", event)
        return self.interactions[token]
