"""/incidents: search the log, open one incident, or export."""

import io
from typing import Any, Literal

import discord
from discord import app_commands
from discord.app_commands import Choice

from bot.gateway.commands import filters, suggestions
from bot.gateway.commands.buttons import answer, on_click
from bot.gateway.commands.gate import Access, server_of
from bot.gateway.commands.pages import counted, panel
from bot.gateway.commands.viewing import PAGE_SIZE, entry, open_incident, openers
from bot.gateway.interactions import Interaction
from bot.gateway.review.embeds import status_name
from bot.moderation.incidents import Status
from bot.reports import criteria
from bot.reports.export import Format, Part, write_export
from bot.storage import search

PART_INCIDENTS = 5_000
PART_BYTES = 8_000_000
"""Discord takes 10 MiB, and one more incident with its history must still fit."""

Place = (
    discord.TextChannel
    | discord.VoiceChannel
    | discord.StageChannel
    | discord.ForumChannel
    | discord.Thread
)

group = app_commands.Group(name="incidents", description="The log of incidents.", guild_only=True)


def _with_filters(callback: Any) -> Any:
    """Describe the options that list and export share."""
    app_commands.describe(
        member="Only this member's",
        channel="Only in this channel and its threads",
        category="Only this category; report is a reported message that was not flagged",
        status="Only this status",
        word="Only where this word or phrase was flagged",
        since="From this day (UTC), as 2026-01-31",
        until="Up to and including this day (UTC)",
    )(callback)
    app_commands.choices(
        category=[Choice(name=name.capitalize(), value=name) for name in search.CATEGORIES],
        status=[Choice(name=status_name(status), value=status.value) for status in Status],
    )(callback)
    return app_commands.autocomplete(
        word=suggestions.flagged_words, since=suggestions.days, until=suggestions.days
    )(callback)


@group.command(name="list")
@_with_filters
async def list_incidents(
    interaction: Interaction,
    member: discord.User | None = None,
    channel: Place | None = None,
    category: str | None = None,
    status: str | None = None,
    word: app_commands.Range[str, 1, 100] | None = None,
    since: str | None = None,
    until: str | None = None,
) -> None:
    """Search this server's incidents, newest first."""
    wanted = _filter(interaction, member, channel, category, status, word, since, until)
    await _list(interaction, wanted, None, newer=False, content=filters.in_words(wanted, word))


@group.command()
@app_commands.describe(number="The incident's number")
@app_commands.autocomplete(number=suggestions.incident_numbers)
async def show(interaction: Interaction, number: int) -> None:
    """Open one incident, with its history and the buttons to decide it."""
    await open_incident.handler(interaction, str(number))


@group.command()
@_with_filters
@app_commands.rename(file_format="format")
@app_commands.describe(file_format="csv for a spreadsheet (the default), json for a script")
async def export(
    interaction: Interaction,
    file_format: Literal["csv", "json"] = "csv",
    member: discord.User | None = None,
    channel: Place | None = None,
    category: str | None = None,
    status: str | None = None,
    word: app_commands.Range[str, 1, 100] | None = None,
    since: str | None = None,
    until: str | None = None,
) -> None:
    """Download this server's incidents, newest first."""
    wanted = _filter(interaction, member, channel, category, status, word, since, until)
    await export_part.handler(interaction, filters.pack(wanted), file_format, search.MAX_NUMBER)


@on_click(Access.MODERATOR)
async def list_page(interaction: Interaction, packed: str, way: str, beyond: str) -> None:
    """The page of a search on one side of an incident."""
    wanted = filters.unpack(server_of(interaction).id, packed)
    await _list(interaction, wanted, int(beyond), newer=way == "new")


@on_click(Access.MODERATOR, new_message=True)
async def export_part(interaction: Interaction, packed: str, name: str, beyond: str) -> None:
    """One file of an export, with a button for the next."""
    wanted = filters.unpack(server_of(interaction).id, packed)
    file = io.BytesIO()
    written = await write_export(
        interaction.client.storage,
        wanted,
        Format(name),
        file,
        Part(int(beyond), PART_INCIDENTS, PART_BYTES),
    )
    if not (written.incidents or written.resume):
        await answer(interaction, content="No incidents match.")
        return
    text = (
        f"{counted(written.incidents, 'incident')}. The file holds members' text, so keep it safe."
    )
    buttons, filename = [], "incidents"
    if int(beyond) != search.MAX_NUMBER:
        filename += f"-before-{beyond}"
    if written.resume:
        text += " Older incidents are in the next part."
        buttons.append(export_part.button("Next part", packed, name, written.resume))
    file.seek(0)
    attachment = discord.File(file, f"{filename}.{name}")
    await answer(interaction, buttons, content=text, attachments=[attachment])


def _filter(
    interaction: Interaction, member: discord.User | None, channel: Place | None, *typed: str | None
) -> search.Filter:
    return criteria.parse(
        interaction.client.storage.cipher,
        server_of(interaction).id,
        member.id if member else None,
        channel.id if channel else None,
        criteria.Typed(*typed),
    )


async def _list(
    interaction: Interaction,
    wanted: search.Filter,
    beyond: int | None,
    *,
    newer: bool,
    **message: Any,
) -> None:
    async with interaction.client.storage.read() as db:
        found = await search.search(db, wanted, PAGE_SIZE, beyond, newer=newer)
    if newer and found.resume is None:
        await _list(interaction, wanted, None, newer=False)
        return
    listed = found.incidents[::-1] if newer else found.incidents
    behind = beyond and (beyond + 1 if newer else beyond - 1)
    edges = {"new": found.resume, "old": behind} if newer else {"new": behind, "old": found.resume}
    buttons = openers(listed) + [
        list_page.button(label, filters.pack(wanted), way, edges[way])
        for way, label in (("new", "Newer"), ("old", "Older"))
        if edges[way]
    ]
    lines = [entry(incident) for incident in listed]
    if found.resume and len(listed) < PAGE_SIZE:
        onward = "Newer" if newer else "Older"
        lines.append(f"Searched as far as #{found.resume}. Tap **{onward}** to search on.")
    nothing = "No more incidents match." if beyond else "No incidents match."
    embed = panel("Incidents", lines or [nothing], "Tap a number to open it." if listed else None)
    await answer(interaction, buttons, embed=embed, **message)
