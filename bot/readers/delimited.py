"""Reads tables as spreadsheets save them: any common separator, and titles above the header."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO

from bot.readers.records import Columns, ReadError, Record, lines, name_key

SEPARATORS = ",;\t|"
# `lines` lets no zero byte through, so this splits nothing.
SINGLE_COLUMN = "\0"
HEADER_WITHIN = 30


def find_header(head: list[str], columns: Columns) -> tuple[int, str, list[str]]:
    """Return the index, separator and names of the first line that names the text column."""
    for index, line in enumerate(head):
        splits = {
            separator: [
                name_key(cell)
                for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            ]
            for separator in SEPARATORS
        }
        for separator, names in sorted(splits.items(), key=lambda split: -len(split[1])):
            if name := columns.find_text(names):
                if names.count(name) > 1:
                    raise ReadError(f'line {index + 1} has two columns called "{name}"')
                return index, separator if len(names) > 1 else SINGLE_COLUMN, names
    raise ReadError(f"its header row has {columns.text_missing('column')}")


def read_delimited(stream: IO[bytes], columns: Columns) -> Iterator[Record]:
    """One message a row, under a header row."""
    source = lines(stream)
    head = list(islice(source, HEADER_WITHIN))
    number = 1
    try:
        header, separator, names = find_header(head, columns)
        if columns.label and name_key(columns.label) not in names:
            raise ReadError(f'its header row has no column called "{columns.label}"')
        rows = csv.reader(
            chain(head[header + 1 :], source),
            delimiter=separator,
            skipinitialspace=f"{separator} " in head[header],
            strict=True,
        )
        text_cell = names.index(columns.find_text(names) or "")
        number = header + 2
        for cells in rows:
            if len(cells) <= text_cell or any(map(str.strip, cells[len(names) :])):
                if "".join(cells).strip():
                    raise ReadError(
                        f"line {number} has {len(cells)} cells, but the header has {len(names)}. "
                        f"Put quotes round a message that contains {separator!r}"
                    )
            elif "".join(cells).strip() and not repeats_header(cells, names):
                yield columns.record(dict(zip(names, cells, strict=False)), f"line {number}")
            number = header + 2 + rows.line_num
    except csv.Error as error:
        raise ReadError(
            f"the row at line {number} has a stray or unclosed quote, or is too long ({error})"
        ) from error


def repeats_header(cells: list[str], names: list[str]) -> bool:
    """True for the header of a second file that was appended to the first."""
    pairs = zip(cells, names, strict=False)
    return len(names) > 1 and all(name_key(cell) == name for cell, name in pairs)
