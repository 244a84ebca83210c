"""Prints whatever changed in the channels and DMs, and numbers the buttons."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import discord
import simcord
from rich.columns import Columns
from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.text import Text

from bot.cli.simulator.markdown import render_markdown
from bot.cli.simulator.server import Actor, Server
from bot.cli.terminal import literal

WIDTH = 88


@dataclass(frozen=True, slots=True)
class Button:
    """A button on screen, and the person in front of it."""

    number: int
    label: str
    custom_id: str
    message: discord.Message
    actor: Actor


@dataclass(frozen=True, slots=True)
class Shown:
    """A message as it was last printed."""

    state: object
    place: str
    buttons: list[Button]


def appearance(message: discord.Message) -> object:
    """What changes when a message is edited."""
    embeds = [embed.to_dict() for embed in message.embeds]
    return message.content, embeds, [row.to_dict() for row in message.components]


class Screen:
    """Everything that the members and the moderator can see, in one scrolling view."""

    def __init__(self, server: Server, console: Console) -> None:
        self.server = server
        self.console = console
        self.shown: dict[int, Shown] = {}
        self.numbered = 0

    @property
    def buttons(self) -> list[Button]:
        """The buttons that still work, newest first."""
        buttons = (button for shown in self.shown.values() for button in shown.buttons)
        return sorted(buttons, key=lambda button: -button.number)

    def note(self, text: str, style: str = "dim") -> None:
        self.console.print(literal(text, style))

    def posted(self, message: discord.Message) -> None:
        """Print a member's new message, which the bot may have taken down already."""
        self.shown[message.id] = Shown(appearance(message), "#general", [])
        self.print_chat(message, "#general")

    async def refresh(self) -> bool:
        """Print new, edited and deleted messages, and return whether the bot wrote any."""
        visible = {message.id: (message, place, actor) for message, place, actor in self.visible()}
        for gone in sorted(self.shown.keys() - visible.keys()):
            self.note(f"{self.shown.pop(gone).place}: a message was deleted")
        bot_wrote = False
        for message, place, actor in visible.values():
            state = appearance(message)
            before = self.shown.get(message.id)
            if before and before.state == state:
                continue
            buttons = list(self.number(message, actor))
            self.shown[message.id] = Shown(state, place, buttons)
            title = f"{place} (edited)" if before else place
            if message.author.bot:
                await self.print_bot_message(message, title, buttons)
                bot_wrote = True
            else:
                self.print_chat(message, title)
        return bot_wrote

    def visible(self) -> Iterator[tuple[discord.Message, str, Actor]]:
        server = self.server
        people = list(server.people.values())
        places: list[tuple[simcord.ChannelHandle, str, Actor]] = [
            *((server.general, "#general", person) for person in people),
            *((person.user.dm_channel, f"DM to {person.name}", person.user) for person in people),
            (server.review, "#mod-review, for moderators", server.moderator),
        ]
        for channel, place, viewer in places:
            for message in channel.history(viewer=viewer):
                private = message.flags.ephemeral and message.guild
                yield message, f"Only {viewer.name} can see this" if private else place, viewer

    def number(self, message: discord.Message, actor: Actor) -> Iterator[Button]:
        for row in message.components:
            for item in row.children if isinstance(row, discord.ActionRow) else ():
                if isinstance(item, discord.Button) and item.custom_id and not item.disabled:
                    self.numbered += 1
                    label = item.label or str(item.emoji)
                    yield Button(self.numbered, label, item.custom_id, message, actor)

    def print_chat(self, message: discord.Message, place: str) -> None:
        forwarded = "".join(f"(forwarded) {part.content}" for part in message.message_snapshots)
        author = (f"{message.author.name}: ", "bold")
        line = literal(message.content or forwarded)
        self.console.print(Text.assemble((f"{place}  ", "dim"), author, line))

    async def print_bot_message(
        self, message: discord.Message, title: str, buttons: list[Button]
    ) -> None:
        parts: list[RenderableType] = [self.markdown(message.content)] if message.content else []
        for embed in message.embeds:
            parts.extend(self.embed_parts(embed))
        for attachment in message.attachments:
            path = self.server.folder / Path(attachment.filename).name
            await attachment.save(path)
            parts.append(literal(f"File, kept until you quit: {path}", "dim"))
        if buttons:
            labels = (literal(f"[{one.number}] {one.label}", "bold cyan") for one in buttons)
            parts += ["", Columns(labels, padding=(0, 2))]
        colour = next((str(embed.colour) for embed in message.embeds if embed.colour), "blue")
        width = min(WIDTH, self.console.width)
        self.console.print(
            Panel(
                Group(*parts),
                title=literal(title, "bold"),
                title_align="left",
                border_style=colour,
                width=width,
            )
        )

    def embed_parts(self, embed: discord.Embed) -> Iterator[Text]:
        if embed.author.name:
            yield literal(embed.author.name, "dim")
        if embed.title:
            yield Text.assemble(self.markdown(embed.title), style="bold")
        if embed.description:
            yield self.markdown(embed.description)
        for field in embed.fields:
            value = self.markdown(field.value or "")
            gap = "\n" if not field.inline and ("\n" in value.plain or "▎" in value.plain) else " "
            if field.inline:
                value = Text(" · ").join(value.split())
            name = Text.assemble(self.markdown(field.name or ""), ":", style="bold")
            yield Text.assemble(name, gap, value)
        if embed.footer.text:
            yield literal(embed.footer.text, "dim")

    def markdown(self, source: str) -> Text:
        return render_markdown(source, self.server.names, keep_marks=not self.console.is_terminal)
