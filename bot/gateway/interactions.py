"""What all the bot's buttons and forms share."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

import discord

from bot.errors import UserError
from bot.storage import StorageError
from bot.workers import log_fault

if TYPE_CHECKING:
    from bot.gateway.client import Client

    Interaction = discord.Interaction[Client]
else:
    Interaction = discord.Interaction

NOTE_CHARACTERS = 500
_FORM_SECONDS = 15 * 60

log = logging.getLogger(__name__)


def row_of(*buttons: discord.ui.Item[Any]) -> discord.ui.View:
    """A view that only carries buttons; their registered classes handle the clicks."""
    view = discord.ui.View(timeout=None)
    for button in buttons:
        view.add_item(button)
    # A live view that timed out would unregister its buttons' classes for every message.
    view.stop()
    return view


async def tell(interaction: Interaction, text: str) -> None:
    """Answer so that only the person who clicked can see."""
    if interaction.response.is_done():
        await interaction.followup.send(text, ephemeral=True)
    else:
        await interaction.response.send_message(text, ephemeral=True)


@asynccontextmanager
async def answering(interaction: Interaction) -> AsyncIterator[None]:
    """Turn any failure into an answer, since discord.py would leave the click hanging."""
    try:
        yield
        return
    except StorageError as error:
        # Its text can name the operator's hosts and users.
        log.warning("A command or click failed. %s", error)
        answer = "The bot's database cannot be used just now. Please try again later."
    except UserError as error:
        answer = str(error)
    except discord.HTTPException as error:
        log.warning("Discord refused a step of a click: %d, code %d.", error.status, error.code)
        answer = "Discord did not take that. Check whether it went through, and try again."
    except Exception as error:
        log_fault("A click", error)
        answer = "Something went wrong. The details are in the bot's log."
    with suppress(discord.HTTPException):
        await tell(interaction, answer)


class NoteForm(discord.ui.Modal):
    """Asks for a few lines of text."""

    def __init__(
        self,
        title: str,
        label: str,
        submitted: Callable[[Interaction, str], Awaitable[None]],
        *,
        required: bool,
    ) -> None:
        super().__init__(title=title, timeout=_FORM_SECONDS)
        self._submitted = submitted
        self._text: discord.ui.TextInput[NoteForm] = discord.ui.TextInput(
            custom_id="note",
            style=discord.TextStyle.paragraph,
            required=required,
            max_length=NOTE_CHARACTERS,
        )
        self.add_item(discord.ui.Label(text=label, component=self._text))

    async def on_submit(self, interaction: discord.Interaction[Any]) -> None:
        async with answering(interaction):
            # A form that no button opened has no message whose update could be deferred.
            await interaction.response.defer(ephemeral=True, thinking=interaction.message is None)
            await self._submitted(interaction, self._text.value.strip())
