"""Decisions, their reversal and appeals. Pass incidents that were locked in this transaction."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlalchemy import func, literal, select

from bot.config import DmConfig
from bot.moderation import verdicts
from bot.moderation.incidents import (
    APPEAL_SEVERITY,
    CLEARED,
    DmState,
    Event,
    EventKind,
    Fate,
    Incident,
    Status,
)
from bot.moderation.jobs import Job, JobKind
from bot.moderation.settings import GuildSettings
from bot.storage import cards, dms, incidents, outbox, tables, totals
from bot.storage.session import Session
from bot.storage.totals import Metric, Tally

_COUNTED_AS = {
    Status.UPHELD: (Metric.UPHELD,),
    Status.DISMISSED: (Metric.DISMISSED,),
    Status.OVERTURNED: (Metric.DISMISSED, Metric.OVERTURNED),
}
_LOGGED_AS = {
    Status.UPHELD: EventKind.UPHELD,
    Status.DISMISSED: EventKind.DISMISSED,
    Status.OVERTURNED: EventKind.OVERTURNED,
}
_UNDECIDED = {"decided_by": None, "decided_at": None}
_RECENT_FLAGS = 200
_RECENT_DECISIONS = 10


async def uphold(
    db: Session,
    waiting: Sequence[Incident],
    actor_id: int,
    settings: GuildSettings,
    limits: DmConfig,
    now: datetime,
) -> None:
    """Agree with the flags: tell members who have not been told, and climb the ladder."""
    await _decide(db, waiting, Status.UPHELD, actor_id, now)
    await _warn(
        db, [one for one in waiting if verdicts.upholding_warns(one, settings)], limits, now
    )
    if not settings.ladder:
        return
    liable = [one for one in waiting if verdicts.upholding_climbs(one, settings)]
    since = verdicts.strikes_since(settings, now)
    for member_id, incident in {one.member_id: one for one in liable}.items():
        strikes = await incidents.strikes(db, incident.guild_id, member_id, since)
        if length := verdicts.timeout_for(strikes, settings.ladder):
            await time_out(db, incident, now + length, None, now)


async def dismiss(db: Session, waiting: Sequence[Incident], actor_id: int, now: datetime) -> None:
    """Clear the members, and undo any time-out."""
    appealed = [one for one in waiting if one.appealed_at]
    await _decide(db, appealed, Status.OVERTURNED, actor_id, now)
    others = [one for one in waiting if not one.appealed_at]
    await _decide(db, others, Status.DISMISSED, actor_id, now)
    await _lift_timeouts(db, waiting, now)


async def reopen(db: Session, decided: Sequence[Incident], actor_id: int, now: datetime) -> None:
    """Reverse decisions, with their strikes and time-outs, and queue the incidents again."""
    await _move(db, [one for one in decided if one.appealed_at], Status.APPEALED, now, **_UNDECIDED)
    await _move(db, [one for one in decided if not one.appealed_at], Status.OPEN, now, **_UNDECIDED)
    await incidents.log(db, [Event(one.id, EventKind.REOPENED, now, actor_id) for one in decided])
    await _lift_timeouts(db, decided, now)


async def appeal(db: Session, incident: Incident, reason: str | None, now: datetime) -> None:
    """Put the incident at the head of the queue, on a fresh card that moderators will notice."""
    await cards.withdraw(db, [incident], now)
    severity = tables.incidents.c.severity + APPEAL_SEVERITY
    # An upheld incident keeps `decided_at`, so that losing the appeal costs nothing more.
    await _move(
        db, [incident], Status.APPEALED, now, appealed_at=now, severity=severity, decided_by=None
    )
    await incidents.log(
        db, [Event(incident.id, EventKind.APPEALED, now, incident.member_id, reason)]
    )
    await totals.add(db, totals.tally([incident], Metric.APPEALED))


async def time_out(
    db: Session, incident: Incident, until: datetime, actor_id: int | None, now: datetime
) -> None:
    """Have the member timed out; no actor means the ladder."""
    await incidents.update(db, [incident.id], timeout_until=until)
    job = Job(JobKind.TIME_OUT, incident.guild_id, incident.id, {"actor_id": actor_id})
    await outbox.enqueue(db, [job], now)


async def remove(db: Session, posted: Sequence[Incident], actor_id: int, now: datetime) -> None:
    """Have the messages deleted. They are marked first, or it would pass for self-correction."""
    await incidents.update(db, [one.id for one in posted], fate=Fate.REMOVED)
    jobs = [Job(JobKind.REMOVE, one.guild_id, one.id, {"actor_id": actor_id}) for one in posted]
    await outbox.enqueue(db, jobs, now)


async def remark(db: Session, incident: Incident, event: Event, **columns: Any) -> None:
    """Add to an incident's history, and update its card and DM, unless it has been erased."""
    if current := await incidents.log_if_present(db, incident, event):
        if columns:
            await incidents.update(db, [incident.id], **columns)
        await cards.refresh(db, [current], event.at)
        if current.warned and event.kind is not EventKind.NOTE:
            await outbox.enqueue(
                db, [Job(JobKind.UPDATE_DM, current.guild_id, current.id)], event.at
            )


async def about_word(db: Session, guild_id: int, key: str, since: datetime | None) -> list[Status]:
    """The latest decisions on flags of a word. A burst is one event, so it is left out."""
    words, column = tables.incident_words.c, tables.incidents.c
    flags = (
        select(column.status, column.decided_at, column.burst_id)
        .join_from(tables.incident_words, tables.incidents)
        .where(words.guild_id == guild_id, words.word_hash == db.cipher.digest(guild_id, key))
        .order_by(words.incident_id.desc())
    )
    return [
        Status(status)
        for status, decided_at, burst_id in await db.execute(flags.limit(_RECENT_FLAGS))
        if decided_at and not burst_id and (since is None or decided_at > since)
    ][:_RECENT_DECISIONS]


async def _decide(
    db: Session, waiting: Sequence[Incident], status: Status, actor_id: int, now: datetime
) -> None:
    column = tables.incidents.c.decided_at
    when = func.coalesce(column, literal(now, column.type)) if status is Status.UPHELD else now
    await _move(db, waiting, status, now, decided_by=actor_id, decided_at=when)
    await incidents.log(db, [Event(one.id, _LOGGED_AS[status], now, actor_id) for one in waiting])
    answers = [
        Job(JobKind.TELL_OUTCOME, one.guild_id, one.id) for one in waiting if one.appealed_at
    ]
    await outbox.enqueue(db, answers, now)


async def _warn(db: Session, untold: Sequence[Incident], limits: DmConfig, now: datetime) -> None:
    known = await incidents.of_messages(db, {one.message_id for one in untold})
    warned = incidents.warnings_in(known)
    told = {one.id for one in untold if (one.message_id, one.member_id) in warned}
    await incidents.update(db, told, dm_state=DmState.REPEAT)
    due = [one for one in untold if one.id not in told]
    states = await dms.reserve(db, [(one.guild_id, one.member_id) for one in due], limits, now)
    outcomes = list(zip(due, states, strict=True))
    for state in set(states):
        await incidents.update(
            db, [one.id for one, own in outcomes if own is state], dm_state=state
        )
    granted = (one for one, state in outcomes if state is DmState.PENDING)
    await outbox.enqueue(db, [Job(JobKind.WARN, one.guild_id, one.id) for one in granted], now)


async def _move(
    db: Session, moving: Sequence[Incident], status: Status, now: datetime, **columns: Any
) -> None:
    """Change the status, and with it the totals, the DMs and the cards."""
    await incidents.update(db, [one.id for one in moving], status=status, **columns)
    amounts: Tally = Counter()
    for incident in moving:
        for metric in _COUNTED_AS.get(incident.status, ()):
            amounts.subtract(totals.tally([incident], metric))
        for metric in _COUNTED_AS.get(status, ()):
            amounts.update(totals.tally([incident], metric))
    await totals.add(db, amounts)
    crossing = [one for one in moving if (one.status in CLEARED) != (status in CLEARED)]
    await totals.add_words(db, crossing, dismissed=1 if status in CLEARED else -1)
    updates = [Job(JobKind.UPDATE_DM, one.guild_id, one.id) for one in moving if one.warned]
    await outbox.enqueue(db, updates, now)
    await cards.refresh(db, [replace(one, status=status) for one in moving], now)


async def _lift_timeouts(db: Session, cleared: Sequence[Incident], now: datetime) -> None:
    await incidents.update(db, [one.id for one in cleared if one.timeout_until], timeout_until=None)
    jobs = [
        Job(JobKind.LIFT_TIMEOUT, one.guild_id, one.id, {"until": one.timeout_until.isoformat()})
        for one in cleared
        if one.timeout_until and one.timeout_until > now
    ]
    await outbox.enqueue(db, jobs, now)
