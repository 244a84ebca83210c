"""Lists that fit a phone's screen."""

from collections.abc import Sequence

import discord

from bot.gateway.commands.buttons import Click, CommandButton, answer
from bot.gateway.interactions import Interaction
from bot.gateway.quoting import length

COLOUR = discord.Colour.blurple()
_PAGE_LINES = 25
_PAGE_LENGTH = 2000


def panel(title: str, lines: Sequence[str] = (), footer: str | None = None) -> discord.Embed:
    """The embed that every command answers with."""
    embed = discord.Embed(title=title, description="\n".join(lines) or None, colour=COLOUR)
    return embed.set_footer(text=footer) if footer else embed


def pages_of(lines: Sequence[str]) -> list[list[str]]:
    """Lines in runs that each fit an embed."""
    pages: list[list[str]] = [[]]
    room = _PAGE_LENGTH
    for line in lines:
        if pages[-1] and (len(pages[-1]) == _PAGE_LINES or length(line) >= room):
            pages.append([])
            room = _PAGE_LENGTH
        pages[-1].append(line)
        room -= length(line) + 1
    return pages


async def answer_page(
    interaction: Interaction, title: str, lines: Sequence[str], page: str, turn: Click, *state: str
) -> None:
    """Show one page of some lines; `turn` is called with `state` and the number of another."""
    pages = pages_of(lines)
    number = min(int(page), len(pages) - 1)
    buttons: list[CommandButton] = []
    if number:
        buttons.append(turn.button("Previous", *state, number - 1))
    if number + 1 < len(pages):
        buttons.append(turn.button("Next", *state, number + 1))
    footer = f"Page {number + 1} of {len(pages)}" if buttons else None
    await answer(interaction, buttons, embed=panel(title, pages[number], footer))


def counted(number: int, noun: str) -> str:
    """A number with its noun, plural where it should be."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
