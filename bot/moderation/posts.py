"""What members wrote, free of Discord's types."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple


class Origin(StrEnum):
    """Where in a post a text stood."""

    MESSAGE = "message"
    FORWARD = "forward"
    POLL = "poll"
    ATTACHMENT = "attachment"
    EMBED = "embed"
    TITLE = "title"


class Passage(NamedTuple):
    """One text of a post. Each is scored alone."""

    origin: Origin
    text: str


class Reply(NamedTuple):
    """The message that a post answered."""

    member_id: int
    text: str


@dataclass(frozen=True, slots=True)
class Post:
    """One version of a message or of a thread's title."""

    guild_id: int
    channels: tuple[int, ...]
    """The thread, its channel and its category, as far as they exist, innermost first."""
    message_id: int
    member_id: int
    member_name: str
    passages: tuple[Passage, ...]
    written_at: datetime
    """When this version was posted or edited."""
    edited: bool = False
    webhook: bool = False
    role_ids: tuple[int, ...] = ()
    """The author's roles, lowest first."""
    reply: Reply | None = None

    @property
    def is_title(self) -> bool:
        """Whether this is a thread's title, which shares its ID with the opening message."""
        return bool(self.passages) and self.passages[0].origin is Origin.TITLE


@dataclass(frozen=True, slots=True)
class Deletion:
    """A message is gone."""

    guild_id: int
    message_id: int
    purged: bool = False
    """It went in a bulk deletion, which only moderators can do."""
