"""Cuts a long message into windows of the length that the classifier was trained on."""

from collections.abc import Iterator, Sequence

WINDOW_WORDS = 40
_SHORTEST = 12
_OVERLAP = 10
SENTENCE_ENDS = frozenset(".!?")


def windows(words: Sequence[str]) -> Iterator[slice]:
    """Cover every word. A window ends with a sentence, or else overlaps the next one."""
    start = 0
    while len(words) - start > WINDOW_WORDS:
        limit = start + WINDOW_WORDS
        ends = (i for i in range(limit, start + _SHORTEST, -1) if words[i - 1] in SENTENCE_ENDS)
        end = next(ends, None)
        yield slice(start, end or limit)
        start = end or limit - _OVERLAP
    if start < len(words):
        yield slice(start, len(words))
