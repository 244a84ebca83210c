"""`reconsider scan`: the verdict on every message in a file."""

import sys
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import progress as bars

from bot.cli.loading import SensitivityOption, SlurCheckOption, load_detector
from bot.cli.terminal import console
from detector import Action, Rules, Sensitivity

if TYPE_CHECKING:
    from bot.readers import Record

BATCH_ROWS = 4096
BATCH_CHARACTERS = 1_000_000


class Format(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    CSV = "csv"


def command(
    file: Annotated[
        Path,
        typer.Argument(
            help="A UTF-8 file: .txt (a message a line), .csv or .tsv (with a header), .jsonl, "
            "or .json from DiscordChatExporter. It may be gzipped.",
        ),
    ],
    output_format: Annotated[
        Format,
        typer.Option("--format", help="text lists the flagged messages; jsonl and csv, every one."),
    ] = Format.TEXT,
    column: Annotated[
        str | None,
        typer.Option(help="The column or field with the message, if not text, content or message."),
    ] = None,
    characterise: Annotated[
        bool,
        typer.Option(
            "--characterise",
            help="Instead of messages, count the words of salience 0.6 or more in each class.",
        ),
    ] = False,
    sensitivity: SensitivityOption = Sensitivity.NORMAL,
    slur_check: SlurCheckOption = True,
) -> None:
    """Score every message in a file or chat export.

    Results go to standard output, and progress and totals to standard error. Nothing is stored.
    Example: `reconsider scan chat.csv --format jsonl > verdicts.jsonl`
    """
    from bot.cli import scan_reports as reports
    from bot.readers import read_messages

    errors = console(stderr=True)
    progress = bars.Progress(
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        console=errors,
        transient=True,
        redirect_stdout=False,
        disable=not errors.is_terminal,
    )
    task = progress.add_task("Scanning", total=file.stat().st_size if file.is_file() else None)
    records = read_messages(
        file, column, on_progress=lambda done: progress.update(task, completed=done)
    )
    pending = batches(records)
    # Read before the models load, so that a wrong file is refused at once.
    first = next(pending, [])
    detector = load_detector(slur_check=slur_check and not characterise)
    rules = Rules(sensitivity, name_swearing=characterise)
    report = reports.SalientWords(output_format) if characterise else reports.start(output_format)
    totals = dict.fromkeys(Action, 0)
    with progress:
        for batch in chain([first], pending):
            analyses = detector.analyze([record.text for record in batch], rules)
            for analysis in analyses:
                totals[analysis.action] += 1
            # Results and the bar may share a screen.
            if sys.stdout.isatty():
                progress.stop()
            report.add(batch, analyses)
            sys.stdout.flush()
            progress.update(task, description=f"{sum(totals.values()):,} messages")
            progress.start()
    report.finish()
    errors.print(
        f"Messages: {sum(totals.values()):,}. Warned: {totals[Action.WARN]:,}. "
        f"Sent to review: {totals[Action.REVIEW]:,}."
    )


def batches(records: Iterable["Record"]) -> Iterator[list["Record"]]:
    """Group records so that neither many short ones nor a few long ones fill the memory."""
    batch: list[Record] = []
    characters = 0
    for record in records:
        batch.append(record)
        characters += len(record.text)
        if len(batch) == BATCH_ROWS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
