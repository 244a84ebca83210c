"""Finding a server's incidents at a cost that does not grow with their number.

Every filter has an index in order of incident number. A search reads a window of numbers from
each, takes the window that reaches furthest (the rarest filter) and tests only those rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Any

from sqlalchemy import ColumnElement, Select, exists, func, or_, select, union_all

from bot.moderation.incidents import WAITING, Event, Incident, Status
from bot.storage.incidents import event_from_row, find, from_row
from bot.storage.session import Session
from bot.storage.tables import events, incident_words, incidents
from detector import Category

REPORT = "report"
"""The category of a reported message in which the detector found nothing."""
CATEGORIES = (*(category.value for category in Category), REPORT)
BATCH = 500
"""Incidents to ask for at once when going through them all."""
MAX_NUMBER = 2**53 - 1
WAITING_CAP = 1000
_WINDOW = 500
_ROUNDS = 3
_column = incidents.c


@dataclass(frozen=True, slots=True)
class Filter:
    """Which incidents are wanted. Dates are UTC, and both ends count."""

    guild_id: int
    member_id: int | None = None
    channel_id: int | None = None
    category: str | None = None
    status: Status | None = None
    word_hash: bytes | None = None
    since: date | None = None
    until: date | None = None


@dataclass(frozen=True, slots=True)
class Found:
    """Matches, in the order of the search."""

    incidents: list[Incident]
    resume: int | None
    """The number to go on from, or None at the end. A search may pause short of its limit."""


async def search(
    db: Session, wanted: Filter, limit: int, beyond: int | None = None, *, newer: bool = False
) -> Found:
    """Up to `limit` matches older (or newer) than the number `beyond`, nearest first."""
    low, high = await _bounds(db, wanted)
    indexes = _indexes(wanted)
    size = limit + 1 if len(indexes) == 1 else max(_WINDOW, limit + 1)
    order = _column.id.asc() if newer else _column.id.desc()
    found: list[Incident] = []
    for _ in range(_ROUNDS):
        if beyond is not None:
            low, high = (max(low, beyond + 1), high) if newer else (low, min(high, beyond - 1))
        windows = [await _window(db, parts, low, high, size, newer) for parts in indexes]
        window = min(windows, key=lambda ids: (len(ids), sum(ids[-1:]) * (-1 if newer else 1)))
        # Without the server's ID, which the window has applied, only the primary key can serve.
        query = select(incidents).where(_column.id.in_(window), *_conditions(wanted))
        rows = await db.execute(query.order_by(order).limit(limit + 1 - len(found)))
        found += [from_row(db.cipher, row) for row in rows]
        if len(found) > limit:
            return Found(found[:limit], found[limit - 1].id)
        if len(window) < size:
            return Found(found, None)
        beyond = window[-1]
    return Found(found, beyond)


async def histories(db: Session, found: Sequence[Incident]) -> dict[int, list[Event]]:
    """Each incident's events, oldest first."""
    happened: dict[int, list[Event]] = {incident.id: [] for incident in found}
    query = select(events).where(events.c.incident_id.in_(list(happened))).order_by(events.c.id)
    for row in await db.execute(query):
        happened[row.incident_id].append(event_from_row(db.cipher, row))
    return happened


async def waiting(
    db: Session, guild_id: int, limit: int, beyond: Sequence[int] = (), *, worse: bool = False
) -> list[tuple[int, Incident]]:
    """Undecided incidents and their severities, nearest to the place (severity, number) first."""
    place = (_column.severity, _column.id)
    query = select(incidents).where(_column.guild_id == guild_id).limit(limit)
    query = query.order_by(*(column.asc() if worse else column.desc() for column in place))
    if beyond:
        severity, number = beyond
        # Two ranges, since SQLite would seek on the severity alone for a row comparison.
        past = _column.id > number if worse else _column.id < number
        rest = _column.severity > severity if worse else _column.severity < severity
        queries = [query.where(_column.severity == severity, past), query.where(rest)]
    else:
        queries = [query]
    rows = [
        row
        for status in WAITING
        for part in queries
        for row in await db.execute(part.where(_column.status == status))
    ]
    rows.sort(key=lambda row: (row.severity, row.id), reverse=not worse)
    return [(row.severity, from_row(db.cipher, row)) for row in rows[:limit]]


async def count_waiting(db: Session, guild_id: int) -> int:
    """How many incidents are undecided, counted up to `WAITING_CAP`."""
    query = select(_column.id).where(_column.guild_id == guild_id, _column.status.in_(WAITING))
    counted = select(func.count()).select_from(query.limit(WAITING_CAP).subquery())
    return int((await db.execute(counted)).scalar_one())


async def in_any_server(db: Session, number: int) -> Incident | None:
    """One incident, for the operator's shell only."""
    return next(iter(await find(db, _column.id == number)), None)


async def servers(db: Session) -> list[int]:
    """The servers that have incidents, by one index seek each."""
    found = [0]
    while next_id := await db.connection.scalar(
        select(func.min(_column.guild_id)).where(_column.guild_id > found[-1])
    ):
        found.append(next_id)
    return found[1:]


def _indexes(wanted: Filter) -> list[list[Select[Any]]]:
    """For each usable index, the ranges of it that together hold every match."""
    ours = select(_column.id).where(_column.guild_id == wanted.guild_id)
    indexes = []
    if wanted.member_id:
        indexes.append([ours.where(_column.member_id == wanted.member_id)])
    if wanted.channel_id:
        indexes.append([ours.where(place) for place in _in_channel(wanted.channel_id)])
    if wanted.category:
        statuses = [wanted.status] if wanted.status else Status
        of_category = ours.where(_of_category(wanted.category))
        indexes.append([of_category.where(_column.status == status) for status in statuses])
    elif wanted.status:
        indexes.append([ours.where(_column.status == wanted.status)])
    if wanted.word_hash:
        words = incident_words.c
        named = (words.guild_id == wanted.guild_id, words.word_hash == wanted.word_hash)
        indexes.append([select(words.incident_id).where(*named)])
    return indexes or [[ours]]


def _conditions(wanted: Filter) -> list[ColumnElement[bool]]:
    conditions = _in_period(wanted)
    if wanted.member_id:
        # The sum keeps the planner off the member's index.
        conditions.append(_column.member_id + 0 == wanted.member_id)
    if wanted.channel_id:
        conditions.append(or_(*_in_channel(wanted.channel_id)))
    if wanted.category:
        conditions.append(_of_category(wanted.category))
    if wanted.status:
        conditions.append(_column.status == wanted.status)
    if wanted.word_hash:
        words = incident_words.c
        conditions.append(
            exists().where(words.incident_id == _column.id, words.word_hash == wanted.word_hash)
        )
    return conditions


def _in_channel(channel_id: int) -> tuple[ColumnElement[bool], ...]:
    return _column.channel_id == channel_id, _column.parent_id == channel_id


def _of_category(category: str) -> ColumnElement[bool]:
    return _column.category.is_(None) if category == REPORT else _column.category == category


def _in_period(wanted: Filter) -> list[ColumnElement[bool]]:
    period = []
    if wanted.since:
        period.append(_column.created_at >= datetime.combine(wanted.since, time.min, UTC))
    if wanted.until:
        period.append(_column.created_at <= datetime.combine(wanted.until, time.max, UTC))
    return period


async def _bounds(db: Session, wanted: Filter) -> tuple[int, int]:
    """The first and last numbers of the period; within a server, numbers rise with time."""
    if not (period := _in_period(wanted)):
        return 0, MAX_NUMBER
    query = select(_column.id).where(_column.guild_id == wanted.guild_id, *period).limit(1)
    first = await db.connection.scalar(query.order_by(_column.created_at, _column.id))
    last = await db.connection.scalar(query.order_by(_column.created_at.desc(), _column.id.desc()))
    return first or 0, last or 0


async def _window(
    db: Session, parts: list[Select[Any]], low: int, high: int, size: int, newer: bool
) -> list[int]:
    def nearest(query: Select[Any]) -> Select[Any]:
        number = query.selected_columns[0]
        return query.order_by(number.asc() if newer else number.desc()).limit(size)

    ranges = [nearest(part.where(part.selected_columns[0].between(low, high))) for part in parts]
    merged = union_all(*(select(part.subquery()) for part in ranges)).subquery()
    return list((await db.execute(nearest(select(merged)))).scalars())
