"""The review card of an incident, and of a burst."""

import re
from collections.abc import Sequence

import discord
from discord.utils import format_dt

from bot.gateway.quoting import escape, length, quote
from bot.moderation.incidents import (
    ERASED_ID,
    WAITING,
    DmState,
    Event,
    EventKind,
    Fate,
    Incident,
    Status,
)
from bot.moderation.posts import Origin
from bot.moderation.settings import GuildSettings
from bot.moderation.verdicts import upholding_warns
from bot.storage.bursts import Burst
from bot.storage.incidents import EARLIER_CAP, Record
from detector import Category, Word

_FIELD_LENGTH = 1024
_SHOWN_WORDS = 6
_SHOWN_MENTIONS = 5
_MENTION = re.compile(r"<@!?([0-9]{15,20})>")
TITLES = {
    Category.HATE: "Possible hate",
    Category.INSULT: "Possible insult",
    Category.SWEARING: "Swearing",
    Category.BLOCKED: "Blocked word",
    None: "Reported message",
}
_ORIGINS = {
    Origin.FORWARD: "Forwarded, so these may be someone else's words",
    Origin.POLL: "In a poll",
    Origin.ATTACHMENT: "In an attachment's description",
    Origin.EMBED: "In an embed",
    Origin.TITLE: "A thread's title, which someone else may have changed",
}
_FATES = {
    Fate.EDITED: "Since edited clean",
    Fate.DELETED: "Since deleted",
    Fate.REMOVED: "Removed",
    Fate.MASKED: "Replaced by a masked copy",
}
_STATUSES = {Status.CORRECTED: "Self-corrected", Status.OVERTURNED: "Overturned on appeal"}


def incident_embed(
    incident: Incident, history: Sequence[Event], record: Record, settings: GuildSettings
) -> discord.Embed:
    """All that a moderator needs to decide, on one phone screen."""
    appeal = "Appeal: " if incident.status is Status.APPEALED else ""
    text = quote(incident.text or "", incident.words, 1500)
    missing = "The text has expired." if incident.text is None else "No text."
    embed = discord.Embed(
        title=f"#{incident.id} · {appeal}{TITLES[incident.category]}",
        description=f"> {text}" if text else missing,
        colour=_colour(incident),
        timestamp=incident.created_at,
    )
    fields = {
        "In reply to": incident.reply
        and f"<@{incident.reply.member_id}>: {escape(incident.reply.text, 400)}",
        "Mentions": _mentions(incident.text or ""),
        "Words": ", ".join(_word(word, settings) for word in incident.words[:_SHOWN_WORDS]),
        "Confidence": incident.category and f"{incident.confidence:.0%}",
        "Member": _member(incident, record),
        "Where": _where(incident),
        "Warning": _warning(incident, settings),
        "Status": _status(incident),
        "History": _history(history),
    }
    for name, value in fields.items():
        if value:
            embed.add_field(name=name, value=value, inline=name not in ("In reply to", "History"))
    return embed


def burst_embed(burst: Burst) -> discord.Embed:
    """A burst in figures."""
    if not burst.statuses:
        return discord.Embed(title="Burst", description="Its incidents have been erased.")
    total, waiting = burst.statuses.total(), burst.statuses[Status.OPEN]
    embed = discord.Embed(
        title=f"Burst: {total:,} incidents from {burst.members:,} "
        + ("member" if burst.members == 1 else "members"),
        description=f"Incidents #{burst.first_incident_id} to #{burst.last_incident_id}, "
        f"{format_dt(burst.started_at, 'T')} to {format_dt(burst.last_at, 'T')}. "
        "Read them in /queue. The buttons act on those counted here.",
        colour=discord.Colour.red() if waiting else discord.Colour.light_grey(),
    )
    counted = {
        "Kinds": [(name.capitalize(), count) for name, count in burst.categories.most_common()],
        "Where": [(f"<#{channel}>", count) for channel, count in burst.channels.most_common(5)],
        "Status": [(status_name(Status(name)), n) for name, n in burst.statuses.most_common()],
    }
    for name, counts in counted.items():
        lines = "\n".join(f"{label}: {count:,}" for label, count in counts)
        embed.add_field(name=name, value=lines)
    return embed


def describe(event: Event, note_length: int) -> str:
    """One line of an incident's history."""
    line = f"{format_dt(event.at, 'R')} {event.kind.replace('_', ' ').capitalize()}"
    if event.actor_id is not None:
        line += f" by {who(event.actor_id)}"
    return f"{line}: {escape(event.note, note_length)}" if event.note else line


def _colour(incident: Incident) -> discord.Colour:
    if incident.status is Status.APPEALED:
        return discord.Colour.blurple()
    if incident.status not in WAITING:
        return discord.Colour.light_grey()
    serious = incident.category is Category.HATE or incident.slur
    return discord.Colour.red() if serious else discord.Colour.gold()


def _word(word: Word, settings: GuildSettings) -> str:
    marks = {
        "slur": word.slur,
        "blocked": word.blocked,
        "review only": word.key in settings.demoted,
    }
    return escape(word.text, 80) + "".join(f" ({mark})" for mark in marks if marks[mark])


def _mentions(text: str) -> str:
    """The quotation shows a mention as a number, and moderators need to know who was meant."""
    members = list(dict.fromkeys(_MENTION.findall(text)))
    return " ".join(f"<@{member_id}>" for member_id in members[:_SHOWN_MENTIONS])


def _member(incident: Incident, record: Record) -> str:
    name = escape(incident.member_name or "", 170)
    if incident.webhook:
        return f"Webhook: {name}" if name else "A webhook"
    earlier = f"{record.earlier}{'+' if record.earlier == EARLIER_CAP else ''}"
    past = f"{earlier} earlier, {record.upheld} upheld" if record.earlier else "First incident"
    strikes = f"\nActive strikes: {record.strikes}" if record.strikes else ""
    # A phone shows a mention as a bare number until it has loaded that member.
    known_as = f" ({name})" if name else ""
    return f"<@{incident.member_id}>{known_as}\n{past}{strikes}"


def _where(incident: Incident) -> str:
    lines = (
        f"<#{incident.channel_id}> · [Jump]({incident.link})",
        _ORIGINS.get(incident.origin),
        _FATES.get(incident.fate),
    )
    return "\n".join(line for line in lines if line)


def _warning(incident: Incident, settings: GuildSettings) -> str:
    if incident.observed:
        return "Not sent: observe only"
    held_back = incident.status in WAITING and incident.dm_state is DmState.NONE
    if held_back and upholding_warns(incident, settings):
        return "Not sent; upholding sends it"
    return incident.dm_state.description


def who(actor_id: int | None) -> str:
    """Who did something."""
    if actor_id is None:
        return "the bot"
    return "someone who erased their data" if actor_id == ERASED_ID else f"<@{actor_id}>"


def status_name(status: Status) -> str:
    """A status in a moderator's words."""
    return _STATUSES.get(status, status.capitalize())


def _status(incident: Incident) -> str:
    status = status_name(incident.status)
    if incident.decided_by is not None:
        status += f" by {who(incident.decided_by)}"
    if incident.timeout_until:
        status += f"\nTimed out until {format_dt(incident.timeout_until)}"
    return status


def _history(history: Sequence[Event]) -> str:
    """The newest lines that fit. An appeal's reason is kept whatever came after it."""
    shown: dict[int, str] = {}
    room = _FIELD_LENGTH
    newest_first = sorted(
        enumerate(history), key=lambda pair: (pair[1].kind is not EventKind.APPEALED, -pair[0])
    )
    for position, event in newest_first[:6]:
        line = describe(event, 600 if event.kind is EventKind.APPEALED else 300)
        if length(line) < room:
            shown[position] = line
            room -= length(line) + 1
    return "\n".join(shown[position] for position in sorted(shown))
