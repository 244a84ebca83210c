"""What each typed line does on the simulated server."""

import re

import discord
import simcord
from rich.table import Table

from bot.cli.simulator import slash
from bot.cli.simulator.forms import Form
from bot.cli.simulator.screen import Screen
from bot.cli.simulator.server import Actor, Server
from bot.cli.terminal import literal, printable
from bot.errors import UserError
from bot.gateway.commands.gate import Access

# The clock jumps this far before each message, past the bot's pause between DMs to one member.
SECONDS_BETWEEN_MESSAGES = 6 * 60
UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
MAX_MESSAGE = 2000
RAIDERS = 12

HELP = {
    "any text": "post it in #general",
    "/": "list the slash commands",
    "/command option:value": "run one as the moderator, such as /queue or /incidents show 1",
    ":click 3, :click Uphold": "press a button, by its number or name",
    ":edit TEXT, :delete": "change or remove your last message",
    ":report, :forward": "have someone else report or forward the last message",
    ":as NAME": "be alex or sam (members) or morgan (the moderator)",
    ":raid TEXT": f"have {RAIDERS} new accounts post it at once",
    ":wait 2d": "move the clock on, in s, m, h or d",
    ":help, :quit": "show this, or leave",
}


class Session:
    """One person at the keyboard, playing the members and the moderator."""

    def __init__(self, server: Server, screen: Screen) -> None:
        self.server = server
        self.screen = screen
        self.person = server.people["alex"]
        self.form: Form | None = None
        self.verbs = {
            "as": self.become,
            "click": self.click,
            "delete": self.delete,
            "edit": self.edit,
            "forward": self.forward,
            "help": self.help,
            "raid": self.raid,
            "report": self.report,
            "wait": self.wait,
        }

    async def handle(self, line: str) -> None:
        """Act on one line and show what follows."""
        verb, _, rest = line.removeprefix(":").partition(" ")
        try:
            if self.form:
                await self.fill(self.form, line)
            elif line.startswith("/"):
                await self.run_command(line)
            elif line.startswith(":") and verb in self.verbs:
                await self.verbs[verb](rest.strip())
            elif line:
                await self.post(line)
        except (UserError, simcord.SetupError, simcord.BackendError) as error:
            self.screen.note(str(error), "yellow")
        await self.server.settle()
        await self.screen.refresh()
        if self.form:
            self.screen.note(self.form.question, "bold cyan")

    async def post(self, text: str) -> None:
        if len(text) > MAX_MESSAGE:
            raise UserError(f"A message here has at most {MAX_MESSAGE:,} characters.")
        await self.server.env.advance_time(SECONDS_BETWEEN_MESSAGES)
        await self.screen.refresh()
        self.screen.posted(await self.person.send(self.server.general, text))
        await self.server.settle()
        if not await self.screen.refresh():
            self.screen.note("  The bot sends nothing.")

    async def run_command(self, line: str) -> None:
        commands = slash.slash_commands(self.server.client.tree)
        if line == "/":
            self.table({f"/{name}": command.description for name, command in commands.items()})
            return
        name, options = slash.parse(line, commands, self.server.entities)
        for_anyone = commands[name].extras.get("access") is Access.ANYONE
        actor = self.person if for_anyone else self.server.moderator
        self.open_form(actor, await actor.slash(self.server.general, name, **options))

    async def click(self, name: str) -> None:
        for button in self.screen.buttons:
            if name.casefold() in (str(button.number), button.label.casefold()):
                result = await button.actor.click(button.message, custom_id=button.custom_id)
                self.open_form(button.actor, result)
                return
        raise UserError("No such button now. Give its number or its name: `:click 3`.")

    def open_form(self, actor: Actor, result: simcord.InteractionResult) -> None:
        self.form = Form.from_result(actor, result)

    async def fill(self, form: Form, line: str) -> None:
        form.answer(line)
        if not form.fields:
            self.form = None
            await form.actor.submit_modal(form.shown, form.answers)

    def last_message(self, author: simcord.MemberActor | None = None) -> discord.Message:
        for message in reversed(self.server.general.history()):
            if not message.author.bot and (author is None or message.author.id == author.id):
                return message
        raise UserError("Post a message first.")

    def bystander(self, message: discord.Message) -> simcord.MemberActor:
        people = (self.person, *self.server.people.values())
        return next(person for person in people if person.id != message.author.id)

    async def edit(self, text: str) -> None:
        if not text:
            raise UserError("Give the new text: `:edit sorry, bad day`.")
        await self.person.edit(self.last_message(self.person), text)

    async def delete(self, _: str) -> None:
        await self.person.delete(self.last_message(self.person))

    async def forward(self, _: str) -> None:
        message = self.last_message()
        await self.bystander(message).forward(message, self.server.general)

    async def report(self, _: str) -> None:
        message = self.last_message()
        actor = self.bystander(message)
        [menu] = self.server.client.tree.get_commands(type=discord.AppCommandType.message)
        self.open_form(actor, await actor.context_menu(self.server.general, menu.name, message))

    async def become(self, name: str) -> None:
        self.person = slash.pick("The name", name, self.server.people)
        self.screen.note(f"You are now {self.person.name}.")

    async def raid(self, text: str) -> None:
        if not text:
            raise UserError("Give the text: `:raid you are all idiots`.")
        for _ in range(RAIDERS):
            await self.server.add_stranger().send(self.server.general, text)

    async def wait(self, duration: str) -> None:
        match = re.fullmatch(r"([0-9]{1,3}) ?([smhd])", duration)
        if not match:
            raise UserError("Give a time of up to three digits, such as 30s, 10m, 2h or 7d.")
        # In steps, since simcord gives each one a time limit.
        for _ in range(int(match[1])):
            await self.server.env.advance_time(UNITS[match[2]])
        self.screen.note(f"It is now {self.server.env.now():%d %b %Y %H:%M}.")

    async def help(self, _: str) -> None:
        self.table(HELP)

    def table(self, rows: dict[str, str]) -> None:
        table = Table.grid(padding=(0, 2))
        for left, right in rows.items():
            table.add_row(literal(left, "cyan"), printable(right))
        self.screen.console.print(table)
