"""Terminal output in which members' text stays text."""

import re

from rich.console import Console
from rich.text import Text

# Control characters start escape sequences; the rest reorder or break a line.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Replace what a terminal would obey, one character for one, so that offsets hold."""
    return UNSAFE.sub("\ufffd", text)


def literal(text: str, style: str = "") -> Text:
    """Untrusted text for rich: no escape sequences and no markup."""
    return Text(printable(text), style)


def console(*, stderr: bool = False) -> Console:
    """A console that reads no markup or emoji codes in the strings it is given."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)
