"""Edits and deletions of messages that already have an incident."""

from collections.abc import Sequence
from datetime import datetime

from bot.moderation.incidents import (
    STILL_THERE,
    TAKEN_DOWN,
    Event,
    EventKind,
    Fate,
    Incident,
    Status,
)
from bot.moderation.jobs import Job, JobKind
from bot.moderation.policy import Finding
from bot.moderation.posts import Deletion
from bot.moderation.second_thoughts import closes_itself, is_clean_edit, is_new_offence
from bot.storage import cards, incidents, outbox, tables, totals
from bot.storage.session import Session
from bot.storage.totals import Metric


async def edited(db: Session, earlier: Sequence[Incident], edit: Finding, now: datetime) -> bool:
    """Apply a version of a message to its incidents; True if it needs a new one."""
    latest, post = earlier[-1], edit.post
    if not post.edited or latest.fate not in STILL_THERE:
        return False
    version, column = incidents.version_hash(db.cipher, post), tables.incidents.c
    is_newer = tables.incidents.update().where(
        column.id == latest.id,
        column.version_at <= post.written_at,
        column.version_hash.is_distinct_from(version),
    )
    seen = await db.execute(is_newer.values(version_hash=version, version_at=post.written_at))
    if not seen.rowcount:
        return False
    if is_new_offence(latest, edit):
        return True
    if is_clean_edit(latest, edit):
        posted = [one for one in earlier if one.fate is Fate.POSTED]
        for incident in posted:
            await _note(db, incident, Fate.EDITED, Event(incident.id, EventKind.EDITED_CLEAN, now))
        # Only now, so that the DM cannot call it settled while a worse version stays open.
        for incident in posted:
            if incident.warned:
                await _credit(db, incident, now)
    elif latest.text is not None:
        event = Event(latest.id, EventKind.EDITED, now, latest.member_id, edit.analysis.text)
        await incidents.log(db, [event])
        await cards.refresh(db, [latest], now)
    return False


async def deleted(
    db: Session, earlier: Sequence[Incident], deletion: Deletion, now: datetime
) -> None:
    """Apply a deletion to the incidents that did not ask for it. The event names no deleter."""
    taken_down = deletion.purged or any(one.fate in TAKEN_DOWN for one in earlier)
    for incident in earlier:
        if incident.fate not in STILL_THERE:
            continue
        if taken_down:
            await _note(db, incident, Fate.REMOVED, Event(incident.id, EventKind.REMOVED, now))
            if incident.warned and incident.fate is Fate.POSTED:
                await _update_dm(db, incident, now)
            continue
        await _note(db, incident, Fate.DELETED, Event(incident.id, EventKind.DELETED, now))
        if incident.warned and incident.fate is Fate.POSTED:
            job = Job(JobKind.TRACE_DELETION, incident.guild_id, incident.id)
            await outbox.enqueue(db, [job], now)


async def traced(db: Session, incident: Incident, moderator_id: int | None, now: datetime) -> None:
    """Record who deleted a warned member's message: a moderator, or else the member."""
    current = await incidents.get(db, incident.guild_id, incident.id, lock=True)
    if current is None or current.fate is not Fate.DELETED or current.status is Status.CORRECTED:
        return
    if moderator_id is None:
        await _credit(db, current, now)
        await cards.refresh(db, [current], now)
    else:
        await _note(
            db, current, Fate.REMOVED, Event(current.id, EventKind.REMOVED, now, moderator_id)
        )
        await _update_dm(db, current, now)


async def _note(db: Session, incident: Incident, fate: Fate, event: Event) -> None:
    await incidents.update(db, [incident.id], fate=fate)
    await incidents.log(db, [event])
    await cards.refresh(db, [incident], event.at)


async def _credit(db: Session, incident: Incident, now: datetime) -> None:
    """Thank a warned member who took the message back, and close the incident if it is mild."""
    if closes_itself(incident, await incidents.latest_of_member(db, incident), now):
        await incidents.update(db, [incident.id], status=Status.CORRECTED)
    await totals.add(db, totals.tally([incident], Metric.SELF_CORRECTED))
    await _update_dm(db, incident, now)


async def _update_dm(db: Session, incident: Incident, now: datetime) -> None:
    await outbox.enqueue(db, [Job(JobKind.UPDATE_DM, incident.guild_id, incident.id)], now)
