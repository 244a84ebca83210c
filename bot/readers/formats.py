"""Reads plain text, JSON Lines, and JSON such as DiscordChatExporter writes."""

import codecs
import io
import json
from collections.abc import Iterator
from typing import IO, cast

import ijson

from bot.readers.records import NOT_UTF8, Columns, ReadError, Record, lines, name_key

MAX_DEPTH = 100
DEPTH_CHANGES = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


def read_text(stream: IO[bytes], columns: Columns) -> Iterator[Record]:
    """One message a line."""
    if columns.text or columns.label:
        raise ReadError("a text file has no columns. If it is a table, end its name in .csv")
    for number, line in enumerate(lines(stream), 1):
        if line.strip():
            yield columns.record({"text": line.removesuffix("\n")}, f"line {number}")


def read_json_lines(stream: IO[bytes], columns: Columns) -> Iterator[Record]:
    """One JSON object a line."""
    for number, line in enumerate(lines(stream), 1):
        if not line.strip():
            continue
        try:
            value = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise ReadError(
                f"line {number} is not one JSON object. If the whole file is one JSON document, "
                "end its name in .json"
            ) from error
        yield to_record(value, columns, f"line {number}")


def read_json(stream: IO[bytes], columns: Columns) -> Iterator[Record]:
    """A list of messages, at the top or under "messages"."""
    start = cast(io.BufferedReader, stream).peek(1024)
    if b"\0" in start:
        raise ReadError(f"it {NOT_UTF8}")
    if start.startswith(codecs.BOM_UTF8):
        start = start[len(stream.read(len(codecs.BOM_UTF8))) :]
    prefix = "item" if start.lstrip().startswith(b"[") else "messages.item"
    count = 0
    try:
        for count, value in enumerate(ijson.items(ijson.parse(shallow(stream)), prefix), 1):
            yield to_record(value, columns, f"message {count}")
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        cause = str(error).splitlines()[0].rstrip(".")
        if "UTF8" in cause or isinstance(error, UnicodeError):
            raise ReadError(f"it {NOT_UTF8}") from error
        raise ReadError(
            f"it is not valid JSON after message {count} ({cause}). If it holds one object a "
            "line, end its name in .jsonl"
        ) from error
    if not count:
        raise ReadError('it has no messages, in a list at the top or under "messages"')


def shallow(stream: IO[bytes]) -> Iterator[tuple[str, object]]:
    """The parser's events, refusing the deep nesting for which ijson needs quadratic memory."""
    depth = 0
    for event in ijson.basic_parse(stream):
        if event[0] in DEPTH_CHANGES:
            depth += DEPTH_CHANGES[event[0]]
            if depth > MAX_DEPTH:
                raise ReadError(f"it is nested more than {MAX_DEPTH} levels deep")
        yield event


def to_record(value: object, columns: Columns, place: str) -> Record:
    if isinstance(value, str):
        value = {columns.text or "text": value}
    if not isinstance(value, dict):
        raise ReadError(f'{place} is not an object such as {{"text": "hello"}}')
    return columns.record({name_key(name): field for name, field in value.items()}, place)
