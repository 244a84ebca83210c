"""What the bot asks of Discord: its intents and permissions."""

import discord

INTENTS = discord.Intents(guilds=True, guild_messages=True, message_content=True)

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
    # To tell a moderator's deletion from a member's second thoughts.
    view_audit_log=True,
    # Only for the buttons and settings that delete and time out; the bot warns without them.
    manage_messages=True,
    moderate_members=True,
)


def invite_link(application_id: int) -> str:
    """The address that adds the bot to a server."""
    return discord.utils.oauth_url(application_id, permissions=PERMISSIONS)
