"""Saving a batch of findings, with the actions that they call for, in one transaction."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any

from bot.config import DmConfig
from bot.moderation.dm_budget import WARNING_LIFETIME
from bot.moderation.incidents import DmState, Fate, Incident
from bot.moderation.jobs import Job, JobKind
from bot.moderation.policy import Finding
from bot.moderation.posts import Deletion, Origin
from bot.moderation.settings import GuildSettings, Mode, Removal
from bot.storage import bursts, cards, corrections, dms, incidents, outbox, totals
from bot.storage.session import Session
from detector import Action

SettingsOf = Callable[[int], GuildSettings]

_FATES = {Removal.OFF: Fate.POSTED, Removal.DELETE: Fate.REMOVED, Removal.MASK: Fate.MASKED}


async def record(
    db: Session,
    news: Sequence[Finding | Deletion],
    settings_of: SettingsOf,
    limits: DmConfig,
    now: datetime,
) -> int:
    """Apply flagged posts, edits and deletions in order, and count the new incidents."""
    saved = 0
    for wave in _waves(news):
        known = await incidents.of_messages(db, wave.keys())
        fresh: list[Finding] = []
        for message_id, item in wave.items():
            title = isinstance(item, Finding) and item.post.is_title
            earlier = [one for one in known[message_id] if (one.origin is Origin.TITLE) == title]
            if isinstance(item, Deletion):
                await corrections.deleted(db, earlier, item, now)
            elif not earlier:
                fresh += [item] if item.action is not Action.NONE else []
            elif await corrections.edited(db, earlier, item, now):
                fresh.append(item)
        if fresh:
            warned = incidents.warnings_in(known)
            saved += len(await _open(db, fresh, warned, settings_of, limits, now))
    return saved


def _waves(news: Sequence[Finding | Deletion]) -> Iterator[dict[int, Finding | Deletion]]:
    """Runs in which no message appears twice, so that each sees what the last one saved."""
    wave: dict[int, Finding | Deletion] = {}
    for item in news:
        message_id = item.post.message_id if isinstance(item, Finding) else item.message_id
        if message_id in wave:
            yield wave
            wave = {}
        wave[message_id] = item
    yield wave


async def _open(
    db: Session,
    findings: Sequence[Finding],
    warned: set[tuple[int, int]],
    settings_of: SettingsOf,
    limits: DmConfig,
    now: datetime,
) -> list[Incident]:
    arriving = Counter(finding.post.guild_id for finding in findings)
    burst_of = {guild: await bursts.join(db, guild, n, now) for guild, n in arriving.items()}
    rows: list[dict[str, Any]] = [
        incidents.to_row(db.cipher, finding, now)
        | _measures(finding, settings_of(finding.post.guild_id), warned, now)
        | {"burst_id": burst_of[finding.post.guild_id]}
        for finding in findings
    ]
    to_warn = [row for row in rows if row["dm_state"] is DmState.PENDING]
    wanted = [(row["guild_id"], row["member_id"]) for row in to_warn]
    for row, state in zip(to_warn, await dms.reserve(db, wanted, limits, now), strict=True):
        row["dm_state"] = state
    opened = await incidents.add(db, rows)
    await totals.add_incidents(db, opened)
    jobs = [Job(JobKind.WARN, one.guild_id, one.id) for one in opened if one.warned]
    jobs += [Job(JobKind.REMOVE, i.guild_id, i.id) for i in opened if i.fate is not Fate.POSTED]
    await outbox.enqueue(db, jobs, now)
    # A pending warning brings its card after it, so that the card can say whether it arrived.
    reviewed = [one for one in opened if settings_of(one.guild_id).review_channel_id]
    await cards.refresh(db, [one for one in reviewed if not one.warned], now)
    return opened


def _measures(
    finding: Finding, settings: GuildSettings, warned: set[tuple[int, int]], now: datetime
) -> dict[str, Any]:
    """The columns that say what is to be done, before the DM budget has its say."""
    post = finding.post
    if settings.mode is not Mode.WARN:
        return {"observed": True}
    if finding.action is not Action.WARN:
        return {}
    if post.webhook:
        dm_state = DmState.NONE
    elif (post.message_id, post.member_id) in warned:
        dm_state = DmState.REPEAT
    else:
        dm_state = DmState.STALE if now - post.written_at > WARNING_LIFETIME else DmState.PENDING
    return {
        "dm_state": dm_state,
        "fate": Fate.POSTED if post.is_title else _FATES[settings.removal],
    }
