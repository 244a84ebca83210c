"""Autocompletion. Each function reads a bounded number of its own server's rows."""

from collections import Counter
from collections.abc import Iterable
from datetime import timedelta

from discord.app_commands import Choice
from discord.utils import utcnow

from bot.gateway.commands.gate import server_of
from bot.gateway.interactions import Interaction
from bot.gateway.review.embeds import TITLES, status_name
from bot.storage import search, statistics
from detector import Category

MOST_CHOICES = 25
_CHOICE_LENGTH = 100
_WORD_DAYS = 30
_DAYS_AGO = {0: "today", 1: "yesterday", 7: "a week ago", 30: "30 days ago", 90: "90 days ago"}


def matching(typed: str, labels: Iterable[tuple[str, str]]) -> list[Choice[str]]:
    """The values whose label holds what was typed, from pairs of value and label."""
    return [
        Choice(name=label[:_CHOICE_LENGTH], value=value)
        for value, label in labels
        if typed.strip().casefold() in label.casefold() and len(value) <= _CHOICE_LENGTH
    ][:MOST_CHOICES]


async def days(interaction: Interaction, typed: str) -> list[Choice[str]]:
    """A few dates, which also show the form that others take."""
    today = utcnow().date()
    dates = {str(today - timedelta(days=ago)): name for ago, name in _DAYS_AGO.items()}
    return matching(typed, ((day, f"{day} ({name})") for day, name in dates.items()))


async def flagged_words(interaction: Interaction, typed: str) -> list[Choice[str]]:
    """The words most often flagged lately."""
    guild_id, months = server_of(interaction).id, statistics.months_of(utcnow().date(), _WORD_DAYS)
    counts: Counter[str] = Counter()
    async with interaction.client.storage.read() as db:
        for category in Category:
            counts += await statistics.flagged_words(db, guild_id, months, category)
    return matching(typed, ((word, word) for word, _ in counts.most_common()))


async def dismissed_words(interaction: Interaction, typed: str) -> list[Choice[str]]:
    """The words most often dismissed lately that are not yet allowed."""
    guild_id, months = server_of(interaction).id, statistics.months_of(utcnow().date(), _WORD_DAYS)
    async with interaction.client.storage.read() as db:
        counts = await statistics.dismissed_words(db, guild_id, months)
    allowed = interaction.client.settings.get(guild_id).allowed
    return matching(typed, ((w, w) for w, _ in counts.most_common() if w not in allowed))


async def incident_numbers(interaction: Interaction, typed: str) -> list[Choice[int]]:
    """The latest incidents whose number starts as typed."""
    async with interaction.client.storage.read() as db:
        latest = await search.search(db, search.Filter(server_of(interaction).id), MOST_CHOICES)
    return [
        Choice(
            name=f"#{one.id} · {TITLES[one.category]} · {status_name(one.status)}"
            + (f" · {one.member_name[:40]}" if one.member_name else ""),
            value=one.id,
        )
        for one in latest.incidents
        if str(one.id).startswith(str(typed).strip().lstrip("#"))
    ]
