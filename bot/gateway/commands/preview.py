"""/preview: what each sensitivity would have done with a channel's recent messages."""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import discord
from discord import app_commands

from bot.errors import UserError
from bot.gateway.commands.buttons import answer
from bot.gateway.commands.gate import server_of
from bot.gateway.commands.pages import counted, panel
from bot.gateway.extract import channel_chain, post_from
from bot.gateway.interactions import Interaction
from bot.gateway.quoting import quote
from bot.moderation.policy import Finding, in_channel, judge, rules_for
from bot.moderation.posts import Post
from bot.moderation.settings import GuildSettings
from detector import Action, Sensitivity

if TYPE_CHECKING:
    from bot.gateway.client import Client

MOST_MESSAGES = 500
PREVIEWS_A_MINUTE = 4
_CHUNK = 20
"""Posts in one call to the detector, so that live messages are read in between."""
_EXAMPLES = 3

Chat = discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.Thread


def build() -> app_commands.Command[Any, ..., None]:
    """The command, with a limit of its own for each server."""

    @app_commands.command()
    @app_commands.guild_only()
    @app_commands.checks.cooldown(PREVIEWS_A_MINUTE, 60, key=lambda i: i.guild_id)
    @app_commands.describe(
        channel="The channel to look at (this one unless you choose)",
        messages="How many of its latest messages (200 unless you choose)",
    )
    async def preview(
        interaction: Interaction,
        channel: Chat | None = None,
        messages: app_commands.Range[int, 1, MOST_MESSAGES] = 200,
    ) -> None:
        """See what each sensitivity would have done in a channel. Nothing is stored or sent."""
        chat = await _readable(interaction, channel or interaction.channel)
        await answer(interaction, embed=await _preview(interaction.client, chat, messages))

    return preview


async def _readable(interaction: Interaction, channel: object) -> Chat:
    """The bot's sight must not lend a moderator a channel that is closed to them."""
    member = interaction.user
    if not (isinstance(channel, Chat) and isinstance(member, discord.Member)):
        raise UserError("Choose a text channel, a voice channel or a thread.")
    for reader, who in ((member, "You need"), (server_of(interaction).me, "The bot needs")):
        held = channel.permissions_for(reader)
        if not (held.view_channel and held.read_message_history):
            raise UserError(f"{who} View Channel and Read Message History in {channel.mention}.")
        if isinstance(channel, discord.VoiceChannel | discord.StageChannel) and not held.connect:
            raise UserError(f"{who} Connect in {channel.mention} to read its chat.")
    private = isinstance(channel, discord.Thread) and channel.is_private()
    inside = channel.id == interaction.channel_id
    if private and not (inside or channel.permissions_for(member).manage_threads):
        raise UserError("To preview a private thread, run the command inside it.")
    return channel


async def _preview(client: "Client", channel: Chat, limit: int) -> discord.Embed:
    try:
        posts = [post async for one in channel.history(limit=limit) if (post := post_from(one))]
    except discord.Forbidden:
        raise UserError(f"Discord does not let the bot read {channel.mention}.") from None
    settings = in_channel(client.settings.get(channel.guild.id), channel_chain(channel))
    embed = panel(
        "Preview",
        [f"The latest {counted(len(posts), 'message')} from members in {channel.mention}."],
        "Exemptions and the limits on DMs are not applied. Nothing was stored or sent.",
    )
    # What a sensitivity lets pass, every lower one lets pass too.
    results: dict[Sensitivity, list[Finding]] = {}
    for sensitivity in reversed(Sensitivity):
        trial = settings.model_copy(update={"sensitivity": sensitivity})
        results[sensitivity] = await _flagged(client, posts, trial)
        posts = [finding.post for finding in results[sensitivity]]
    shown: set[tuple[int, Action]] = set()
    for sensitivity in Sensitivity:
        name = sensitivity.capitalize() + (" (now)" if sensitivity is settings.sensitivity else "")
        embed.add_field(name=name, value=_summary(results[sensitivity], shown), inline=False)
        shown |= {(finding.post.message_id, finding.action) for finding in results[sensitivity]}
    return embed


async def _flagged(client: "Client", posts: list[Post], settings: GuildSettings) -> list[Finding]:
    findings = []
    for start in range(0, len(posts), _CHUNK):
        chunk = posts[start : start + _CHUNK]
        texts = [passage.text for post in chunk for passage in post.passages]
        analyses = iter(await client.scorer.analyze(texts, rules_for(settings)))
        findings += [
            judge(post, list(islice(analyses, len(post.passages))), settings) for post in chunk
        ]
    return [finding for finding in findings if finding.action is not Action.NONE]


def _summary(findings: Sequence[Finding], shown: set[tuple[int, Action]]) -> str:
    """The counts, and examples of what this sensitivity adds to the one below."""
    warnings = sum(finding.action is Action.WARN for finding in findings)
    lines = [f"**{counted(warnings, 'warning')}**, {len(findings) - warnings:,} for review"]
    added = [one for one in findings if (one.post.message_id, one.action) not in shown]
    for finding in sorted(added, key=lambda one: one.action is not Action.WARN)[:_EXAMPLES]:
        text = quote(finding.analysis.text, finding.analysis.words, 200)
        lines.append(f"> {finding.action.capitalize()}: {text}")
    return "\n".join(lines)
