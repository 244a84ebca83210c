"""`reconsider try`: the real bot on a simulated server, in the terminal."""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import AsyncExitStack, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.loading import SlurCheckOption, load_detector
from bot.cli.terminal import console

if TYPE_CHECKING:
    from bot.cli.simulator.session import Session

INTRODUCTION = (
    "This is the real bot and detector on a simulated server. Nothing reaches Discord, and "
    "nothing is kept.\nThe clock jumps six minutes before each message, since the bot sends a "
    "member one DM in five.\n"
)
EXAMPLES = (
    "anyone up for a game tonight?",
    "damn, that was a good round",
    "you are a stupid idiot",
)


def command(
    examples: Annotated[
        bool | None,
        typer.Option(help="Open with a few mild examples. The default, unless input is piped."),
    ] = None,
    slur_check: SlurCheckOption = True,
) -> None:
    """Try the bot on a simulated server, with no token.

    Type as a member, and see the channel, the DM and what moderators see. Slash commands and
    buttons work; `:help` says how. It also takes piped lines:
    `echo "you are an idiot" | reconsider try`
    """
    detector = load_detector(slur_check=slur_check)

    from bot.cli.simulator.screen import Screen
    from bot.cli.simulator.server import open_server
    from bot.cli.simulator.session import Session

    # The loop runs only while a line is handled, so Ctrl+C at the prompt is an ordinary one.
    with asyncio.Runner() as runner:
        stack = AsyncExitStack()
        server = runner.run(stack.enter_async_context(open_server(detector)))
        try:
            screen = Screen(server, console())
            session = Session(server, screen)
            screen.note(INTRODUCTION, "")
            for line in lines(session, examples=examples):
                if line == ":quit":
                    break
                runner.run(session.handle(line))
        finally:
            runner.run(stack.aclose())


def lines(session: "Session", *, examples: bool | None) -> Iterator[str]:
    """The examples, then what is piped in or typed."""
    first = "" if sys.stdin.isatty() else sys.stdin.readline().removeprefix("\ufeff")
    if not first if examples is None else examples:
        yield from EXAMPLES
        session.screen.note("\nYour turn:", "bold")
        yield ":help"
    if not sys.stdin.isatty():
        yield first.strip()
        yield from map(str.strip, sys.stdin)
        return
    with suppress(ImportError):
        import readline  # noqa: F401  (gives the prompt history and editing; not on Windows)
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            yield input(f"\n{session.person.name}> ").strip()
    print()
