"""The file that a person gets about themselves."""

import asyncio
import gzip
import json
from typing import Any

from bot.reports.export import moment, record
from bot.storage import Storage, dms, member_data, search
from bot.storage.member_data import Person

# Left out: other people's names and words, and the scores, which would teach evasion.
_THEIRS = (
    *("number", "created_at", "server_id", "channel_id", "member_name", "link", "text", "words"),
    *("slur", "category", "action", "origin", "observed", "status", "message", "dm"),
    *("decided_at", "timeout_until"),
)


async def personal_data(storage: Storage, person: Person) -> dict[str, Any]:
    """All that is held about a person and is theirs to see."""
    incidents: list[dict[str, Any]] = []
    while True:
        before = incidents[-1]["number"] if incidents else 0
        async with storage.read() as db:
            if not (batch := await member_data.own_incidents(db, person, search.BATCH, before)):
                traces = await member_data.traces(db, person)
                stopped = await dms.is_opted_out(db, person.id)
                break
        records = (record(incident, ()) for incident in batch)
        incidents += [{name: values[name] for name in _THEIRS} for values in records]
    return {
        "member_id": str(person.id),
        "dms_stopped": stopped,
        "incidents": incidents,
        "other": [
            {
                "what": one.kind,
                "server_id": str(one.guild_id),
                "at": moment(one.at),
                "text": one.text,
            }
            for one in traces
        ],
    }


async def personal_file(storage: Storage, person: Person, most_bytes: int) -> tuple[str, bytes]:
    """The data's file name and bytes, compressed if it is larger than `most_bytes`."""
    values = await personal_data(storage, person)
    data = (await asyncio.to_thread(json.dumps, values, ensure_ascii=False, indent=2)).encode()
    if len(data) <= most_bytes:
        return "my-data.json", data
    return "my-data.json.gz", await asyncio.to_thread(gzip.compress, data)
