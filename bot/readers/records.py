"""What every file format is read into, and the rules that they share."""

import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import IO, NamedTuple

from detector.text import MAX_CHARACTERS

TEXT_NAMES = ("text", "content", "contents", "message", "comment_text", "comment", "tweet", "body")
MAX_LINE = 1_000_000
# What bytes that are not UTF-8 decode to, and the zero bytes of UTF-16 and of binary files.
NOT_TEXT = re.compile("[\x00\udc80-\udcff]")
NOT_UTF8 = 'is not UTF-8 text, or holds a zero byte. Save the file as UTF-8 ("CSV UTF-8" in Excel)'


class ReadError(Exception):
    """Why a file cannot be read, as the end of a sentence that names the file."""


class Record(NamedTuple):
    """One message, with whatever the file says about it."""

    text: str
    place: str
    """Where it stands in the file, such as "line 7"."""
    label: str = ""
    id: str = ""
    author: str = ""
    timestamp: str = ""


def name_key(name: str) -> str:
    """A column's name, whatever its letter case and spacing."""
    return "_".join(name.casefold().split())


@dataclass(frozen=True, slots=True)
class Columns:
    """The columns or fields that the user asked for."""

    text: str | None = None
    label: str | None = None

    def find_text(self, names: Mapping[str, object] | list[str]) -> str | None:
        """Which of these names holds the message."""
        wanted = (name_key(self.text),) if self.text else TEXT_NAMES
        return next((name for name in wanted if name in names), None)

    def text_missing(self, kind: str) -> str:
        """What to say when `find_text` finds nothing."""
        if self.text:
            return f'no {kind} called "{self.text}"'
        return f'no {kind} called "text", "content" or "message". Name yours with --column'

    def record(self, fields: Mapping[str, object], place: str) -> Record:
        """Build a record from fields whose names went through `name_key`."""
        name = self.find_text(fields)
        if name is None:
            raise ReadError(f"{place} has {self.text_missing('field')}")
        if isinstance(fields[name], dict | list):
            raise ReadError(f'in {place}, "{name}" is not text')
        text = as_text(fields[name])
        if len(text) > MAX_CHARACTERS:
            raise ReadError(f"the message in {place} has over {MAX_CHARACTERS:,} characters")
        label = as_text(fields.get(name_key(self.label))).strip() if self.label else ""
        if self.label and not label:
            raise ReadError(f'{place} has nothing under "{self.label}"')
        author = fields.get("author")
        return Record(
            text,
            place,
            label,
            as_text(fields.get("id")),
            as_text(author.get("name") if isinstance(author, dict) else author),
            as_text(fields.get("timestamp") or fields.get("date")),
        )


def as_text(value: object) -> str:
    """A JSON scalar as it was written; nothing for null, lists and objects."""
    if value is None or isinstance(value, dict | list):
        return ""
    return str(value).lower() if isinstance(value, bool) else str(value)


def lines(stream: IO[bytes]) -> Iterator[str]:
    """Yield the lines of a UTF-8 file, each ending in a plain newline."""
    with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape") as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
            if NOT_TEXT.search(line):
                raise ReadError(f"line {number} {NOT_UTF8}")
            if len(line) > MAX_LINE:
                raise ReadError(f"line {number} has over {MAX_LINE:,} characters")
            yield line
