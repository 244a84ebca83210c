"""Reading the totals behind /stats and /doctor. Nothing here touches the incidents."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

from sqlalchemy import Column, ColumnElement, select, union_all

from bot.storage.session import Session
from bot.storage.tables import daily_totals, word_totals
from bot.storage.totals import Metric
from detector import Category

_LEADERS_A_MONTH = 20
_words = word_totals.c


def months_of(today: date, days: int) -> list[date]:
    """The first day of each month that the last `days` days touch, earliest first."""
    return sorted({(today - timedelta(days=ago)).replace(day=1) for ago in range(days)})


async def daily(db: Session, guild_id: int, since: date) -> defaultdict[Metric, Counter[date]]:
    """Each metric's total on each day from `since`."""
    ours = (daily_totals.c.guild_id == guild_id, daily_totals.c.day >= since)
    totals: defaultdict[Metric, Counter[date]] = defaultdict(Counter)
    for row in await db.execute(select(daily_totals).where(*ours)):
        totals[Metric(row.metric)][row.day] = row.total
    return totals


async def flagged_words(
    db: Session, guild_id: int, months: Sequence[date], category: Category
) -> Counter[str]:
    """In how many of a category's incidents each leading word had high salience."""
    return await _leaders(db, guild_id, months, _words.flagged, [category])


async def dismissed_words(db: Session, guild_id: int, months: Sequence[date]) -> Counter[str]:
    """How often each leading word's incidents were dismissed."""
    return await _leaders(db, guild_id, months, _words.dismissed, list(Category))


async def _leaders(
    db: Session, guild_id: int, months: Sequence[date], count: Column[int], kinds: list[Category]
) -> Counter[str]:
    """Exact sums for the words that lead in some month; the long tail is never read."""
    ours: list[ColumnElement[bool]] = [_words.guild_id == guild_id]
    if count is _words.flagged:
        ours.append(_words.category.in_(kinds))
    ranked = select(_words.word_hash).where(*ours, count > 0).order_by(count.desc())
    tops = [ranked.where(_words.month == month).limit(_LEADERS_A_MONTH) for month in months]
    leaders = await db.execute(union_all(*(select(top.subquery()) for top in tops)))
    query = select(_words.word, count).where(
        _words.guild_id == guild_id,
        _words.month.in_(months),
        _words.category.in_(kinds),
        _words.word_hash.in_(set(leaders.scalars())),
    )
    sums: Counter[str] = Counter()
    for word, total in await db.execute(query):
        sums[db.cipher.decrypt(word)] += total
    return +sums
