"""Servers, channels and messages, and their JSON as Discord sends it."""

import time
from collections import OrderedDict
from dataclasses import dataclass, field
from datetime import UTC, datetime

from discord import Permissions

BOT = 900_000_000_000_000_001
OWNER = 900_000_000_000_000_002
MODERATOR = 900_000_000_000_000_003
MEMBER = 900_000_000_000_000_004
HISTORY = 2_000
"""Messages kept per channel, so that a long benchmark stays bounded."""

BOT_PERMISSIONS = Permissions(
    view_channel=True,
    send_messages=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
    manage_messages=True,
    moderate_members=True,
    view_audit_log=True,
).value
MEMBER_PERMISSIONS = Permissions(view_channel=True, send_messages=True).value

_EPOCH_MS = 1_420_070_400_000
_last_id = 0


def snowflake():
    """Return a new ID that holds the present time."""
    global _last_id
    _last_id = max(_last_id + 1, (int(time.time() * 1000) - _EPOCH_MS) << 22)
    return _last_id


def now():
    return datetime.now(UTC).isoformat()


def user(user_id):
    return {
        "id": str(user_id),
        "username": f"user{user_id % 100_000}",
        "global_name": None,
        "discriminator": "0",
        "avatar": None,
        "public_flags": 0,
        "bot": user_id == BOT,
    }


@dataclass(eq=False)
class Channel:
    """A text channel, or with no guild a DM."""

    guild: "Guild | None"
    recipient: int | None = None
    private: bool = False
    denied: int = 0
    """Permissions that an overwrite takes from the bot."""
    id: int = field(default_factory=snowflake)
    messages: OrderedDict = field(default_factory=OrderedDict, repr=False)

    def allows(self, **permissions):
        return not self.denied & Permissions(**permissions).value

    def add_message(self, author, **fields):
        """Store and return a new message."""
        message_id = snowflake()
        message = self.message(message_id, author) | fields
        self.messages[message_id] = message
        if len(self.messages) > HISTORY:
            self.messages.popitem(last=False)
        return message

    def message(self, message_id, author):
        message = {
            "id": str(message_id),
            "type": 0,
            "channel_id": str(self.id),
            "author": user(author),
            "content": "",
            "timestamp": now(),
            "edited_timestamp": None,
            "flags": 0,
            "tts": False,
            "pinned": False,
            "mention_everyone": False,
            "mentions": [],
            "mention_roles": [],
            "attachments": [],
            "embeds": [],
            "components": [],
        }
        if self.guild:
            message |= {"guild_id": str(self.guild.id), "member": self.guild.member(author)}
        return message

    def payload(self):
        common = {
            "id": str(self.id),
            "last_message_id": str(next(reversed(self.messages))) if self.messages else None,
        }
        if not self.guild:
            return common | {"type": 1, "recipients": [user(self.recipient)]}
        view = Permissions(view_channel=True).value
        allowed, hidden = view & ~self.denied, view if self.private else 0
        return common | {
            "type": 0,
            "guild_id": str(self.guild.id),
            "name": "review" if self.private else "general",
            "position": 0,
            "permission_overwrites": [
                {"id": str(self.guild.id), "type": 0, "allow": "0", "deny": str(hidden)},
                {"id": str(BOT), "type": 1, "allow": str(allowed), "deny": str(self.denied)},
            ],
        }


class Guild:
    """A server with a public channel and a private one. The nth is on shard n modulo the count."""

    def __init__(self, number):
        self.id = (720_720 * 100_000 + number) << 22
        self.general = Channel(self)
        self.review = Channel(self, private=True)
        self.channels = [self.general, self.review]
        self.left = set()
        """Everybody else is a member."""

    def member(self, user_id):
        roles = {BOT: [str(self.id + 1)], MODERATOR: [str(self.id + 2)]}.get(user_id, [])
        joined = "2026-01-01T00:00:00+00:00"
        return {"roles": roles, "joined_at": joined, "flags": 0, "deaf": False, "mute": False}

    def whole_member(self, user_id):
        return self.member(user_id) | {"user": user(user_id)}

    def payload(self):
        roles = [
            ("@everyone", MEMBER_PERMISSIONS),
            ("Reconsider", BOT_PERMISSIONS),
            ("Moderators", Permissions.all().value),
        ]
        return {
            "id": str(self.id),
            "name": "Loopback",
            "owner_id": str(OWNER),
            "unavailable": False,
            "member_count": 100,
            "joined_at": self.member(BOT)["joined_at"],
            "members": [self.whole_member(BOT)],
            "channels": [channel.payload() for channel in self.channels],
            "roles": [
                {"id": str(self.id + n), "name": name, "permissions": str(bits), "position": n}
                for n, (name, bits) in enumerate(roles)
            ],
        }
