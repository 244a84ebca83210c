"""The entry point: lists the sub-commands and turns faults into one line and an exit code."""

import os
import sys
from collections.abc import Iterable
from importlib import import_module, metadata
from typing import Annotated, NoReturn

import typer

from bot.cli.terminal import printable
from bot.errors import UserError
from detector import DetectorError

# Command: its module in this package, and its heading in the help.
COMMANDS = {
    "run": ("run", "Run the bot"),
    "try": ("try_", "Run the bot"),
    "doctor": ("doctor", "Run the bot"),
    "incidents": ("incidents", "Run the bot"),
    "backup": ("backup", "Run the bot"),
    "check": ("check", "Use the detector"),
    "scan": ("scan", "Use the detector"),
    "train": ("train", "Use the detector"),
    "evaluate": ("evaluate", "Use the detector"),
}

# Optional import: the extra that installs it.
EXTRAS = {
    "asyncpg": "postgres",
    "profanity_check": "peers",
    "pyarrow": "train",
    "scipy": "train",
    "sklearn": "train",
}

# Read by the libraries when they are first imported. Download progress stays on.
QUIET_LIBRARIES = {
    "HF_HUB_DISABLE_SYMLINKS_WARNING": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_VERBOSITY": "error",
    "TRANSFORMERS_VERBOSITY": "error",
}


def show_version(wanted: bool) -> None:
    if wanted:
        print(f"reconsider {metadata.version('reconsider-bot')}")
        raise typer.Exit


def options(
    version: Annotated[
        bool, typer.Option("--version", callback=show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """A Discord moderation bot that tells members, privately, which of their words hurt.

    New here? `reconsider try` needs no token and no server.
    """


def build(names: Iterable[str] = COMMANDS) -> typer.Typer:
    """Assemble the command. Its modules import heavy libraries only once they run."""
    app = typer.Typer(
        name="reconsider",
        callback=options,
        epilog="Exit codes: 0 done, 1 a fault that the message explains, 2 wrong usage, "
        "130 interrupted.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode="markdown",
        # Its tracebacks can show local variables, which hold tokens and members' text.
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in names:
        module_name, panel = COMMANDS[name]
        module = import_module(f"bot.cli.{module_name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name, rich_help_panel=panel)
        else:
            app.command(name, rich_help_panel=panel)(module.command)
    return app


def fail(message: str) -> NoReturn:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(1)


def main() -> None:
    """Run the command named on the command line."""
    for name, value in QUIET_LIBRARIES.items():
        os.environ.setdefault(name, value)
    for stream in (sys.stdin, sys.stdout):
        # Windows gives pipes a legacy code page, which cannot carry chat.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # A command starts sooner if the others are not imported.
    named = [word for word in sys.argv[1:2] if word in COMMANDS]
    try:
        build(named or COMMANDS)()
    except (UserError, DetectorError) as error:
        fail(str(error))
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if package not in EXTRAS:
            raise
        fail(
            f"This needs {package}, which is optional. Install it with: "
            f'{sys.executable} -m pip install "reconsider-bot[{EXTRAS[package]}]"'
        )
