"""Pending actions, saved with the change that calls for them and deleted once done."""

import json
from collections.abc import Collection, Iterable
from datetime import datetime

from sqlalchemy import ColumnElement, select

from bot.moderation.jobs import Attempt, Job, JobKind
from bot.storage.session import Session
from bot.storage.tables import outbox


async def enqueue(
    db: Session, jobs: Iterable[Job], now: datetime, due_at: datetime | None = None
) -> None:
    """Add jobs. They start when the transaction commits, in the process that has their server."""
    rows = []
    for job in jobs:
        db.new_jobs.add((job.guild_id, job.kind))
        rows.append(
            {
                "guild_id": job.guild_id,
                "kind": job.kind,
                "incident_id": job.incident_id,
                "details": db.cipher.encrypt(json.dumps(job.details)),
                "created_at": now,
                "due_at": due_at or now,
                "attempts": 0,
            }
        )
    await db.insert(outbox, rows)


async def untried(db: Session, guild_id: int, kind: JobKind) -> list[Job]:
    """A server's jobs of one kind that have not been started."""
    rows = await db.execute(select(outbox).where(_of(guild_id, [kind]), outbox.c.attempts == 0))
    return [
        Job(kind, guild_id, row.incident_id, json.loads(db.cipher.decrypt(row.details)))
        for row in rows
    ]


async def waiting(db: Session) -> list[tuple[int, JobKind]]:
    """Which servers have jobs, and of what kinds."""
    rows = await db.execute(select(outbox.c.guild_id, outbox.c.kind).distinct())
    return [(guild_id, JobKind(kind)) for guild_id, kind in rows]


async def next_due(db: Session, guild_id: int, kinds: Collection[JobKind]) -> datetime | None:
    """When the next of these jobs may run."""
    query = select(outbox.c.due_at).where(_of(guild_id, kinds)).order_by(outbox.c.due_at)
    return (await db.execute(query.limit(1))).scalar()


async def claim(
    db: Session, guild_id: int, kinds: Collection[JobKind], now: datetime
) -> Attempt | None:
    """Mark the next due job as tried. It stays due, so a restart takes it up at once."""
    query = select(outbox).where(_of(guild_id, kinds), outbox.c.due_at <= now)
    query = query.order_by(outbox.c.due_at, outbox.c.id).limit(1).with_for_update()
    row = (await db.execute(query)).first()
    if row is None:
        return None
    tried = {"attempts": row.attempts + 1, "first_tried_at": row.first_tried_at or now}
    await db.execute(outbox.update().where(outbox.c.id == row.id).values(tried))
    details = json.loads(db.cipher.decrypt(row.details))
    job = Job(JobKind(row.kind), guild_id, row.incident_id, details)
    return Attempt(row.id, job, row.created_at, row.first_tried_at, row.attempts + 1)


async def postpone(db: Session, attempt: Attempt, until: datetime) -> None:
    """Try a job again later."""
    await db.execute(outbox.update().where(outbox.c.id == attempt.id).values(due_at=until))


async def finish(db: Session, attempt: Attempt) -> None:
    """Forget a job that is done or given up."""
    await db.execute(outbox.delete().where(outbox.c.id == attempt.id))


def _of(guild_id: int, kinds: Collection[JobKind]) -> ColumnElement[bool]:
    return (outbox.c.guild_id == guild_id) & outbox.c.kind.in_(kinds)
