"""Many incidents in a short time, which share one card."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import func, select

from bot.moderation.incidents import Incident, Status
from bot.storage import cards, outbox
from bot.storage import incidents as incident_rows
from bot.storage.session import Session
from bot.storage.tables import bursts, incidents

BURST_SIZE = 8
BURST_WINDOW = timedelta(minutes=1)
"""A burst starts with `BURST_SIZE` open incidents in this time, and ends after as long a lull."""
LONGEST_BURST = timedelta(minutes=15)


@dataclass(frozen=True, slots=True)
class Burst:
    """A burst in figures; it quotes and names nobody."""

    id: int
    guild_id: int
    started_at: datetime
    last_at: datetime
    card_channel_id: int | None
    card_message_id: int | None
    first_incident_id: int
    last_incident_id: int
    members: int
    statuses: Counter[str]
    categories: Counter[str]
    channels: Counter[int]


async def join(db: Session, guild_id: int, arriving: int, now: datetime) -> int | None:
    """The burst that some new incidents continue or start, if any."""
    running = select(bursts.c.id).where(
        bursts.c.guild_id == guild_id,
        bursts.c.last_at > now - BURST_WINDOW,
        bursts.c.started_at > now - LONGEST_BURST,
    )
    burst_id: int | None = (await db.execute(running.limit(1))).scalar()
    if burst_id is not None:
        await db.execute(bursts.update().where(bursts.c.id == burst_id).values(last_at=now))
        return burst_id
    latest = select(
        incidents.c.id, incidents.c.created_at, incidents.c.status, incidents.c.burst_id
    ).where(incidents.c.guild_id == guild_id)
    recent = [
        row
        for row in await db.execute(latest.order_by(incidents.c.id.desc()).limit(2 * BURST_SIZE))
        if row.status == Status.OPEN and row.created_at > now - BURST_WINDOW
    ]
    if len(recent) + arriving < BURST_SIZE:
        return None
    insert = bursts.insert().values(guild_id=guild_id, started_at=now, last_at=now)
    started: int = (await db.execute(insert.returning(bursts.c.id))).scalar_one()
    await incident_rows.update(db, [r.id for r in recent if not r.burst_id], burst_id=started)
    await outbox.enqueue(db, [cards.burst_job(guild_id, started)], now)
    return started


async def get(db: Session, guild_id: int, burst_id: int) -> Burst | None:
    """One burst, and only if it is this server's."""
    query = select(bursts).where(bursts.c.id == burst_id, bursts.c.guild_id == guild_id)
    if (row := (await db.execute(query)).first()) is None:
        return None
    column, inside = incidents.c, incidents.c.burst_id == burst_id
    extent = select(
        func.min(column.id), func.max(column.id), func.count(column.member_id.distinct())
    )
    first, last, members = (await db.execute(extent.where(inside))).one()
    kinds = (column.status, column.category, column.channel_id)
    groups = select(*kinds, func.count()).where(inside, column.id <= (last or 0)).group_by(*kinds)
    burst = Burst(
        **row._mapping,
        first_incident_id=first or 0,
        last_incident_id=last or 0,
        members=members,
        statuses=Counter(),
        categories=Counter(),
        channels=Counter(),
    )
    for status, category, channel_id, count in await db.execute(groups):
        burst.statuses[status] += count
        burst.categories[category or "reported"] += count
        burst.channels[channel_id] += count
    return burst


async def page(
    db: Session, guild_id: int, burst_id: int, after: int, last: int, size: int
) -> list[Incident]:
    """Lock and return the burst's next incidents, up to the last that its card showed."""
    found = await incident_rows.find(
        db,
        incidents.c.burst_id == burst_id,
        incidents.c.id > after,
        incidents.c.id <= last,
        limit=size,
        lock=True,
    )
    return [incident for incident in found if incident.guild_id == guild_id]


async def set_card(db: Session, burst_id: int, channel_id: int, message_id: int) -> None:
    """Remember where a burst's card is."""
    place = {"card_channel_id": channel_id, "card_message_id": message_id}
    await db.execute(bursts.update().where(bursts.c.id == burst_id).values(place))
