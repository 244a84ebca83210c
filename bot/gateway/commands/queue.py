"""/queue: what waits for a decision, worst first."""

from datetime import timedelta

from discord import app_commands
from discord.utils import utcnow

from bot.gateway.commands.buttons import answer, on_click
from bot.gateway.commands.gate import Access, server_of
from bot.gateway.commands.pages import counted, panel
from bot.gateway.commands.viewing import PAGE_SIZE, entry, openers
from bot.gateway.interactions import Interaction
from bot.storage import search, statistics
from bot.storage.totals import Metric


@app_commands.command()
@app_commands.guild_only()
async def queue(interaction: Interaction) -> None:
    """Review what is waiting for a decision, worst first."""
    await queue_page.handler(interaction)


@on_click(Access.MODERATOR)
async def queue_page(interaction: Interaction, way: str = "next", *place: str) -> None:
    """The page on one side of a place in the queue, or the first page."""
    guild_id, back = server_of(interaction).id, way == "back"
    async with interaction.client.storage.read() as db:
        total = await search.count_waiting(db, guild_id)
        daily = await statistics.daily(db, guild_id, utcnow().date() - timedelta(days=6))
        beyond = [int(part) for part in place]
        found = await search.waiting(db, guild_id, PAGE_SIZE + 1, beyond, worse=back)
    more, page = len(found) > PAGE_SIZE, found[:PAGE_SIZE]
    if place and (not page or (back and not more)):
        await queue_page.handler(interaction)
        return
    if back:
        page.reverse()
    listed = [incident for _, incident in page]
    buttons = openers(listed)
    if place:
        buttons.append(queue_page.button("Previous", "back", page[0][0], listed[0].id))
    if more:
        buttons.append(queue_page.button("Next", "next", page[-1][0], listed[-1].id))
    buttons.append(queue_page.button("Refresh"))
    if listed:
        title = f"Queue: {total:,}{'+' if total == search.WAITING_CAP else ''} waiting"
        lines = [entry(incident) for incident in listed]
        embed = panel(title, lines, "Appeals first, then the worst. Tap a number to decide.")
    else:
        embed = panel("Queue", ["Nothing is waiting."])
    if erased := daily[Metric.ERASED].total():
        text = f"{counted(erased, 'open incident')} went when members erased their data."
        embed.add_field(name="In the last week", value=text)
    await answer(interaction, buttons, embed=embed)
