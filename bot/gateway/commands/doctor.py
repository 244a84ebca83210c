"""/doctor: whether the bot can do its work in this server, and how to mend what it cannot."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta

import discord
from discord import app_commands
from discord.utils import utcnow

from bot.gateway.access import review_channel_problem
from bot.gateway.commands.buttons import answer
from bot.gateway.commands.changes import setting_lines
from bot.gateway.commands.gate import server_of
from bot.gateway.commands.pages import counted, panel
from bot.gateway.commands.setup import onlooker_problem, role_problem
from bot.gateway.extract import channel_chain
from bot.gateway.interactions import Interaction
from bot.gateway.quoting import escape
from bot.health import Health
from bot.moderation.settings import GuildSettings, Mode, Removal
from bot.storage import StorageError, search, statistics
from bot.storage.totals import Metric

_DAYS = 7
_NAMED_CHANNELS = 12

Finding = tuple[bool, str]
"""Whether all is well, and a sentence about it."""


@app_commands.command()
@app_commands.guild_only()
async def doctor(interaction: Interaction) -> None:
    """Check permissions, the review channel, DMs and the bot's load."""
    client, guild = interaction.client, server_of(interaction)
    settings = client.settings.get(guild.id)
    findings = [*_set_up(guild, settings), *_permissions(guild, settings)]
    try:
        findings += await _activity(interaction)
    except StorageError:
        findings.append((False, "The database cannot be used. Tell whoever runs the bot."))
    findings += _process(client.health())
    problems = sum(not well for well, _ in findings)
    findings.sort(key=lambda finding: finding[0])
    lines = [f"{'✅' if well else '⚠️'} {text}" for well, text in dict.fromkeys(findings)]
    embed = panel(f"{counted(problems, 'thing')} to look at" if problems else "All is well", lines)
    embed.colour = discord.Colour.gold() if problems else discord.Colour.green()
    await answer(interaction, embed=embed)


def _set_up(guild: discord.Guild, settings: GuildSettings) -> Iterator[Finding]:
    yield settings.mode is not Mode.PAUSED, setting_lines(settings, "mode")[0]
    problem = review_channel_problem(guild, settings)
    yield not problem, problem or f"Cards go to <#{settings.review_channel_id}>."
    if not problem and (onlookers := onlooker_problem(guild, settings)):
        yield False, onlookers
    if problem := role_problem(guild, settings):
        yield False, problem


def _permissions(guild: discord.Guild, settings: GuildSettings) -> Iterator[Finding]:
    held = {
        channel: channel.permissions_for(guild.me)
        for channel in guild.channels
        if not isinstance(channel, discord.CategoryChannel)
        and settings.ignored_channels.isdisjoint(channel_chain(channel))
    }
    hidden = [channel for channel, own in held.items() if not own.view_channel]
    if hidden:
        yield False, f"Cannot read {_named(hidden)}. Grant View Channel, or use /settings exempt."
    else:
        yield True, f"Reads {counted(len(held), 'channel')}: every one that is not exempt."
    needs = {
        "read_message_history": "Read Message History, for /preview and catching up,",
        "manage_messages": "Manage Messages, for deleting,",
    }
    if settings.removal is Removal.MASK:
        needs["send_messages"] = "Send Messages, for masked copies,"
    for name, label in needs.items():
        if lacking := [c for c, own in held.items() if own.view_channel and not getattr(own, name)]:
            yield False, f"Lacks {label} in {_named(lacking)}."
    if not guild.me.guild_permissions.moderate_members:
        yield False, "Lacks Timeout Members, so the Time out button and the ladder do nothing."
    if not guild.me.guild_permissions.view_audit_log:
        yield False, "Lacks View Audit Log, so a moderator's deletion passes for the author's own."


async def _activity(interaction: Interaction) -> list[Finding]:
    client, guild_id = interaction.client, server_of(interaction).id
    await client.intake.progress.save()
    async with client.storage.read() as db:
        daily = await statistics.daily(db, guild_id, utcnow().date() - timedelta(days=_DAYS - 1))
        waiting = await search.count_waiting(db, guild_id)
    total: Mapping[Metric, int] = {metric: daily[metric].total() for metric in Metric}
    skipped, sent, failed = total[Metric.SKIPPED], total[Metric.WARNED], total[Metric.DM_FAILED]
    read = f"In {_DAYS} days: {counted(total[Metric.READ], 'message')} read, {skipped:,} skipped"
    dms = f"In {_DAYS} days: {counted(sent, 'warning')} delivered, {failed:,} failed"
    more = "+" if waiting == search.WAITING_CAP else ""
    return [
        (not skipped, read + (" through overload or a fault." if skipped else ".")),
        (failed <= sent, dms + (". Each card says why." if failed else ".")),
        (True, f"Incidents waiting in /queue: {waiting:,}{more}."),
    ]


def _process(health: Health) -> Iterator[Finding]:
    """What all of the process's servers share. Its paths and hosts are not theirs to see."""
    yield True, f"Messages waiting to be read: {health.queue_depth:,}."
    if health.database_problem:
        yield False, "The database cannot be used. Tell whoever runs the bot."
    if health.dm_problem:
        yield False, escape(health.dm_problem, 600)
    if health.slur_check_problem:
        yield False, "The slur check is off. `reconsider doctor` tells whoever runs the bot why."
    else:
        yield True, "The slur check is on."


def _named(channels: Sequence[discord.abc.GuildChannel]) -> str:
    rest = len(channels) - _NAMED_CHANNELS
    named = ", ".join(channel.mention for channel in channels[:_NAMED_CHANNELS])
    return f"{named} and {rest} more" if rest > 0 else named
