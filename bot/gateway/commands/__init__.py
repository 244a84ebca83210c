"""The slash commands and the message menu, one module each."""

from typing import TYPE_CHECKING

from bot.gateway.commands import (
    check,
    doctor,
    gate,
    incidents,
    mydata,
    preview,
    queue,
    report,
    settings,
    setup,
    stats,
    words,
)
from bot.gateway.commands.buttons import CommandButton

if TYPE_CHECKING:
    from bot.gateway.client import Client


def register(client: "Client") -> None:
    """Add every command and its buttons to a client, behind the gate."""
    gate.install(client.tree)
    client.add_dynamic_items(CommandButton)
    for command in (
        setup.setup,
        doctor.doctor,
        settings.group,
        words.group,
        check.check,
        preview.build(),
        queue.queue,
        incidents.group,
        stats.stats,
        mydata.mydata,
        report.build(),
    ):
        client.tree.add_command(command)
