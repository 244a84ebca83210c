"""`reconsider incidents`: the log from the shell, while the bot runs or not."""

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot.errors import UserError
from bot.moderation.incidents import Status

if TYPE_CHECKING:
    from bot.storage import Storage

_LARGEST = 2**63 - 1

Server = Annotated[
    int | None,
    typer.Option(min=1, max=_LARGEST, metavar="ID", help="Needed if there are several servers."),
]
Member = Annotated[
    int | None, typer.Option(min=1, max=_LARGEST, metavar="ID", help="Only this member's.")
]
Channel = Annotated[
    int | None,
    typer.Option(min=1, max=_LARGEST, metavar="ID", help="Only in this channel and its threads."),
]
Kind = Annotated[
    Literal["hate", "insult", "swearing", "blocked", "report"] | None,
    typer.Option(case_sensitive=False, help="`report` is a reported message that was not flagged."),
]
State = Annotated[Status | None, typer.Option(case_sensitive=False, help="Only this status.")]
Word = Annotated[str | None, typer.Option(help="Only where this word or phrase was flagged.")]
Since = Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="From this day (UTC).")]
Until = Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="Up to and including it.")]
Someone = Annotated[int, typer.Argument(min=1, max=_LARGEST, help="Their Discord user ID.")]
Scope = Annotated[
    int | None, typer.Option(min=1, max=_LARGEST, metavar="ID", help="Only in this server.")
]

app = typer.Typer()


@app.callback(invoke_without_command=True)
def incidents(context: typer.Context) -> None:
    """List, show and export incidents, or hand over or erase a member's data."""
    if context.invoked_subcommand is None:
        list_incidents()


@app.command("list")
def list_incidents(
    server: Server = None,
    member: Member = None,
    channel: Channel = None,
    category: Kind = None,
    status: State = None,
    word: Word = None,
    since: Since = None,
    until: Until = None,
    limit: Annotated[int, typer.Option(min=1, help="How many to list.")] = 20,
) -> None:
    """List the newest incidents that match."""
    from bot.cli import incident_output
    from bot.reports.criteria import Typed, parse

    async def work(storage: "Storage") -> None:
        typed = Typed(category, status, word, since, until)
        wanted = parse(storage.cipher, await _server(storage, server), member, channel, typed)
        await incident_output.print_list(storage, wanted, limit)

    _with_storage(work)


@app.command()
def show(
    number: Annotated[int, typer.Argument(min=1, max=_LARGEST, help="The incident's number.")],
) -> None:
    """Show one incident with its full history."""
    from bot.cli import incident_output

    _with_storage(lambda storage: incident_output.print_incident(storage, number))


@app.command()
def export(
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A new file to write, in place of standard output."),
    ] = None,
    file_format: Annotated[
        Literal["csv", "json"] | None,
        typer.Option("--format", case_sensitive=False, help="csv, unless the file ends in .json."),
    ] = None,
    server: Server = None,
    member: Member = None,
    channel: Channel = None,
    category: Kind = None,
    status: State = None,
    word: Word = None,
    since: Since = None,
    until: Until = None,
) -> None:
    """Write every incident that matches, newest first: CSV for a spreadsheet, JSON for a script."""
    from bot.cli import incident_output
    from bot.reports.criteria import Typed, parse
    from bot.reports.export import Format

    is_json = output is not None and output.suffix.lower() == ".json"
    kind = Format(file_format or ("json" if is_json else "csv"))

    async def work(storage: "Storage") -> None:
        typed = Typed(category, status, word, since, until)
        wanted = parse(storage.cipher, await _server(storage, server), member, channel, typed)
        await incident_output.export(storage, wanted, kind, output)

    _with_storage(work)


@app.command("member")
def member_data(member: Someone, server: Scope = None) -> None:
    """Print what /mydata would export, for someone who can no longer use it."""
    from bot.reports.personal import personal_data
    from bot.storage.member_data import Person

    async def work(storage: "Storage") -> None:
        values = await personal_data(storage, Person(member, server))
        print(json.dumps(values, indent=2, ensure_ascii=sys.stdout.isatty()))

    _with_storage(work)


@app.command()
def erase(
    member: Someone,
    server: Scope = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase someone's data as /mydata would, if they can no longer use it."""
    from bot.storage import erasure
    from bot.storage.member_data import Person

    async def work(storage: "Storage") -> None:
        erased = await erasure.erase(storage, Person(member, server), datetime.now(UTC))
        print(f"Incidents erased: {erased.incidents:,}.")
        print("Their cards go within a day while the bot runs, or when it next starts.")
        if not erased.scrubbed:
            raise UserError("Traces remain in the database's files. Run this again to finish.")

    if not yes:
        scope = f"server {server}" if server else "every server"
        typer.confirm(f"Erase member {member} from {scope}? It cannot be undone.", abort=True)
    _with_storage(work)


def _with_storage(work: Callable[["Storage"], Awaitable[None]]) -> None:
    from bot.environment import database_url
    from bot.paths import data_folder
    from bot.storage import open_storage

    async def run() -> None:
        async with open_storage(data_folder(), database_url(), create=False) as storage:
            await work(storage)

    asyncio.run(run())


async def _server(storage: "Storage", chosen: int | None) -> int:
    from bot.storage import search

    async with storage.read() as db:
        known = await search.servers(db)
    if (chosen in known if chosen else len(known) == 1) or not known:
        return chosen or next(iter(known), 0)
    listed = ", ".join(map(str, known[:20])) + (", ..." if len(known) > 20 else "")
    raise UserError(f"Choose a server with --server. These have incidents: {listed}")
