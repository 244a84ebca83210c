"""A search's filter in words, and packed to fit in a button."""

import base64
import struct
from datetime import date

from bot.gateway.quoting import escape
from bot.gateway.review.embeds import status_name
from bot.moderation.incidents import Status
from bot.storage.search import CATEGORIES, Filter

# Member, channel, category, status, since and until; the word's hash follows, if there is one.
_LAYOUT = struct.Struct(">QQBBII")
_CATEGORIES = (None, *CATEGORIES)
_STATUSES = (None, *Status)


def pack(wanted: Filter) -> str:
    """At most 56 of a button's 100 characters. The server is left out on purpose."""
    fixed = _LAYOUT.pack(
        wanted.member_id or 0,
        wanted.channel_id or 0,
        _CATEGORIES.index(wanted.category),
        _STATUSES.index(wanted.status),
        *(day.toordinal() if day else 0 for day in (wanted.since, wanted.until)),
    )
    return base64.b64encode(fixed + (wanted.word_hash or b"")).decode()


def unpack(guild_id: int, packed: str) -> Filter:
    """The filter that `pack` was given, confined to a server."""
    raw = base64.b64decode(packed)
    member_id, channel_id, category, status, since, until = _LAYOUT.unpack_from(raw)
    return Filter(
        guild_id,
        member_id or None,
        channel_id or None,
        _CATEGORIES[category],
        _STATUSES[status],
        raw[_LAYOUT.size :] or None,
        date.fromordinal(since) if since else None,
        date.fromordinal(until) if until else None,
    )


def in_words(wanted: Filter, word: str | None) -> str | None:
    """A line that reminds the moderator what they asked for."""
    parts = (
        wanted.member_id and f"by <@{wanted.member_id}>",
        wanted.channel_id and f"in <#{wanted.channel_id}>",
        wanted.category,
        wanted.status and status_name(wanted.status).lower(),
        word and f"naming **{escape(word, 200)}**",
        wanted.since and f"from {wanted.since}",
        wanted.until and f"up to {wanted.until}",
    )
    return f"Only: {', '.join(part for part in parts if part)}" if any(parts) else None
