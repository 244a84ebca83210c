"""Members' text as inert Markdown that fits a limit."""

import re
from collections.abc import Iterable, Sequence

from detector import Word

# discord.py's escape_markdown leaves links, mentions and lists alive, so every sign is escaped.
_MARKUP = frozenset("\\*_~`|<>#-+[]():@./")
_BREAKS = re.compile(r"\s+")
# Controls, halves of surrogate pairs, and marks that would reorder the bot's own words.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
_CONTEXTS = (300, 120, 50, 20, 0)
_OPEN, _CLOSE, _CUT = "**__", "__**", "…"

Piece = tuple[str, bool]
"""Some text, and whether it is flagged."""


def length(text: str) -> int:
    """Length in UTF-16 units, which is never less than Discord counts."""
    return len(text.encode("utf-16-le", errors="replace")) // 2


def escape(text: str, limit: int) -> str:
    """One line that renders as the text itself, cut to `limit` after escaping."""
    return quote(text, (), limit)


def quote(text: str, words: Sequence[Word], limit: int) -> str:
    """Like `escape`, with the words marked. A long text is cut to their surroundings."""
    spans = _merged((word.start, word.end) for word in words)
    for context in (len(text), *(_CONTEXTS if spans else ())):
        rendered, whole = _render(_around(text, spans, context), limit)
        if whole:
            break
    return rendered.strip()


def mask(text: str, words: Sequence[Word], limit: int) -> str:
    """The text with each of the words blacked out."""
    pieces = _around(text, _merged((word.start, word.end) for word in words), len(text))
    return escape("".join("████" if flagged else part for part, flagged in pieces), limit)


def _merged(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _around(text: str, spans: Sequence[tuple[int, int]], context: int) -> list[Piece]:
    """The spans, with at most `context` characters on each side of each."""
    pieces: list[Piece] = []
    position = 0
    for start, end in [*spans, (len(text), len(text))]:
        gap = text[position:start]
        head = context if position or not spans else 0
        tail = context if end > start else 0
        if len(gap) > head + tail:
            gap = f"{gap[:head]} {_CUT} {gap[len(gap) - tail :]}"
        pieces += [(gap, False), (text[start:end], True)]
        position = end
    return [piece for piece in pieces if piece[0]]


def _render(pieces: Sequence[Piece], limit: int) -> tuple[str, bool]:
    """Escape and mark as much as fits, and say whether that was all."""
    rendered: list[str] = []
    room = limit - len(_CUT)
    for text, flagged in pieces:
        room -= len(_OPEN + _CLOSE) if flagged else 0
        taken, whole = "", True
        for character in _UNPRINTABLE.sub("\ufffd", _BREAKS.sub(" ", text)):
            escaped = "\\" + character if character in _MARKUP else character
            room -= len(escaped) + (character > "\uffff")
            if not (whole := room >= 0):
                break
            taken += escaped
        rendered.append(f"{_OPEN}{taken}{_CLOSE}" if flagged and taken else taken)
        if not whole:
            return "".join(rendered) + _CUT, False
    return "".join(rendered), True
