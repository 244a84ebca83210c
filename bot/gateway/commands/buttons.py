"""The buttons under commands' answers. Each carries its own state, and so outlives a restart."""

import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import discord
from discord import ButtonStyle

from bot.errors import UserError
from bot.gateway.commands.gate import Access, authorise
from bot.gateway.interactions import Interaction, answering, row_of

Handler = Callable[..., Awaitable[None]]


class CommandButton(
    discord.ui.DynamicItem[discord.ui.Button[Any]], template=r"cmd:(?P<name>\w+)(?P<state>.*)"
):
    """Routes a click to the handler that `on_click` registered under its name."""

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction[Any], item: discord.ui.Item[Any], match: re.Match[str]
    ) -> Self:
        return cls(discord.ui.Button(custom_id=match[0]))

    async def callback(self, interaction: discord.Interaction[Any]) -> None:
        _, name, *state = self.custom_id.split(":")
        async with answering(interaction):
            if (click := _CLICKS.get(name)) is None:
                raise UserError("That button is out of date. Run the command again.")
            authorise(interaction, click.access)
            await interaction.response.defer(ephemeral=True, thinking=click.new_message)
            await click.handler(interaction, *state)


@dataclass(frozen=True, slots=True)
class Click:
    """A kind of button. Its state never names a server: the interaction does."""

    handler: Handler
    access: Access
    new_message: bool

    def button(
        self, label: str, *state: object, style: ButtonStyle = ButtonStyle.secondary, row: int = 1
    ) -> CommandButton:
        """A button whose handler gets `state` back, as strings."""
        custom_id = ":".join(["cmd", self.handler.__name__, *map(str, state)])
        return CommandButton(
            discord.ui.Button(label=label, style=style, custom_id=custom_id), row=row
        )


_CLICKS: dict[str, Click] = {}


def on_click(access: Access, *, new_message: bool = False) -> Callable[[Handler], Click]:
    """Register a handler by its name. Its answer replaces the clicked message or follows it."""

    def register(handler: Handler) -> Click:
        _CLICKS[handler.__name__] = click = Click(handler, access, new_message)
        return click

    return register


async def answer(
    interaction: Interaction, buttons: Iterable[CommandButton] = (), **message: Any
) -> None:
    """Fill in the private answer to a command or a click."""
    view = row_of(*buttons)
    await interaction.edit_original_response(view=view if view.children else None, **message)
