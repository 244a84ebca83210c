"""Streams messages out of text, CSV, JSON Lines and JSON files, in constant memory."""

import gzip
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, cast

from bot.errors import UserError
from bot.readers.delimited import read_delimited
from bot.readers.formats import read_json, read_json_lines, read_text
from bot.readers.records import Columns, ReadError, Record

__all__ = ["Record", "read_messages"]

READERS = {
    "": read_text,
    ".txt": read_text,
    ".log": read_text,
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".json": read_json,
}


def read_messages(
    path: Path,
    column: str | None = None,
    label: str | None = None,
    on_progress: Callable[[int], None] | None = None,
) -> Iterator[Record]:
    """Yield a file's messages in order, skipping empty rows.

    `column` names the text where it has no usual name, `label` names a column that every row
    must have, and `on_progress` hears how many of the file's bytes have been read.
    """
    name = path.name.lower()
    reader = READERS.get(Path(name.removesuffix(".gz")).suffix)
    if reader is None:
        raise UserError(
            f"Cannot read {path}: its name must end in .txt, .csv, .tsv, .jsonl or .json. "
            'From a spreadsheet, save as "CSV UTF-8".'
        )
    try:
        with path.open("rb") as file:
            stream = cast(IO[bytes], gzip.GzipFile(fileobj=file)) if name.endswith(".gz") else file
            for count, record in enumerate(reader(stream, Columns(column, label))):
                if on_progress and count % 256 == 0 and not file.closed and file.seekable():
                    on_progress(file.tell())
                yield record
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (ReadError, EOFError, zlib.error) as error:
        raise UserError(f"Cannot read {path}: {error}.") from error
