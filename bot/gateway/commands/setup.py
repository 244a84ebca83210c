"""/setup: the four choices that a server starts with, and a notice for its members."""

from typing import TYPE_CHECKING, Any, Literal

import discord
from discord import ButtonStyle, app_commands

from bot.errors import UserError
from bot.gateway.access import review_channel_problem
from bot.gateway.commands.buttons import CommandButton, answer, on_click
from bot.gateway.commands.changes import change_settings, chosen, setting_lines
from bot.gateway.commands.gate import Access, server_of
from bot.gateway.commands.pages import counted, panel
from bot.gateway.interactions import Interaction
from bot.moderation.settings import GuildSettings, Mode, Override, Removal

if TYPE_CHECKING:
    from bot.gateway.client import Client

PRESETS = {
    "relaxed": {"sensitivity": "low", "hate": "warn", "insult": "review", "swearing": "none"},
    "balanced": {"sensitivity": "normal", "hate": "warn", "insult": "warn", "swearing": "none"},
    "strict": {"sensitivity": "high", "hate": "warn", "insult": "warn", "swearing": "warn"},
}
_CLEARS = {"review channel": "review_channel_id", "moderator role": "moderator_role_id"}
_OFFERED_CHANNELS = 4
_NAMED_ROLES = 10
_MODERATING = discord.Permissions(administrator=True, manage_guild=True, manage_messages=True)


@app_commands.command(extras={"access": Access.MANAGER})
@app_commands.guild_only()
@app_commands.default_permissions(manage_guild=True)
@app_commands.describe(
    review_channel="A private channel for the review cards",
    moderator_role="Who may review, besides those with Manage Messages or Manage Server",
    preset="relaxed warns only of hate; balanced adds insults; strict adds swearing",
    mode="observe logs but messages nobody; paused reads nothing",
    clear="Go back to having none",
)
async def setup(
    interaction: Interaction,
    review_channel: discord.TextChannel | None = None,
    moderator_role: discord.Role | None = None,
    preset: Literal["relaxed", "balanced", "strict"] | None = None,
    mode: Literal["warn", "observe", "paused"] | None = None,
    clear: Literal["review channel", "moderator role"] | None = None,
) -> None:
    """Choose the review channel, the moderator role, a preset and the mode."""
    guild = server_of(interaction)
    if moderator_role and moderator_role.is_default():
        raise UserError("Nothing changed. Moderators read every incident, so not @everyone.")
    values: dict[str, Any] = {_CLEARS[clear]: None} if clear else {}
    values |= (PRESETS[preset] if preset else {}) | chosen(
        review_channel_id=review_channel and review_channel.id,
        moderator_role_id=moderator_role and moderator_role.id,
        mode=mode,
    )

    wanted = interaction.client.settings.get(guild.id).changed(**values)
    if review_channel and (problem := review_channel_problem(guild, wanted)):
        raise UserError(f"Nothing changed. {problem}")
    if review_channel and (onlookers := onlooker_problem(guild, wanted)):
        anyway = use_anyway.button("Use it anyway", review_channel.id, style=ButtonStyle.danger)
        del values["review_channel_id"]
        await _save(
            interaction, values, f"**The review channel is not changed.** {onlookers}", anyway
        )
    else:
        await _save(interaction, values)


@on_click(Access.MANAGER)
async def use_anyway(interaction: Interaction, channel_id: str) -> None:
    """Take a review channel that some roles besides the moderators' can read."""
    guild, values = server_of(interaction), {"review_channel_id": int(channel_id)}
    wanted = interaction.client.settings.get(guild.id).changed(**values)
    if problem := review_channel_problem(guild, wanted):
        raise UserError(f"Nothing changed. {problem}")
    await _save(interaction, values)


async def _save(
    interaction: Interaction, values: dict[str, Any], doubt: str | None = None, *more: CommandButton
) -> None:
    guild = server_of(interaction)
    settings = await change_settings(interaction, lambda current: current.changed(**values))
    shown = ("mode", "review_channel_id", "moderator_role_id", *Override.model_fields)
    lines = setting_lines(settings, *shown)
    if problem := doubt or review_channel_problem(guild, settings) or role_problem(guild, settings):
        lines += ["", problem]
    footer = "Next: /doctor checks the set-up, and /preview tries it on past messages."
    embed = panel("Saved" if values else "Set-up", lines, footer)
    await answer(interaction, [*more, offer_notice.button("Notice for members")], embed=embed)


def onlooker_problem(guild: discord.Guild, settings: GuildSettings) -> str | None:
    """Who else reads the review channel. Where a role lets members in, @everyone sees nothing."""
    channel = guild.get_channel(settings.review_channel_id or 0)
    onlookers = [
        role.mention
        for role in guild.roles
        if channel
        and channel.permissions_for(role).view_channel
        and not (role.is_bot_managed() or role.id == settings.moderator_role_id)
        and not role.permissions.value & _MODERATING.value
    ]
    if channel is None or not onlookers:
        return None
    named = ", ".join(onlookers[:_NAMED_ROLES]) + (" and others" * (len(onlookers) > _NAMED_ROLES))
    return f"Besides moderators, {named} can read {channel.mention}, and so every card in it."


def role_problem(guild: discord.Guild, settings: GuildSettings) -> str | None:
    """Why the moderator role cannot do its work."""
    if settings.moderator_role_id is None:
        return None
    if (role := guild.get_role(settings.moderator_role_id)) is None:
        return "The moderator role was deleted. Choose another with /setup."
    channel = guild.get_channel(settings.review_channel_id or 0)
    if channel and not channel.permissions_for(role).view_channel:
        return f"{role.mention} cannot see {channel.mention}. Add it in the channel's permissions."
    return None


@on_click(Access.MANAGER, new_message=True)
async def offer_notice(interaction: Interaction) -> None:
    """Show the notice, and a few channels where it could go."""
    guild = server_of(interaction)
    review_channel_id = interaction.client.settings.get(guild.id).review_channel_id
    likely = (interaction.channel, guild.rules_channel, guild.system_channel, *guild.text_channels)
    offered = {
        channel.id: channel.name
        for channel in likely
        if isinstance(channel, discord.TextChannel)
        and channel.id != review_channel_id
        and _may_post(interaction, channel)
    }
    buttons = [
        post_notice.button(f"Post in #{name[:60]}", channel_id, style=ButtonStyle.primary)
        for channel_id, name in list(offered.items())[:_OFFERED_CHANNELS]
    ]
    hint = "Not posted yet. For another channel, run /setup there, or copy the text."
    await answer(interaction, buttons, content=hint, embed=_notice(interaction.client, guild.id))


@on_click(Access.MANAGER)
async def post_notice(interaction: Interaction, channel_id: str) -> None:
    """Post the notice, which is the only answer to a command that members see."""
    guild = server_of(interaction)
    channel = guild.get_channel(int(channel_id))
    if not (isinstance(channel, discord.TextChannel) and _may_post(interaction, channel)):
        raise UserError("Both you and the bot need Send Messages and Embed Links there.")
    message = await channel.send(embed=_notice(interaction.client, guild.id))
    await answer(interaction, content=f"Posted: {message.jump_url}", embed=None)


def _may_post(interaction: Interaction, channel: discord.TextChannel) -> bool:
    return all(
        isinstance(member, discord.Member) and channel.permissions_for(member).embed_links
        for member in (interaction.user, channel.guild.me)
    )


def _notice(client: "Client", guild_id: int) -> discord.Embed:
    settings = client.settings.get(guild_id)
    lines = [
        "A bot called Reconsider reads messages here. When one looks hateful or insulting, "
        + (
            "it tells the author in private which words stood out, and shows the moderators."
            if settings.mode is Mode.WARN
            else "it shows the moderators. For now, it sends no warnings."
        ),
        "",
        "- It can be wrong. Every warning has a button that asks a moderator to look.",
        f"- It keeps only flagged or reported messages and what they replied to, for "
        f"{counted(settings.retention_days, 'day')}. Nothing is used for training.",
        "- **/mydata** shows, exports or erases what it holds about you, and stops its DMs.",
        "- To report a message, hold or right-click it, then **Apps > Report to moderators**.",
    ]
    if settings.removal is not Removal.OFF:
        lines.append("- A message that earns a warning is taken down.")
    if settings.ladder:
        lines.append("- Warnings that a moderator upholds can lead to time-outs.")
    if url := client.config.privacy.policy_url:
        lines += ["", f"Privacy policy: {url}"]
    return panel("How this server is moderated", lines)
