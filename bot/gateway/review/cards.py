"""An incident's card with its buttons, which carry all their state and so outlive a restart."""

import re
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Self

import discord
from discord import ButtonStyle
from discord.utils import utcnow

from bot.errors import UserError
from bot.gateway.access import require_moderator
from bot.gateway.interactions import Interaction, NoteForm, answering, row_of
from bot.gateway.review.embeds import incident_embed
from bot.gateway.review.rulings import Ruling
from bot.moderation.incidents import CLEARED, WAITING, Incident, Status
from bot.moderation.verdicts import strikes_since
from bot.storage import incidents

if TYPE_CHECKING:
    from bot.gateway.client import Client

_TIMEOUTS = {10: "10 minutes", 60: "1 hour", 1440: "1 day", 10080: "1 week"}
_STYLES = {"uphold": ButtonStyle.danger, "dismiss": ButtonStyle.success}
_SECOND_ROW = ("delete", "timeout", "note")
_RULINGS = {
    "uphold": Ruling.uphold,
    "dismiss": Ruling.dismiss,
    "allow": Ruling.allow,
    "delete": Ruling.delete,
    "reverse": Ruling.reverse,
}


async def card_for(client: "Client", incident: Incident) -> tuple[discord.Embed, discord.ui.View]:
    """The card as it should look now."""
    settings = client.settings.get(incident.guild_id)
    async with client.storage.read() as db:
        history = await incidents.history(db, incident.id)
        record = await incidents.record_before(db, incident, strikes_since(settings, utcnow()))
    buttons = (CardButton(name, incident.id, label) for name, label in _choices(incident).items())
    return incident_embed(incident, history, record, settings), row_of(*buttons)


def _choices(incident: Incident) -> dict[str, str]:
    if incident.text is None:
        return {}
    if incident.status in WAITING:
        choices = {"uphold": "Uphold", "dismiss": "Dismiss"}
        if word := incident.allowable_word:
            choices["allow"] = f'Dismiss and allow "{word.key[:25]}"'
    else:
        choices = {"reverse": "Reverse"}
    if incident.status not in (*CLEARED, Status.CORRECTED):
        if incident.removable:
            choices["delete"] = "Delete message"
        if not incident.webhook:
            choices["timeout"] = "Time out"
    return choices | {"note": "Note"}


class CardButton(
    discord.ui.DynamicItem[discord.ui.Button[Any]],
    template=r"card:(?P<name>uphold|dismiss|allow|delete|reverse|note|timeout|10|60|1440|10080)"
    r":(?P<incident>\d{1,18})",
):
    """A moderator's choice about one incident; a number for a name is minutes of time-out."""

    def __init__(self, name: str, incident_id: int, label: str | None) -> None:
        style = _STYLES.get(name, ButtonStyle.secondary)
        custom_id = f"card:{name}:{incident_id}"
        button: discord.ui.Button[Any] = discord.ui.Button(
            label=label, style=style, custom_id=custom_id
        )
        super().__init__(button, row=1 if name in _SECOND_ROW else 0)
        self._name, self._incident_id = name, incident_id

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction[Any], item: discord.ui.Item[Any], match: re.Match[str]
    ) -> Self:
        return cls(match["name"], int(match["incident"]), None)

    async def callback(self, interaction: discord.Interaction[Any]) -> None:
        async with answering(interaction):
            ruling = self._ruling(interaction)
            if self._name == "note":
                title = f"Note on #{self._incident_id}"
                form = NoteForm(title, "Note", self._note, required=True)
                await interaction.response.send_modal(form)
                return
            await interaction.response.defer()
            if self._name == "timeout":
                await self._ask_how_long(interaction, ruling)
            elif self._name.isdigit():
                await ruling.time_out(timedelta(minutes=int(self._name)))
                done = f"Upheld, and timed out for {_TIMEOUTS[int(self._name)]}."
                await interaction.edit_original_response(content=done, view=None)
            else:
                await self._rule(interaction, ruling)

    def _ruling(self, interaction: Interaction) -> Ruling:
        return Ruling(interaction.client, require_moderator(interaction), self._incident_id)

    async def _rule(self, interaction: Interaction, ruling: Ruling) -> None:
        try:
            await _RULINGS[self._name](ruling)
        finally:
            # Also after a refusal, which often means that this copy of the card was stale.
            with suppress(UserError):
                await _redraw(interaction, ruling)

    async def _note(self, interaction: Interaction, text: str) -> None:
        ruling = self._ruling(interaction)
        await ruling.note(text)
        await _redraw(interaction, ruling)

    async def _ask_how_long(self, interaction: Interaction, ruling: Ruling) -> None:
        await ruling.check_timeout()
        lengths = (CardButton(str(n), self._incident_id, label) for n, label in _TIMEOUTS.items())
        await interaction.followup.send(
            f"Uphold #{self._incident_id} and time the member out for how long?",
            view=row_of(*lengths),
            ephemeral=True,
        )


async def _redraw(interaction: Interaction, ruling: Ruling) -> None:
    """Update a moderator's private copy of a card. The outbox looks after the shared one."""
    incident = await ruling.incident()
    if interaction.message and interaction.message.id != incident.card_message_id:
        embed, view = await card_for(interaction.client, incident)
        # The command that showed this copy added buttons of its own.
        for item in discord.ui.View.from_message(interaction.message).children:
            if isinstance(item, discord.ui.Button) and not str(item.custom_id).startswith("card:"):
                view.add_item(discord.ui.Button(label=item.label, custom_id=item.custom_id, row=2))
        await interaction.edit_original_response(embed=embed, view=view)
