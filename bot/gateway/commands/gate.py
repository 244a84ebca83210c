"""What every command passes through: authorisation, a private acknowledgement, and errors."""

import math
from enum import Enum, auto
from typing import Any

import discord
from discord import app_commands

from bot.errors import UserError
from bot.gateway.access import require_moderator
from bot.gateway.interactions import Interaction, answering


class Access(Enum):
    """Who may use a command or a button. A command that names none is for moderators."""

    ANYONE = auto()
    MODERATOR = auto()
    MANAGER = auto()


def authorise(interaction: Interaction, access: Access) -> None:
    """Refuse someone who lacks the access. A server can override what Discord's picker hides."""
    if access is Access.ANYONE:
        return
    member = require_moderator(interaction)
    if access is Access.MANAGER and not member.guild_permissions.manage_guild:
        raise UserError("You need the Manage Server permission for that.")


def server_of(interaction: Interaction) -> discord.Guild:
    """The server where the interaction happened, which is the only one that it may read."""
    if interaction.guild is None:
        raise UserError("That works only in a server.")
    return interaction.guild


def install(tree: app_commands.CommandTree[Any]) -> None:
    """Put the gate before all of a tree's commands and their autocompletion."""
    tree.interaction_check = _admit  # type: ignore[method-assign]
    tree.error(_explain)


async def _admit(interaction: Interaction) -> bool:
    extras = interaction.command.extras if interaction.command else {}
    access = extras.get("access", Access.MODERATOR)
    if interaction.type is discord.InteractionType.autocomplete:
        try:
            authorise(interaction, access)
        except UserError:
            await interaction.response.autocomplete([])
            return False
        return True
    async with answering(interaction):
        authorise(interaction, access)
        # A form has to be the first response; all else gains time beyond Discord's 3 seconds.
        if not extras.get("form"):
            await interaction.response.defer(ephemeral=True, thinking=True)
        return True
    return False


async def _explain(interaction: Interaction, error: app_commands.AppCommandError) -> None:
    async with answering(interaction):
        match error:
            case app_commands.CommandInvokeError():
                raise error.original
            case app_commands.CommandOnCooldown():
                minutes = math.ceil(error.retry_after / 60)
                wait = "a minute" if minutes == 1 else f"{minutes} minutes"
                raise UserError(f"That is the limit for now. Please try again in {wait}.")
            case app_commands.TransformerError():
                raise UserError("The bot cannot see that channel. Is it a closed thread?")
            case app_commands.CommandNotFound() | app_commands.CommandSignatureMismatch():
                raise UserError("That command has changed. Restart Discord and try again.")
        raise error
