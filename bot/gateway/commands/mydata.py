"""/mydata: anyone's own data. In a server it covers that server; in a DM, all of them."""

import io

import discord
from discord import ButtonStyle, app_commands
from discord.utils import format_dt, utcnow

from bot.errors import UserError
from bot.gateway.commands.buttons import answer, on_click
from bot.gateway.commands.gate import Access
from bot.gateway.commands.incidents import PART_BYTES
from bot.gateway.commands.pages import counted, panel
from bot.gateway.commands.viewing import PAGE_SIZE, excerpt
from bot.gateway.interactions import Interaction
from bot.gateway.review.embeds import status_name
from bot.reports.personal import personal_file
from bot.storage import dms, erasure, member_data
from bot.storage.member_data import Person

REBUILD_BYTES = 32_000_000
"""A larger database is rebuilt by the daily sweep, so that no click can stall the bot."""


@app_commands.command(extras={"access": Access.ANYONE})
@app_commands.allowed_contexts(guilds=True, dms=True)
async def mydata(interaction: Interaction) -> None:
    """See, export or erase what this bot holds about you, and stop or resume its DMs."""
    await my_page.handler(interaction)


@on_click(Access.ANYONE)
async def my_page(interaction: Interaction, before: str = "") -> None:
    """What is held, with a page of the person's own messages."""
    person = _person(interaction)
    async with interaction.client.storage.read() as db:
        held = await member_data.count(db, person)
        stopped = await dms.is_opted_out(db, person.id)
        own = await member_data.own_incidents(db, person, PAGE_SIZE + 1, int(before or 0))
    lines = [
        f"Your flagged or reported messages: **{_capped(held.incidents)}**",
        f"Your messages that a flagged one replied to: **{_capped(held.quotes)}**",
        f"Your reports, appeals and other actions: **{_capped(held.actions)}**",
        f"Warning DMs: **{'stopped' if stopped else 'on'}**. Moderators see incidents either way.",
    ]
    if url := interaction.client.config.privacy.policy_url:
        lines.append(f"Privacy policy: {url}")
    for incident in own[:PAGE_SIZE]:
        when = f"[Message]({incident.link}), {format_dt(incident.created_at, 'R')}"
        lines += ["", f"{when} · {status_name(incident.status)}", excerpt(incident)]
    buttons = [
        my_export.button("Export", row=0),
        my_erase_prompt.button("Erase", row=0),
        my_dms.button(*(("Resume DMs", "on") if stopped else ("Stop DMs", "off")), row=0),
    ]
    if before:
        buttons.append(my_page.button("Newest"))
    if len(own) > PAGE_SIZE:
        buttons.append(my_page.button("Older", own[PAGE_SIZE - 1].id))
    footer = (
        "For all servers at once, use /mydata in a DM with the bot." if person.guild_id else None
    )
    await answer(interaction, buttons, embed=panel(f"Your data {_scope(person)}", lines, footer))


@on_click(Access.ANYONE)
async def my_dms(interaction: Interaction, state: str) -> None:
    """Stop or resume DMs from every server."""
    async with interaction.client.storage.write() as db:
        await dms.set_opt_out(db, interaction.user.id, state == "off")
    await my_page.handler(interaction)


@on_click(Access.ANYONE, new_message=True)
async def my_export(interaction: Interaction) -> None:
    """Answer with everything, as a file."""
    person = _person(interaction)
    name, data = await personal_file(interaction.client.storage, person, PART_BYTES)
    if len(data) > PART_BYTES:
        raise UserError("Your data is too large for Discord. Ask whoever runs the bot for it.")
    file = discord.File(io.BytesIO(data), name)
    await answer(interaction, content=f"Your data {_scope(person)}.", attachments=[file])


@on_click(Access.ANYONE)
async def my_erase_prompt(interaction: Interaction) -> None:
    """Say what erasure does, and ask again."""
    lines = [
        "This deletes your incidents and their review cards, your appeals and notes, and your "
        "name from anything else. It cannot be undone.",
        "",
        "Anonymous totals stay, as do your choice about DMs and any time-out that is running. "
        "If an incident of yours is still open, moderators are told that one was erased, but not "
        "whose. Your messages in Discord are not touched.",
    ]
    buttons = [my_erase.button("Erase my data", style=ButtonStyle.danger), my_page.button("Cancel")]
    title = f"Erase your data {_scope(_person(interaction))}?"
    await answer(interaction, buttons, embed=panel(title, lines))


@on_click(Access.ANYONE)
async def my_erase(interaction: Interaction) -> None:
    """Erase, and say how it went."""
    person = _person(interaction)
    erased = await erasure.erase(interaction.client.storage, person, utcnow(), REBUILD_BYTES)
    lines = [f"Your data {_scope(person)} is gone, with {counted(erased.incidents, 'incident')}."]
    if not erased.scrubbed:
        lines.append("Nobody can look it up any more. Its last traces on disk go within a day.")
    await answer(interaction, embed=panel("Erased", lines))


def _person(interaction: Interaction) -> Person:
    return Person(interaction.user.id, interaction.guild_id)


def _scope(person: Person) -> str:
    return "in this server" if person.guild_id else "in all servers"


def _capped(count: int) -> str:
    return f"{count:,}{'+' if count == member_data.COUNT_CAP else ''}"
