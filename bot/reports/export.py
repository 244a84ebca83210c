"""Incidents as CSV for a spreadsheet or JSON for a script, written a batch at a time."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum
from typing import IO, Any, NamedTuple

from bot.moderation.incidents import Event, Incident
from bot.spreadsheet import safe_cell
from bot.storage import Storage, search

COLUMNS = (
    *("number", "created_at", "server_id", "channel_id", "member_id", "member_name", "link"),
    *("text", "words", "slur", "category", "hate", "offensive", "targeted", "action", "origin"),
    *("webhook", "observed", "reported", "status", "message", "dm", "decided_by", "decided_at"),
    *("timeout_until", "reply_to", "reply_text", "history"),
)
_IDS = ("server_id", "channel_id", "member_id", "decided_by", "reply_to")


class Format(StrEnum):
    """The kinds of file."""

    CSV = "csv"
    JSON = "json"


class Part(NamedTuple):
    """The bounds of one file of an export that comes in several."""

    beyond: int
    most_incidents: int
    most_bytes: int


class Written(NamedTuple):
    """How many incidents a file holds, and where the next part starts, if there is one."""

    incidents: int
    resume: int | None


async def write_export(
    storage: Storage, wanted: search.Filter, kind: Format, file: IO[bytes], part: Part | None = None
) -> Written:
    """Write the matches, newest first, as one whole file."""
    # Excel reads a CSV file as UTF-8 only after a byte-order mark.
    size = file.write(b"[" if kind is Format.JSON else _csv_line(COLUMNS).encode("utf-8-sig"))
    count, resume = 0, part.beyond if part else None
    batches_left = part.most_incidents // search.BATCH if part else -1
    while batches_left:
        # No read stays open between batches, to hold up an erasure.
        async with storage.read() as db:
            found = await search.search(db, wanted, search.BATCH, resume)
            histories = await search.histories(db, found.incidents)
        resume, batches_left = found.resume, batches_left - 1
        for incident in found.incidents:
            if part and size >= part.most_bytes:
                resume, batches_left = incident.id + 1, 0
                break
            size += file.write(_encode(record(incident, histories[incident.id]), kind, count))
            count += 1
        if resume is None:
            break
    if kind is Format.JSON:
        file.write(b"\n]\n")
    return Written(count, resume)


def record(incident: Incident, history: Sequence[Event]) -> dict[str, Any]:
    """An incident in JSON's types. Discord's IDs are strings, as too long for a double."""
    reply = incident.reply
    return {
        "number": incident.id,
        "created_at": moment(incident.created_at),
        "server_id": _id(incident.guild_id),
        "channel_id": _id(incident.channel_id),
        "member_id": _id(incident.member_id),
        "member_name": incident.member_name,
        "link": incident.link,
        "text": incident.text,
        "words": [word.text for word in incident.words],
        "slur": incident.slur,
        "category": incident.category or search.REPORT,
        **{name: round(score, 4) for name, score in incident.scores._asdict().items()},
        "action": incident.action,
        "origin": incident.origin,
        "webhook": incident.webhook,
        "observed": incident.observed,
        "reported": incident.reported,
        "status": incident.status,
        "message": incident.fate,
        "dm": incident.dm_state,
        "decided_by": _id(incident.decided_by),
        "decided_at": moment(incident.decided_at),
        "timeout_until": moment(incident.timeout_until),
        "reply_to": _id(reply.member_id) if reply else None,
        "reply_text": reply.text if reply else None,
        "history": [
            {"at": moment(e.at), "event": e.kind, "by": _id(e.actor_id), "note": e.note}
            for e in history
        ],
    }


def moment(when: datetime | None) -> str | None:
    """A time in ISO 8601, to the second."""
    return when.isoformat(timespec="seconds") if when else None


def event_line(event: dict[str, Any]) -> str:
    """One of a record's events, on a line."""
    line = f"{event['at']} {event['event']}" + (f" by {event['by']}" if event["by"] else "")
    return f"{line}: {event['note']}" if event["note"] else line


def _id(snowflake: int | None) -> str | None:
    return str(snowflake) if snowflake else None


def _encode(values: dict[str, Any], kind: Format, position: int) -> bytes:
    if kind is Format.JSON:
        return f"{',' if position else ''}\n{json.dumps(values, ensure_ascii=False)}".encode()
    values["words"] = ", ".join(values["words"])
    values["history"] = "\n".join(map(event_line, values["history"]))
    # A spreadsheet would round a bare ID to 15 digits, which is somebody else's.
    values |= {name: f"'{values[name]}" for name in _IDS if values[name]}
    cells = (values[name] for name in COLUMNS)
    return _csv_line(safe_cell(cell) if isinstance(cell, str) else cell for cell in cells).encode()


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    # Unquoted, a semicolon would start a new cell in some spreadsheets, perhaps with a formula.
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue()
