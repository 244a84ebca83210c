"""Skipping a flood's messages before discord.py builds objects from them.

Commands arrive on the same socket, behind the flood, and have three seconds. Building a `Message`
costs several times as much as receiving it, and discord.py has no public hook between the two.
"""

from collections.abc import Callable
from typing import Any

import discord


def shed_early(client: discord.Client, sheds: Callable[[int], bool]) -> None:
    """Drop a member's new message, unparsed, whenever `sheds` says so of its server."""
    parsers = client._connection.parsers
    parse = parsers["MESSAGE_CREATE"]

    def parse_unless_shed(data: dict[str, Any]) -> None:
        by_a_person = "webhook_id" in data or not data["author"].get("bot")
        if not (by_a_person and "guild_id" in data and sheds(int(data["guild_id"]))):
            parse(data)

    parsers["MESSAGE_CREATE"] = parse_unless_shed
