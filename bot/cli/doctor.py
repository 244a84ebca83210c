"""`reconsider doctor`: what stands between this computer and a running bot."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from bot.cli.terminal import console, literal

STYLES = {"ok": "green", "note": "yellow", "FAIL": "bold red"}


def command(
    config: Annotated[
        Path | None, typer.Option(help="The config.toml to check, if not the usual one.")
    ] = None,
) -> None:
    """Check the config, token, intent, key, database and models, and say how to mend each.

    It creates no database or key, and is safe while the bot runs. Exits with 1 if a check fails.
    """
    if asyncio.run(report(config)):
        raise typer.Exit(1)


async def report(config: Path | None) -> int:
    """Print each finding as it comes, and return how many are failures."""
    from bot.cli.checkup import Status, check_everything

    output = console()
    failures = 0
    async for part, status, detail in check_everything(config):
        failures += status is Status.FAIL
        line = Text.assemble((f"{status:<5}", STYLES[status]), (f"{part:<11}", "bold"))
        output.print(line + literal(detail), soft_wrap=True)
    verdict = f"{failures} to mend." if failures else "All is ready for `reconsider run`."
    output.print(f"\n{verdict}")
    return failures
