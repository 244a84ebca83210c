"""Resolving a whole burst at once."""

import re
from typing import Any, Self

import discord
from discord import ButtonStyle
from discord.utils import utcnow

from bot.errors import UserError
from bot.gateway.access import may_delete_in, outranks, require_moderator
from bot.gateway.interactions import Interaction, answering, row_of, tell
from bot.moderation.incidents import CLEARED, Incident, Status
from bot.storage import Session, bursts, cards, decisions, outbox
from bot.storage.bursts import Burst

CHUNK = 200
"""Incidents in one transaction, so that new ones never wait long."""

_BUTTONS = {
    "uphold": ("Uphold all", ButtonStyle.danger, "Upheld"),
    "dismiss": ("Dismiss all", ButtonStyle.success, "Dismissed"),
    "delete": ("Delete messages", ButtonStyle.secondary, "Deleting the messages of"),
    "reverse": ("Reverse all", ButtonStyle.secondary, "Reopened"),
}


def burst_view(burst: Burst) -> discord.ui.View:
    """The buttons name the last incident counted, so nobody rules on what they have not seen."""
    names = ["uphold", "dismiss"] if burst.statuses[Status.OPEN] else []
    if burst.statuses[Status.OPEN] or burst.statuses[Status.UPHELD]:
        names.append("delete")
    if burst.statuses[Status.UPHELD] or burst.statuses[Status.DISMISSED]:
        names.append("reverse")
    return row_of(*(BurstButton(name, burst.id, burst.last_incident_id) for name in names))


class BurstButton(
    discord.ui.DynamicItem[discord.ui.Button[Any]],
    template=r"burst:(?P<name>uphold|dismiss|delete|reverse):(?P<id>\d{1,18}):(?P<last>\d{1,18})",
):
    """One decision for many incidents. Appeals are left to be read one by one."""

    def __init__(self, name: str, burst_id: int, last_incident_id: int) -> None:
        label, style, _ = _BUTTONS[name]
        custom_id = f"burst:{name}:{burst_id}:{last_incident_id}"
        super().__init__(discord.ui.Button(label=label, style=style, custom_id=custom_id))
        self._name, self._burst_id, self._last = name, burst_id, last_incident_id

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction[Any], item: discord.ui.Item[Any], match: re.Match[str]
    ) -> Self:
        return cls(match["name"], int(match["id"]), int(match["last"]))

    async def callback(self, interaction: discord.Interaction[Any]) -> None:
        async with answering(interaction):
            moderator = require_moderator(interaction)
            await interaction.response.defer()
            done, refused = await self._resolve(interaction, moderator)
            if not (done or refused):
                raise UserError("Nothing in this burst is left for that; someone was quicker.")
            answer = f"{_BUTTONS[self._name][2]} {done:,} incident{'' if done == 1 else 's'}."
            if refused:
                answer += f" {refused:,} more need a higher role or another permission."
            await tell(interaction, answer)

    async def _resolve(
        self, interaction: Interaction, moderator: discord.Member
    ) -> tuple[int, int]:
        guild_id = moderator.guild.id
        done = refused = after = 0
        while True:
            async with interaction.client.storage.write() as db:
                page = await bursts.page(db, guild_id, self._burst_id, after, self._last, CHUNK)
                if not page:
                    await outbox.enqueue(db, [cards.burst_job(guild_id, self._burst_id)], utcnow())
                    return done, refused
                due = [incident for incident in page if self._applies(incident)]
                allowed = [incident for incident in due if self._permitted(moderator, incident)]
                await self._apply(db, interaction, allowed)
            done, refused, after = (
                done + len(allowed),
                refused + len(due) - len(allowed),
                page[-1].id,
            )

    def _applies(self, incident: Incident) -> bool:
        if incident.appealed_at or incident.text is None:
            return False
        if self._name == "delete":
            return incident.removable and incident.status not in (*CLEARED, Status.CORRECTED)
        if self._name == "reverse":
            return incident.status in (Status.UPHELD, Status.DISMISSED)
        return incident.status is Status.OPEN

    def _permitted(self, moderator: discord.Member, incident: Incident) -> bool:
        # Fetching hundreds of members would take minutes, so the role they posted with stands in.
        top_role = moderator.guild.get_role(incident.top_role_id or 0)
        deleters = (moderator, moderator.guild.me) if self._name == "delete" else ()
        return outranks(moderator, incident.member_id, top_role) and all(
            may_delete_in(deleter, incident.channel_id) for deleter in deleters
        )

    async def _apply(self, db: Session, interaction: Interaction, chosen: list[Incident]) -> None:
        client, actor_id, now = interaction.client, interaction.user.id, utcnow()
        if not chosen:
            return
        if self._name == "uphold":
            settings = client.settings.get(chosen[0].guild_id)
            await decisions.uphold(db, chosen, actor_id, settings, client.config.dms, now)
        elif self._name == "dismiss":
            await decisions.dismiss(db, chosen, actor_id, now)
        elif self._name == "delete":
            await decisions.remove(db, chosen, actor_id, now)
        else:
            await decisions.reopen(db, chosen, actor_id, now)
