"""Anonymous counts, kept in step with the incidents so that statistics never scan them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from enum import StrEnum
from typing import Any

from sqlalchemy import case

from bot.moderation.incidents import Incident
from bot.storage.session import Session
from bot.storage.tables import daily_totals, word_totals
from detector import Category
from detector.analysis import HIGH_SALIENCE


class Metric(StrEnum):
    """What is counted. All but the first two are booked on the day of their incident."""

    READ = "read"
    SKIPPED = "skipped"
    INCIDENTS = "incidents"
    HATE = "hate"
    INSULT = "insult"
    SWEARING = "swearing"
    BLOCKED = "blocked"
    REPORTED = "reported"
    WARNED = "warned"
    """Warnings that were delivered."""
    DM_FAILED = "dm_failed"
    """Warnings that Discord refused, or that an opt-out or the limit on new DMs held back."""
    SELF_CORRECTED = "self_corrected"
    APPEALED = "appealed"
    UPHELD = "upheld"
    DISMISSED = "dismissed"
    """Includes the overturned."""
    OVERTURNED = "overturned"
    ERASED = "erased"
    """Open incidents that their member erased, booked on the day of the erasure."""


Tally = Counter[tuple[int, date, Metric]]


def tally(counted: Iterable[Incident], metric: Metric) -> Tally:
    """One for each incident, on its own day."""
    return Counter((one.guild_id, one.created_at.date(), metric) for one in counted)


async def add(db: Session, amounts: Mapping[tuple[int, date, Metric], int]) -> None:
    """Add to the daily totals; an amount may be negative."""
    rows = [
        {"guild_id": guild_id, "day": day, "metric": metric, "total": amount}
        for (guild_id, day, metric), amount in sorted(amounts.items())
        if amount
    ]
    if rows:
        insert = db.upsert(daily_totals)
        summed = {"total": daily_totals.c.total + insert.excluded.total}
        key = list(daily_totals.primary_key)
        await db.execute(insert.on_conflict_do_update(index_elements=key, set_=summed), rows)


async def add_words(
    db: Session, counted: Iterable[Incident], *, flagged: int = 0, dismissed: int = 0
) -> None:
    """Count each incident's high-salience words, once an incident, in its month."""
    rows: dict[tuple[object, ...], dict[str, Any]] = {}
    for incident in counted:
        month = incident.created_at.date().replace(day=1)
        for key in {word.key for word in incident.words if word.salience >= HIGH_SALIENCE}:
            identity = (incident.guild_id, month, incident.category, key)
            if identity not in rows:
                rows[identity] = {
                    "guild_id": incident.guild_id,
                    "month": month,
                    "category": incident.category,
                    "word_hash": db.cipher.digest(incident.guild_id, key),
                    "word": db.cipher.encrypt(key),
                    "flagged": 0,
                    "dismissed": 0,
                }
            rows[identity]["flagged"] += flagged
            rows[identity]["dismissed"] += dismissed
            rows[identity]["last_at"] = incident.created_at
    if rows:
        insert = db.upsert(word_totals)
        old, new = word_totals.c, insert.excluded
        summed = {
            "flagged": old.flagged + new.flagged,
            "dismissed": old.dismissed + new.dismissed,
            "last_at": case((new.last_at > old.last_at, new.last_at), else_=old.last_at),
        }
        merge = insert.on_conflict_do_update(
            index_elements=list(word_totals.primary_key), set_=summed
        )
        await db.execute(merge, list(rows.values()))


async def add_incidents(db: Session, opened: Sequence[Incident]) -> None:
    """Count new incidents, by category and by word."""
    amounts = tally(opened, Metric.INCIDENTS)
    for category in Category:
        amounts.update(tally((one for one in opened if one.category is category), Metric(category)))
    await add(db, amounts)
    await add_words(db, opened, flagged=1)
