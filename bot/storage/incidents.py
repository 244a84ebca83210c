"""Incidents and their histories, to and from rows."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, func, select

from bot.moderation.incidents import (
    DmState,
    Event,
    EventKind,
    Fate,
    Incident,
    Status,
    severity,
)
from bot.moderation.policy import Finding
from bot.moderation.posts import Origin, Post, Reply
from bot.storage.crypto import Cipher
from bot.storage.session import Session
from bot.storage.tables import events, incident_words, incidents
from detector import Action, Category, Scores, Word

EARLIER_CAP = 100
_LATEST = 25
_WORD_FIELDS = tuple(field.name for field in fields(Word))
_COPIED = tuple(field.name for field in fields(Incident) if field.name in incidents.c)


@dataclass(frozen=True, slots=True)
class Record:
    """A member's past in one server."""

    earlier: int
    """Earlier incidents, counted up to `EARLIER_CAP`."""
    upheld: int
    strikes: int


def from_row(cipher: Cipher, row: "Row[*tuple[Any, ...]]") -> Incident:
    """Decrypt a whole row of `incidents`."""
    columns = row._mapping
    content = json.loads(cipher.decrypt(row.content)) if row.content else {}
    values: dict[str, Any] = {name: columns[name] for name in _COPIED} | {
        "origin": Origin(row.origin),
        "category": row.category and Category(row.category),
        "action": Action(row.action),
        "status": Status(row.status),
        "fate": Fate(row.fate),
        "dm_state": DmState(row.dm_state),
    }
    return Incident(
        **values,
        scores=Scores(row.hate, row.offensive, row.targeted),
        text=content.get("text"),
        member_name=content.get("name"),
        words=tuple(Word(**word) for word in content.get("words", ())),
        reply=row.reply_text and Reply(row.reply_member_id, cipher.decrypt(row.reply_text)),
    )


def event_from_row(cipher: Cipher, row: "Row[*tuple[Any, ...]]") -> Event:
    """Decrypt a whole row of `events`."""
    note = row.note and cipher.decrypt(row.note)
    return Event(row.incident_id, EventKind(row.kind), row.at, row.actor_id, note)


def to_row(cipher: Cipher, finding: Finding, now: datetime) -> dict[str, Any]:
    """The encrypted row of a new, open incident."""
    post, analysis = finding.post, finding.analysis
    slur = any(word.slur for word in analysis.words)
    words = [{name: getattr(word, name) for name in _WORD_FIELDS} for word in analysis.words]
    content = {"text": analysis.text, "name": post.member_name, "words": words}
    return {
        "guild_id": post.guild_id,
        "channel_id": post.channels[0],
        "parent_id": post.channels[1] if len(post.channels) > 1 else None,
        "message_id": post.message_id,
        "member_id": post.member_id,
        "top_role_id": post.role_ids[-1] if post.role_ids else None,
        "created_at": now,
        "origin": finding.origin,
        "webhook": post.webhook,
        "observed": False,
        "reported": False,
        "category": analysis.category,
        "action": finding.action,
        **analysis.scores._asdict(),
        "slur": slur,
        "severity": severity(analysis.category, analysis.scores, slur),
        "status": Status.OPEN,
        "fate": Fate.POSTED,
        "dm_state": DmState.NONE,
        "content": cipher.encrypt(json.dumps(content, ensure_ascii=False)),
        "reply_member_id": post.reply and post.reply.member_id,
        "reply_text": post.reply and cipher.encrypt(post.reply.text),
        "version_hash": version_hash(cipher, post),
        "version_at": post.written_at,
        "burst_id": None,
    }


def version_hash(cipher: Cipher, post: Post) -> bytes:
    """Equal for two versions of a message that say the same."""
    return cipher.digest(post.guild_id, "\0".join(passage.text for passage in post.passages))


async def add(db: Session, rows: Sequence[dict[str, Any]]) -> list[Incident]:
    """Insert rows made by `to_row` and index their words, whole phrases and their parts alike."""
    inserted = await db.execute(incidents.insert().returning(incidents), rows)
    saved = sorted((from_row(db.cipher, row) for row in inserted), key=lambda one: one.id)
    await db.insert(
        incident_words,
        [
            {
                "incident_id": incident.id,
                "guild_id": incident.guild_id,
                "word_hash": db.cipher.digest(incident.guild_id, key),
            }
            for incident in saved
            for key in {part for word in incident.words for part in (word.key, *word.key.split())}
        ],
    )
    return saved


async def find(
    db: Session, *conditions: ColumnElement[bool], limit: int | None = None, lock: bool = False
) -> list[Incident]:
    """The incidents that meet every condition, oldest first; `lock` holds off other processes."""
    query = select(incidents).where(*conditions).order_by(incidents.c.id).limit(limit)
    rows = await db.execute(query.with_for_update() if lock else query)
    return [from_row(db.cipher, row) for row in rows]


async def get(
    db: Session, guild_id: int, incident_id: int, *, lock: bool = False
) -> Incident | None:
    """One incident, and only if it is this server's."""
    ours = incidents.c.guild_id == guild_id
    found = await find(db, incidents.c.id == incident_id, ours, lock=lock)
    return found[0] if found else None


async def of_messages(db: Session, message_ids: Collection[int]) -> dict[int, list[Incident]]:
    """Lock and return each message's incidents, oldest first."""
    found: dict[int, list[Incident]] = {message_id: [] for message_id in message_ids}
    for incident in await find(db, incidents.c.message_id.in_(list(found)), lock=True):
        found[incident.message_id].append(incident)
    return found


def warnings_in(known: Mapping[int, Sequence[Incident]]) -> set[tuple[int, int]]:
    """The warned pairs of message and member. A thread has the ID of the message it grew from."""
    return {(one.message_id, one.member_id) for old in known.values() for one in old if one.warned}


async def latest_of_member(db: Session, incident: Incident) -> list[Incident]:
    """The newest few incidents of the same member in the same server."""
    query = select(incidents).where(
        incidents.c.member_id == incident.member_id, incidents.c.guild_id == incident.guild_id
    )
    rows = await db.execute(query.order_by(incidents.c.id.desc()).limit(_LATEST))
    return [from_row(db.cipher, row) for row in rows]


async def update(db: Session, incident_ids: Collection[int], **values: Any) -> None:
    """Set columns of some incidents."""
    if incident_ids:
        await db.execute(incidents.update().where(incidents.c.id.in_(incident_ids)).values(values))


async def log(db: Session, happened: Iterable[Event]) -> None:
    """Add to incidents' histories."""
    rows = [
        {
            "incident_id": event.incident_id,
            "kind": event.kind,
            "at": event.at,
            "actor_id": event.actor_id,
            "note": db.cipher.encrypt(event.note) if event.note else None,
        }
        for event in happened
    ]
    await db.insert(events, rows)


async def log_if_present(db: Session, incident: Incident, event: Event) -> Incident | None:
    """Add to the history of an incident that may have been erased since it was read."""
    if current := await get(db, incident.guild_id, incident.id, lock=True):
        await log(db, [event])
    return current


async def history(db: Session, incident_id: int) -> list[Event]:
    """Everything that happened to an incident, oldest first."""
    query = select(events).where(events.c.incident_id == incident_id).order_by(events.c.id)
    return [event_from_row(db.cipher, row) for row in await db.execute(query)]


async def strikes(db: Session, guild_id: int, member_id: int, since: datetime) -> int:
    """How many of a member's incidents were upheld after `since`, outside observe mode."""
    decided = select(incidents.c.status, incidents.c.observed).where(
        incidents.c.member_id == member_id,
        incidents.c.guild_id == guild_id,
        incidents.c.decided_at > since,
    )
    # Filtering on status in SQL tempts SQLite into scanning the server's upheld incidents.
    grouped = decided.add_columns(func.count()).group_by(incidents.c.observed, incidents.c.status)
    return sum(
        count
        for status, observed, count in await db.execute(grouped)
        if status == Status.UPHELD and not observed
    )


async def record_before(db: Session, incident: Incident, strikes_since: datetime) -> Record:
    """What the member had done in this server before an incident, and their strikes now."""
    query = select(incidents.c.status).where(
        incidents.c.member_id == incident.member_id,
        incidents.c.guild_id == incident.guild_id,
        incidents.c.id < incident.id,
    )
    rows = await db.execute(query.order_by(incidents.c.id.desc()).limit(EARLIER_CAP))
    statuses = list(rows.scalars())
    active = await strikes(db, incident.guild_id, incident.member_id, strikes_since)
    return Record(len(statuses), statuses.count(Status.UPHELD), active)
