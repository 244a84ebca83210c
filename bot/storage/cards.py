"""Keeping review cards in step with their incidents."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from bot.moderation.incidents import Incident
from bot.moderation.jobs import Job, JobKind, delete_card
from bot.storage import incidents, outbox
from bot.storage.session import Session

BURST_REFRESH = timedelta(seconds=30)
"""A channel takes about one edit a second, so a burst's card gathers its changes."""


async def refresh(db: Session, changed: Sequence[Incident], now: datetime) -> None:
    """Have the cards of these incidents, and of their bursts, posted or brought up to date."""
    jobs = [
        Job(JobKind.CARD, incident.guild_id, incident.id)
        for incident in changed
        if incident.card_message_id or incident.needs_card
    ]
    await outbox.enqueue(db, jobs, now)
    for guild_id, burst_id in {(one.guild_id, one.burst_id) for one in changed if one.burst_id}:
        job = burst_job(guild_id, burst_id)
        if job not in await outbox.untried(db, guild_id, JobKind.BURST_CARD):
            await outbox.enqueue(db, [job], now, now + BURST_REFRESH)


def burst_job(guild_id: int, burst_id: int) -> Job:
    """Post or update a burst's card."""
    return Job(JobKind.BURST_CARD, guild_id, details={"burst_id": burst_id})


async def withdraw(db: Session, carded: Iterable[Incident], now: datetime) -> None:
    """Have these incidents' cards deleted."""
    jobs = {
        one.id: delete_card(one.guild_id, one.card_channel_id, one.card_message_id)
        for one in carded
        if one.card_channel_id and one.card_message_id
    }
    await incidents.update(db, list(jobs), card_channel_id=None, card_message_id=None)
    await outbox.enqueue(db, jobs.values(), now)


async def posted(
    db: Session, incident: Incident, channel_id: int, message_id: int, now: datetime
) -> None:
    """Remember a new card in place of any old one, or take it down if its text went meanwhile."""
    current = await incidents.get(db, incident.guild_id, incident.id, lock=True)
    if current and current.text is not None:
        if current.card_message_id != message_id:
            await withdraw(db, [current], now)
        await incidents.update(
            db, [incident.id], card_channel_id=channel_id, card_message_id=message_id
        )
        # A decision or an erasure that came while it was on its way found no card to redraw.
        if current != incident:
            await outbox.enqueue(db, [Job(JobKind.CARD, current.guild_id, current.id)], now)
    else:
        await outbox.enqueue(db, [delete_card(incident.guild_id, channel_id, message_id)], now)
