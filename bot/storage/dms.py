"""Opt-outs, the DM budget that all processes share, and what became of each warning."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import func, select

from bot.config import DmConfig
from bot.moderation.dm_budget import CLOSED_DMS_REMEMBERED, DmBudget, DmPause
from bot.moderation.incidents import DmState, Incident
from bot.storage import cards, incidents, totals
from bot.storage.session import Session
from bot.storage.tables import bot_state, dm_log, dm_opt_outs, dm_recipients
from bot.storage.totals import Metric

_PAUSE = "dm_pause"
_BUDGET_LOCK = 0x444D


async def set_opt_out(db: Session, member_id: int, opted_out: bool) -> None:
    """Stop or resume a person's DMs, from every server."""
    if opted_out:
        insert = db.upsert(dm_opt_outs).values(member_id=member_id)
        await db.execute(insert.on_conflict_do_nothing())
    else:
        await db.execute(dm_opt_outs.delete().where(dm_opt_outs.c.member_id == member_id))


async def is_opted_out(db: Session, member_id: int) -> bool:
    """Whether a person has stopped the DMs."""
    query = select(dm_opt_outs).where(dm_opt_outs.c.member_id == member_id)
    return (await db.execute(query)).first() is not None


async def get_pause(db: Session) -> DmPause | None:
    """The latest pause, which may be over."""
    value = (await db.execute(select(bot_state.c.value).where(bot_state.c.name == _PAUSE))).scalar()
    return DmPause(datetime.fromisoformat(value["until"]), value["reason"]) if value else None


async def set_pause(db: Session, pause: DmPause) -> None:
    """Stop every process's DMs."""
    row = {"value": {"until": pause.until.isoformat(), "reason": pause.reason}}
    insert = db.upsert(bot_state).values(name=_PAUSE, **row)
    await db.execute(insert.on_conflict_do_update(index_elements=["name"], set_=row))


async def reserve(
    db: Session, wanted: Sequence[tuple[int, int]], limits: DmConfig, now: datetime
) -> list[DmState]:
    """For each server and member, take a warning from the budget or say why there is none."""
    if not wanted:
        return []
    await db.exclude_others(_BUDGET_LOCK)
    budget = await _budget(db, {member_id for _, member_id in wanted}, limits, now)
    states, granted = [], []
    for guild_id, member_id in wanted:
        first = member_id not in budget.known
        states.append(budget.spend(guild_id, member_id))
        if states[-1] is DmState.PENDING:
            granted.append(
                {"guild_id": guild_id, "member_id": member_id, "at": now, "first_contact": first}
            )
    failed = (
        (guild_id, now.date(), Metric.DM_FAILED)
        for (guild_id, _), state in zip(wanted, states, strict=True)
        if state not in (DmState.PENDING, DmState.COOLDOWN)
    )
    await totals.add(db, Counter(failed))
    if granted:
        await db.insert(dm_log, granted)
        tried = {"tried_at": now, "closed": False}
        await db.execute(
            db.upsert(dm_recipients).on_conflict_do_update(
                index_elements=["member_id"], set_=tried
            ),
            [{"member_id": member_id} | tried for member_id in {g["member_id"] for g in granted}],
        )
    return states


async def settle(
    db: Session,
    incident: Incident,
    state: DmState,
    now: datetime,
    sent: tuple[int, int] | None = None,
) -> None:
    """Record how a pending warning ended; `sent` is its channel and message."""
    current = await incidents.get(db, incident.guild_id, incident.id, lock=True)
    if current is None or current.dm_state is not DmState.PENDING:
        return
    channel_id, message_id = sent or (None, None)
    await incidents.update(
        db, [incident.id], dm_state=state, dm_channel_id=channel_id, dm_message_id=message_id
    )
    if state is DmState.CLOSED:
        theirs = dm_recipients.c.member_id == incident.member_id
        await db.execute(dm_recipients.update().where(theirs).values(closed=True))
    if state is not DmState.NONE:
        metric = Metric.WARNED if state is DmState.SENT else Metric.DM_FAILED
        await totals.add(db, totals.tally([incident], metric))
    await cards.refresh(db, [current], now)


async def _budget(db: Session, members: set[int], limits: DmConfig, now: datetime) -> DmBudget:
    pause = await get_pause(db)
    opted_out = await db.execute(select(dm_opt_outs).where(dm_opt_outs.c.member_id.in_(members)))
    recipients = (
        await db.execute(select(dm_recipients).where(dm_recipients.c.member_id.in_(members)))
    ).all()
    cooling = await db.execute(
        select(dm_log.c.guild_id, dm_log.c.member_id).where(
            dm_log.c.member_id.in_(members),
            dm_log.c.at > now - timedelta(minutes=limits.cooldown_minutes),
        )
    )
    first_contacts = select(
        func.count(), func.count().filter(dm_log.c.at > now - timedelta(minutes=1))
    ).where(dm_log.c.first_contact, dm_log.c.at > now - timedelta(hours=1))
    this_hour, this_minute = (await db.execute(first_contacts)).one()
    return DmBudget(
        paused=pause is not None and now < pause.until,
        first_contacts_left=min(
            limits.new_per_hour - this_hour, limits.new_per_minute - this_minute
        ),
        opted_out=set(opted_out.scalars()),
        closed={
            row.member_id
            for row in recipients
            if row.closed and now - row.tried_at < CLOSED_DMS_REMEMBERED
        },
        known={row.member_id for row in recipients if not row.closed},
        cooling={(guild, member) for guild, member in cooling} if limits.cooldown_minutes else None,
    )
