"""Who may do what. Discord checks nothing for buttons, so every click comes through here."""

from typing import TYPE_CHECKING

import discord

from bot.errors import UserError
from bot.moderation.incidents import Incident
from bot.moderation.settings import GuildSettings

if TYPE_CHECKING:
    from bot.gateway.client import Client

_CARD_PERMISSIONS = {
    "view_channel": "View Channel",
    "send_messages": "Send Messages",
    "embed_links": "Embed Links",
}


def is_moderator(member: discord.Member, settings: GuildSettings) -> bool:
    """Whether a member has Manage Server, Manage Messages or the server's moderator role."""
    permissions = member.guild_permissions
    has_role = settings.moderator_role_id and member.get_role(settings.moderator_role_id)
    return bool(permissions.manage_guild or permissions.manage_messages or has_role)


def require_moderator(interaction: "discord.Interaction[Client]") -> discord.Member:
    """The moderator behind an interaction."""
    member = interaction.user
    if not isinstance(member, discord.Member) or not is_moderator(
        member, interaction.client.settings.get(member.guild.id)
    ):
        raise UserError("Only this server's moderators can do that.")
    return member


def outranks(actor: discord.Member, member_id: int, top_role: discord.Role | None) -> bool:
    """Discord's hierarchy: the owner is above all, and nobody else is above an equal."""
    if actor.id == actor.guild.owner_id:
        return True
    if member_id in (actor.id, actor.guild.owner_id):
        return False
    return top_role is None or top_role.is_default() or actor.top_role > top_role


async def find_member(guild: discord.Guild, member_id: int) -> discord.Member | None:
    """A member as they are now, or None if they have left. The bot keeps no member list."""
    try:
        return await guild.fetch_member(member_id)
    except discord.NotFound:
        return None


async def require_rank(moderator: discord.Member, incident: Incident) -> discord.Member | None:
    """Check that a moderator stands above an incident's member, and return that member."""
    member = None if incident.webhook else await find_member(moderator.guild, incident.member_id)
    if outranks(moderator, incident.member_id, member.top_role if member else None):
        return member
    if moderator.id == incident.member_id:
        raise UserError("This is about your own message, so another moderator must decide.")
    raise UserError("That member's role is not below yours, so someone higher must decide.")


def timeout_problem(guild: discord.Guild, member: discord.Member | None) -> str | None:
    """Why the bot cannot time a member out."""
    if member is None:
        return "They are not a member of this server."
    if not guild.me.guild_permissions.moderate_members:
        return "The bot lacks the Timeout Members permission."
    if member.guild_permissions.administrator:
        return "Discord lets nobody time out an owner or an administrator."
    if not outranks(guild.me, member.id, member.top_role):
        return "The bot's role must be above theirs, in Server Settings > Roles."
    return None


def may_delete_in(member: discord.Member, channel_id: int) -> bool:
    """Whether a member, or the bot, may delete others' messages in a channel."""
    channel = member.guild.get_channel_or_thread(channel_id)
    # An archived thread is not cached.
    permissions = channel.permissions_for(member) if channel else member.guild_permissions
    return permissions.manage_messages


def is_public(channel: discord.abc.GuildChannel) -> bool:
    """Whether @everyone can read a channel."""
    return channel.permissions_for(channel.guild.default_role).view_channel


def review_channel_problem(guild: discord.Guild, settings: GuildSettings) -> str | None:
    """Why no card can be posted."""
    if settings.review_channel_id is None:
        return "No review channel is chosen, so incidents wait in /queue. Choose one with /setup."
    channel = guild.get_channel(settings.review_channel_id)
    if channel is None:
        return "The review channel was deleted. Choose another with /setup."
    if is_public(channel):
        return f"Everyone can read {channel.mention}. Cards are posted only in a private channel."
    own = channel.permissions_for(guild.me)
    if missing := [label for name, label in _CARD_PERMISSIONS.items() if not getattr(own, name)]:
        return f"The bot lacks {', '.join(missing)} in {channel.mention}."
    return None
