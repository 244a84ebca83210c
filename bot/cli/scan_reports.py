"""What `reconsider scan` prints, a batch at a time."""

import csv
import json
import sys
from collections import Counter
from collections.abc import Iterable, Sequence

from rich.table import Table
from rich.text import Text

from bot.cli.terminal import console, literal, printable
from bot.cli.verdict import ACTION_STYLES, as_json, coloured
from bot.readers import Record
from bot.spreadsheet import safe_cell
from detector import Action, Analysis, Label, Scores
from detector.analysis import HIGH_SALIENCE
from detector.text import term_key

TOP_WORDS = 25
SOURCE_FIELDS = ("id", "author", "timestamp")


class Report:
    """Takes each batch in turn."""

    def add(self, records: Sequence[Record], analyses: Sequence[Analysis]) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Print whatever had to wait for the end of the file."""


class FlaggedLines(Report):
    """A line for each message that would be warned or reviewed."""

    def add(self, records: Sequence[Record], analyses: Sequence[Analysis]) -> None:
        lines = [
            self.line(record, analysis)
            for record, analysis in zip(records, analyses, strict=True)
            if analysis.action is not Action.NONE
        ]
        output = console()
        for line in lines:
            output.print(line, soft_wrap=True)

    @staticmethod
    def line(record: Record, analysis: Analysis) -> Text:
        words = ", ".join(word.text + (" (slur)" if word.slur else "") for word in analysis.words)
        line = Text.assemble(
            (f"{record.place:<12} ", "dim"),
            (f"{analysis.action:<7}", ACTION_STYLES[analysis.action]),
            f"{analysis.category:<7} ",
            literal(f"{record.author}: " if record.author else "", "bold"),
            coloured(analysis),
            literal(f"  [{words}]" if words else "", "dim"),
        )
        # A line break in a message must not pass for the next result.
        line.plain = line.plain.replace("\n", "⏎")
        return line


class JsonLines(Report):
    """An object for every message."""

    def add(self, records: Sequence[Record], analyses: Sequence[Analysis]) -> None:
        for record, analysis in zip(records, analyses, strict=True):
            source = {name: value for name in SOURCE_FIELDS if (value := getattr(record, name))}
            sys.stdout.write(json.dumps(as_json(analysis) | source) + "\n")


class CsvRows(Report):
    """A row for every message."""

    def __init__(self) -> None:
        names = ("text", "label", "action", "category", *Scores._fields, "words", "slurs")
        write_csv([(*names, *SOURCE_FIELDS)], first=True)

    def add(self, records: Sequence[Record], analyses: Sequence[Analysis]) -> None:
        write_csv(
            (
                record.text,
                analysis.label,
                analysis.action,
                analysis.category or "",
                *(f"{score:.4f}" for score in analysis.scores),
                ", ".join(word.text for word in analysis.words),
                ", ".join(word.text for word in analysis.words if word.slur),
                *(getattr(record, name) for name in SOURCE_FIELDS),
            )
            for record, analysis in zip(records, analyses, strict=True)
        )


class SalientWords(Report):
    """HateDefender's characterisation: in how many messages of each class a word is salient."""

    def __init__(self, output_format: str) -> None:
        self.format = output_format
        self.counts = {Label.HATE: Counter[str](), Label.OFFENSIVE: Counter[str]()}

    def add(self, records: Sequence[Record], analyses: Sequence[Analysis]) -> None:
        for analysis in analyses:
            if analysis.label in self.counts:
                spans = (span for span in analysis.saliences if span[2] >= HIGH_SALIENCE)
                words = {term_key(analysis.text[start:end]) for start, end, _ in spans}
                self.counts[analysis.label].update(sorted(words - {""}))

    def finish(self) -> None:
        rows = [
            (label, word, count)
            for label, counts in self.counts.items()
            for word, count in counts.most_common(TOP_WORDS if self.format == "text" else None)
        ]
        names = ("label", "word", "messages")
        if self.format == "jsonl":
            for row in rows:
                print(json.dumps(dict(zip(names, row, strict=True))))
        elif self.format == "csv":
            write_csv([names, *rows], first=True)
        else:
            table = Table(*map(str.capitalize, names), box=None, pad_edge=False)
            for label, word, count in rows:
                table.add_row(label, literal(word), f"{count:,}")
            console().print(table)


def start(output_format: str) -> Report:
    """Begin the report on messages that `--format` names."""
    return {"text": FlaggedLines, "jsonl": JsonLines, "csv": CsvRows}[output_format]()


def write_csv(rows: Iterable[Sequence[object]], *, first: bool = False) -> None:
    if first:
        # Without this mark Excel reads UTF-8 as a legacy code page.
        sys.stdout.write("\ufeff")
    # Quoted throughout, so that a spreadsheet set to another separator splits no message.
    writer = csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerows([safe_cell(printable(str(cell))) for cell in row] for row in rows)
