"""/stats: how moderation is going, with no figure about any one member."""

import asyncio
import io
from collections import Counter
from collections.abc import Mapping
from datetime import timedelta
from typing import Literal

import discord
from discord import app_commands
from discord.utils import utcnow

from bot.gateway.commands.buttons import answer
from bot.gateway.commands.gate import server_of
from bot.gateway.commands.pages import counted, panel
from bot.gateway.interactions import Interaction
from bot.gateway.quoting import escape
from bot.reports.chart import draw_chart
from bot.storage import statistics
from bot.storage.totals import Metric
from detector import Category

_SHOWN_WORDS = 6


@app_commands.command()
@app_commands.guild_only()
@app_commands.describe(days="How many days back, today included (30 unless you choose)")
async def stats(interaction: Interaction, days: Literal[7, 30, 90] = 30) -> None:
    """See a chart of incidents, and how often moderators agreed with the bot."""
    client, guild_id, today = interaction.client, server_of(interaction).id, utcnow().date()
    period = [today - timedelta(days=ago) for ago in reversed(range(days))]
    months = statistics.months_of(today, days)
    await client.intake.progress.save()
    async with client.storage.read() as db:
        daily = await statistics.daily(db, guild_id, period[0])
        words = {
            f"Top words ({category})": await statistics.flagged_words(
                db, guild_id, months, category
            )
            for category in Category
        }
        words["Most often dismissed"] = await statistics.dismissed_words(db, guild_id, months)

    embed = panel(f"The last {days} days", _figures({m: daily[m].total() for m in Metric}))
    for name, counts in words.items():
        if counts:
            embed.add_field(name=name, value=_leaders(counts), inline=False)
            embed.set_footer(text=f"Words are counted by the month, from 1 {months[0]:%B}.")
    series = {kind.capitalize(): daily[Metric(kind)] for kind in Category}
    series["Reported"] = daily[Metric.INCIDENTS] - sum(series.values(), Counter())
    bars = {name: [counts[day] for day in period] for name, counts in series.items()}
    chart = discord.File(io.BytesIO(await asyncio.to_thread(draw_chart, period, bars)), "stats.png")
    await answer(interaction, embed=embed.set_image(url=chart.uri), attachments=[chart])


def _figures(total: Mapping[Metric, int]) -> list[str]:
    decided = total[Metric.UPHELD] + total[Metric.DISMISSED]
    upheld = (
        f"**{total[Metric.UPHELD] / decided:.0%}** of {counted(decided, 'decision')}"
        if decided
        else "no decisions yet"
    )
    skipped = f" ({total[Metric.SKIPPED]:,} skipped)" if total[Metric.SKIPPED] else ""
    return [
        f"Messages read: **{total[Metric.READ]:,}**{skipped}",
        f"Incidents: **{total[Metric.INCIDENTS]:,}** ({total[Metric.REPORTED]:,} reported)",
        f"Warnings delivered: **{total[Metric.WARNED]:,}** ({total[Metric.DM_FAILED]:,} failed)",
        f"Self-corrections: **{total[Metric.SELF_CORRECTED]:,}**",
        f"Upheld: {upheld}",
        f"Appeals: **{total[Metric.APPEALED]:,}** ({total[Metric.OVERTURNED]:,} overturned)",
    ]


def _leaders(counts: Counter[str]) -> str:
    return ", ".join(f"{escape(word, 80)} ({n:,})" for word, n in counts.most_common(_SHOWN_WORDS))
