"""docs/reference.md says what the code has: no more and no less."""

import json
import re
from pathlib import Path

import discord
import typer

from bot.cli.main import build
from bot.cli.simulator.session import HELP
from bot.cli.simulator.slash import slash_commands
from bot.cli.verdict import as_json
from bot.config import Config
from bot.gateway import commands
from bot.gateway.commands.gate import Access
from bot.readers import READERS
from bot.readers.records import TEXT_NAMES
from detector import Action, Analysis, Label, Scores, Word

PAGE = (Path(__file__).parents[1] / "docs" / "reference.md").read_text("utf-8")


def section(title):
    return re.search(rf"^(#+) {title}\n(.*?)(?=^\1 |^## |\Z)", PAGE, re.M | re.S)[2]


def rows(title, first=""):
    """A section's table rows whose first cell is code, by that cell."""
    lines = re.findall(rf"^\| `({first}[^`]*)` \|(.*)\|$", section(title), re.M)
    return {name: [cell.strip() for cell in rest.split("|")] for name, rest in lines}


def shell_commands(command, name):
    children = getattr(command, "commands", {})
    if not children or command.invoke_without_command:
        arguments = [p.name.upper() for p in command.params if p.param_type_name == "argument"]
        flags = {flag for p in command.params for flag in (*p.opts, *p.secondary_opts)}
        if name != "reconsider":
            yield " ".join([name, *arguments]), {flag for flag in flags if flag.startswith("--")}
    for child, value in children.items():
        yield from shell_commands(value, f"{name} {child}")


def test_shell_commands():
    documented = {
        name: set(re.findall(r"--[\w-]+", cells[0]))
        for name, cells in rows("Shell commands", "reconsider ").items()
    }
    assert documented == dict(shell_commands(typer.main.get_command(build()), "reconsider"))


def describe(option):
    name = f"**`{option.display_name}`**" if option.required else f"`{option.display_name}`"
    choices = ", ".join(choice.name.lower() for choice in option.choices)
    return f"{name} ({choices})" if choices else name


def test_slash_commands():
    client = discord.Client(intents=discord.Intents.none())
    client.tree = discord.app_commands.CommandTree(client)
    commands.register(client)
    actual = {
        f"/{name}": [
            command.extras.get("access", Access.MODERATOR).name.lower(),
            ", ".join(map(describe, command.parameters)),
        ]
        for name, command in slash_commands(client.tree).items()
    }
    assert {name: cells[:2] for name, cells in rows("Slash commands").items()} == actual
    for menu in client.tree.get_commands(type=discord.AppCommandType.message):
        assert menu.name in section("Slash commands")


def test_configuration():
    actual = {
        f"{name}.{key}": f"`{json.dumps(default)}`"
        for name, values in Config().model_dump().items()
        for key, default in values.items()
    }
    assert {key: cells[0] for key, cells in rows("Configuration", "[a-z]").items()} == actual


def test_json_fields():
    words = (Word("a", 0, 1, "a", 1.0),)
    verdict = as_json(Analysis("a", Label.NEITHER, Action.NONE, None, Scores(0, 0, 0), words))
    fields = rows("check and scan", "[a-z]")
    assert list(fields) == list(verdict)
    assert all(f"`{name}`" in fields["words"][0] for name in verdict["words"][0])


def test_file_kinds_and_column_names():
    named = set(re.findall(r"`([.a-z_]+)`", section("Files that scan reads")))
    assert named == {*READERS, *TEXT_NAMES} - {""}


def test_the_simulators_verbs():
    verbs = re.compile(r"(?<!\w):[a-z]+")
    assert set(verbs.findall(section("try"))) == set(verbs.findall(" ".join(HELP)))
