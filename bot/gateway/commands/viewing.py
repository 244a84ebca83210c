"""Incidents as moderators browse them: a short list, a card and its full history."""

import textwrap
from collections.abc import Sequence

from discord.utils import format_dt

from bot.errors import UserError
from bot.gateway.commands.buttons import CommandButton, on_click
from bot.gateway.commands.gate import Access, server_of
from bot.gateway.commands.pages import answer_page
from bot.gateway.interactions import Interaction
from bot.gateway.quoting import escape, quote
from bot.gateway.review.cards import card_for
from bot.gateway.review.embeds import TITLES, describe, status_name
from bot.moderation.incidents import Incident
from bot.storage import incidents

PAGE_SIZE = 5
"""As many as one row of buttons can open."""
_RUN = 900


def excerpt(incident: Incident) -> str:
    """The flagged words and a little of what surrounds them."""
    if incident.text is None:
        return "> *The text has expired.*"
    return f"> {quote(incident.text, incident.words, 200) or '*No text.*'}"


def entry(incident: Incident) -> str:
    """An incident in a list."""
    heading = [f"**#{incident.id}**", TITLES[incident.category], status_name(incident.status)]
    if incident.slur:
        heading.append("slur")
    if incident.reported and incident.category:
        heading.append("reported")
    author = "A webhook" if incident.webhook else f"<@{incident.member_id}>"
    place = f"{author} in <#{incident.channel_id}>, {format_dt(incident.created_at, 'R')}"
    return f"{' · '.join(heading)}\n{place}\n{excerpt(incident)}\n"


def openers(listed: Sequence[Incident]) -> list[CommandButton]:
    """A row of buttons that open the incidents' cards."""
    return [open_incident.button(f"#{incident.id}", incident.id, row=0) for incident in listed]


@on_click(Access.MODERATOR, new_message=True)
async def open_incident(interaction: Interaction, number: str) -> None:
    """Answer with an incident's card, whose buttons work as in the review channel."""
    embed, view = await card_for(interaction.client, await _incident(interaction, number))
    view.add_item(open_history.button("Full history", number, row=2))
    await interaction.edit_original_response(embed=embed, view=view)


@on_click(Access.MODERATOR, new_message=True)
async def open_history(interaction: Interaction, number: str) -> None:
    """Answer with the first page of an incident's history."""
    await history_page.handler(interaction, number, "0")


@on_click(Access.MODERATOR)
async def history_page(interaction: Interaction, number: str, page: str) -> None:
    """The whole text and every event, where a card has room only for the latest."""
    incident = await _incident(interaction, number)
    async with interaction.client.storage.read() as db:
        history = await incidents.history(db, incident.id)
    runs = textwrap.wrap(incident.text or "", _RUN, break_on_hyphens=False)
    scores = ", ".join(f"{name} {score:.0%}" for name, score in incident.scores._asdict().items())
    lines = [
        f"{format_dt(incident.created_at)} Logged. Scores: {scores}.",
        *([f"> {escape(part, 2 * _RUN + 1)}" for part in runs] or [excerpt(incident)]),
        *(describe(event, 1200) for event in history),
    ]
    await answer_page(interaction, f"History of #{number}", lines, page, history_page, number)


async def _incident(interaction: Interaction, number: str) -> Incident:
    async with interaction.client.storage.read() as db:
        incident = await incidents.get(db, server_of(interaction).id, int(number))
    if incident is None:
        raise UserError(f"This server has no incident #{number}. It may have been erased.")
    return incident
