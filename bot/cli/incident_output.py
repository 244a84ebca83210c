"""What `reconsider incidents` prints and writes."""

import sys
import tempfile
from pathlib import Path

from rich.table import Table
from rich.text import Text

from bot.cli.terminal import console, literal
from bot.errors import UserError
from bot.moderation.incidents import Incident
from bot.reports.export import Format, event_line, record, write_export
from bot.storage import Storage, incidents, search

_EXCERPT = 200


async def print_list(storage: Storage, wanted: search.Filter, limit: int) -> None:
    """Print up to `limit` matches, two lines each, as they are found."""
    out, left, resume = console(), limit, None
    while left:
        async with storage.read() as db:
            found = await search.search(db, wanted, min(left, search.BATCH), resume)
        if found.incidents:
            out.print(Text("\n").join(map(_entry, found.incidents)), soft_wrap=True)
        left -= len(found.incidents)
        if (resume := found.resume) is None:
            break
    if left == limit:
        console(stderr=True).print("No incidents match.")
    elif resume:
        console(stderr=True).print("Raise --limit, or use export, for older ones.")


async def print_incident(storage: Storage, number: int) -> None:
    """Print every field of one incident."""
    async with storage.read() as db:
        if (incident := await search.in_any_server(db, number)) is None:
            raise UserError(f"There is no incident #{number}. It may have been erased.")
        values = record(incident, await incidents.history(db, number))
    values["words"] = ", ".join(values["words"])
    values["history"] = "\n".join(" ".join(event_line(one).split()) for one in values["history"])
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim")
    table.add_column(overflow="fold")
    for name, value in values.items():
        if name == "text":
            table.add_row(name, _marked(incident))
        elif value not in (None, ""):
            table.add_row(name.replace("_", " "), literal(str(value)))
    console().print(table)


async def export(storage: Storage, wanted: search.Filter, kind: Format, path: Path | None) -> None:
    """Stream the matches to standard output, or to a new file that only its owner can read."""
    if path is None:
        if sys.stdout.isatty():
            raise UserError("Give a file with --output, or send the export to a file or a pipe.")
        await write_export(storage, wanted, kind, sys.stdout.buffer)
        return
    if path.exists():  # noqa: ASYNC240
        raise UserError(f"{path} already exists. Choose another name.")
    try:
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=path.parent) as scratch:
            draft = Path(scratch) / path.name
            draft.touch(mode=0o600)
            with draft.open("wb") as file, console(stderr=True).status("Exporting"):
                written = await write_export(storage, wanted, kind, file)
            draft.rename(path)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None
    console(stderr=True).print(literal(f"Incidents written to {path}: {written.incidents:,}"))


def _entry(incident: Incident) -> Text:
    facts = (
        f"{incident.created_at:%Y-%m-%d %H:%M}",
        incident.category or search.REPORT,
        incident.status,
        f"{' '.join((incident.member_name or '').split())} ({incident.member_id})".strip(),
    )
    start = max(incident.words[0].start - _EXCERPT // 2, 0) if incident.words else 0
    whole = _marked(incident)
    text = whole[start : start + _EXCERPT]
    text.plain = text.plain.replace("\n", " ")
    return Text.assemble(
        (f"#{incident.id}  ", "bold"),
        literal("  ".join(facts), "dim"),
        "\n    …" if start else "\n    ",
        text,
        "…" if len(whole) > start + _EXCERPT else "",
    )


def _marked(incident: Incident) -> Text:
    if incident.text is None:
        return Text("(expired)", "dim")
    text = literal(incident.text or "(no text)")
    for word in incident.words:
        text.stylize("bold red", word.start, word.end)
    return text
