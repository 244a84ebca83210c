"""The DM's buttons. Clicks reach shard 0, which may not have the server, so no cache is used."""

import re
from typing import Any, Self

import discord
from discord.utils import utcnow

from bot.errors import UserError
from bot.gateway.interactions import Interaction, NoteForm, answering, row_of, tell
from bot.moderation.incidents import CLEARED, Incident, Status
from bot.storage import Session, decisions, dms, incidents

_LABELS = {"delete": "Delete my message", "appeal": "This was a mistake", "stop": "Stop these DMs"}
_APPEALABLE = (Status.OPEN, Status.UPHELD, Status.CORRECTED)


def warning_view(incident: Incident, *, bot_may_delete: bool) -> discord.ui.View:
    """The buttons that still make sense."""
    shown = {
        "delete": bot_may_delete and incident.removable and incident.status not in CLEARED,
        "appeal": incident.status in _APPEALABLE and not incident.appealed_at,
        "stop": True,
    }
    return row_of(
        *(DmButton(name, incident.guild_id, incident.id) for name in shown if shown[name])
    )


class DmButton(
    discord.ui.DynamicItem[discord.ui.Button[Any]],
    template=r"dm:(?P<name>delete|appeal|stop):(?P<guild>\d{1,19}):(?P<incident>\d{1,18})",
):
    """One of the warned member's three choices."""

    def __init__(self, name: str, guild_id: int, incident_id: int) -> None:
        style = discord.ButtonStyle.primary if name == "delete" else discord.ButtonStyle.secondary
        custom_id = f"dm:{name}:{guild_id}:{incident_id}"
        super().__init__(discord.ui.Button(label=_LABELS[name], style=style, custom_id=custom_id))
        self._name, self._guild_id, self._incident_id = name, guild_id, incident_id

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction[Any], item: discord.ui.Item[Any], match: re.Match[str]
    ) -> Self:
        return cls(match["name"], int(match["guild"]), int(match["incident"]))

    async def callback(self, interaction: discord.Interaction[Any]) -> None:
        async with answering(interaction):
            if self._name == "appeal":
                label = "What did we get wrong? (optional)"
                form = NoteForm("Ask a moderator to look", label, self._appeal, required=False)
                await interaction.response.send_modal(form)
                return
            await interaction.response.defer()
            await (self._delete if self._name == "delete" else self._stop)(interaction)

    async def _own_incident(self, db: Session, interaction: Interaction) -> Incident:
        incident = await incidents.get(db, self._guild_id, self._incident_id, lock=True)
        if incident is None or incident.member_id != interaction.user.id or incident.text is None:
            raise UserError("This warning has expired or was erased, so there is nothing to do.")
        return incident

    async def _appeal(self, interaction: Interaction, reason: str) -> None:
        async with interaction.client.storage.write() as db:
            incident = await self._own_incident(db, interaction)
            if incident.status in CLEARED:
                raise UserError("A moderator has already withdrawn this warning.")
            if incident.appealed_at:
                raise UserError("You have already appealed this warning.")
            await decisions.appeal(db, incident, reason, utcnow())
        await tell(interaction, "Thank you. A moderator will look, and you will hear back here.")

    async def _delete(self, interaction: Interaction) -> None:
        async with interaction.client.storage.read() as db:
            incident = await self._own_incident(db, interaction)
        if not incident.removable:
            raise UserError("That message is already gone.")
        channel = interaction.client.get_partial_messageable(incident.channel_id)
        try:
            await channel.get_partial_message(incident.message_id).delete()
        except discord.NotFound:
            raise UserError("That message is already gone.") from None
        except discord.Forbidden:
            raise UserError(f"I may not delete it there, but you can: {incident.link}") from None
        await tell(interaction, "Deleted. Thank you.")

    async def _stop(self, interaction: Interaction) -> None:
        async with interaction.client.storage.write() as db:
            await dms.set_opt_out(db, interaction.user.id, True)
        await tell(
            interaction,
            "You will get no more of these DMs. Moderators still see flagged messages. "
            "To get them again, use /mydata.",
        )
