"""Discord's markdown and mentions, as styled terminal text."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime

from rich.text import Text

from bot.cli.terminal import printable

STYLES = {"**": "bold", "__": "underline", "~~": "strike", "||": "reverse", "*": "italic"}
TOKEN = re.compile(
    r"""
    \\(?P<escaped>[^\w\s]|_)
    | (?P<ticks>`+)(?P<code>.+?)(?P=ticks)
    | \[(?P<label>(?:\\.|[^\]\\])+)\]\(<?https?://[^)]+\)
    | <(?:@[&!]?|\#)(?P<mention>\d+)>
    | <t:(?P<time>\d{1,11})(?::\w)?>
    | <(?P<command>/[\w -]+):\d+>
    | ^(?P<quote>>\ )
    | ^(?:-\#|\#{1,3})[ ]
    | (?P<mark>\*\*|__|~~|\|\||\*)
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)


def render_markdown(source: str, names: Mapping[int, str], *, keep_marks: bool = False) -> Text:
    """Style a message. `keep_marks` leaves `**` and the like in, for output with no styles."""
    source = printable(source)
    text = Text()
    opened: dict[str, int] = {}
    position = 0
    for match in TOKEN.finditer(source):
        text.append(source[position : match.start()])
        position = match.end()
        mark = match["mark"]
        if mark is None:
            text.append(replacement(match, names))
        elif keep_marks or (mark not in opened and mark not in source[position:]):
            text.append(mark)
        elif mark in opened:
            text.stylize(STYLES[mark], opened.pop(mark), len(text))
        else:
            opened[mark] = len(text)
    return text.append(source[position:])


def replacement(match: re.Match[str], names: Mapping[int, str]) -> Text:
    if match["code"]:
        return Text(match["code"].strip("\n"), "cyan")
    if match["label"]:
        return Text.assemble(render_markdown(match["label"], names), style="blue")
    if match["mention"]:
        return Text(names.get(int(match["mention"]), "@unknown"), "blue")
    if match["time"]:
        return Text(f"{datetime.fromtimestamp(int(match['time']), UTC):%d %b %Y %H:%M}")
    if match["quote"]:
        return Text("▎ ", "dim")
    return Text(match["escaped"] or match["command"] or "")
