"""Turns a typed line such as `/incidents list member:@alex` into a slash command."""

import re
from collections.abc import Mapping
from typing import Any

import discord
from discord import AppCommandOptionType as Kind
from discord import app_commands

from bot.errors import UserError

Command = app_commands.Command[Any, ..., Any]
YES_OR_NO = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
ENTITIES = (Kind.user, Kind.channel, Kind.role, Kind.mentionable)


def slash_commands(tree: app_commands.CommandTree[Any]) -> dict[str, Command]:
    """Every command that can be run, by its full name."""
    commands = tree.walk_commands(type=discord.AppCommandType.chat_input)
    return {c.qualified_name: c for c in commands if isinstance(c, app_commands.Command)}


def usage(command: Command) -> str:
    """The command with its options; the optional ones in brackets."""
    options = (
        f"{option.display_name}:…" if option.required else f"[{option.display_name}:…]"
        for option in command.parameters
    )
    return " ".join([f"/{command.qualified_name}", *options])


def parse(
    line: str, commands: Mapping[str, Command], entities: Mapping[str, object]
) -> tuple[str, dict[str, object]]:
    """Return the command's name and its options. Text before any name fills the first option."""
    typed = line.removeprefix("/").strip()
    name = next((name for name in commands if f"{typed.lower()} ".startswith(f"{name} ")), None)
    if name is None:
        group = typed.lower().partition(" ")[0]
        near = [usage(command) for name, command in commands.items() if name.startswith(group)]
        raise UserError("\n".join(["Try:", *near]) if near else "No such command. / lists them.")
    command = commands[name]
    options = {option.display_name: option for option in command.parameters}
    names = "|".join(map(re.escape, options)) or "(?!)"
    first, *rest = re.split(rf"\s({names}):", typed[len(name) :])
    values = dict(zip(rest[::2], rest[1::2], strict=True))
    if first.strip():
        free = next((key for key in options if key not in values), None)
        if free is None or re.match(r"\s*\w+:\S", first):
            raise UserError(f"Usage: {usage(command)}")
        values[free] = first
    if any(option.required and key not in values for key, option in options.items()):
        raise UserError(f"Usage: {usage(command)}")
    return name, {
        key: convert(options[key], text.strip(), entities) for key, text in values.items()
    }


def convert(option: app_commands.Parameter, text: str, entities: Mapping[str, object]) -> object:
    name = option.display_name
    if option.choices:
        return pick(name, text, {choice.name: choice.value for choice in option.choices})
    if option.type in ENTITIES:
        return pick(name, text, entities)
    if option.type is Kind.boolean:
        return pick(name, text, YES_OR_NO)
    if option.type is Kind.string:
        return text
    try:
        return int(text.removeprefix("#")) if option.type is Kind.integer else float(text)
    except ValueError:
        raise UserError(f"{name} takes a number.") from None


def pick(name: str, text: str, choices: Mapping[str, Any]) -> Any:
    """The choice that was typed, in any letter case, with or without its @ or #."""
    for label, value in choices.items():
        if label.lstrip("@#").casefold() == text.lstrip("@#").casefold():
            return value
    raise UserError(f"{name} is one of: {', '.join(choices)}")
