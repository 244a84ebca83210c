"""Splits a message into tokens with offsets, the same way in training and in serving."""

import re
from collections.abc import Iterator

from detector.characters import INVISIBLE, fold, latinise

MAX_CHARACTERS = 20_000

STYLING = INVISIBLE + "*~|`"
"""Characters that may sit inside a word without dividing it."""
DIVIDERS = " _.!/-"
"""Characters that may either divide two words or break up one."""

_LETTER = r"(?:[^\W_]|[@$])"
_LETTERS = r"(?:[^\W_]++|[@$])++"
# Every quantifier is possessive or bounded, which keeps the scan linear on any input.
_TOKEN = re.compile(
    rf"""
    (?=\S)(?:
      https?://[\w-]++\.[^\s<>)]++                              # links say nothing themselves
    | (?:www\.[\w-]|[\w-]{{1,40}}+\.(?:com|org|net|gg|io)/)[^\s<>)]*+
    | <(?:@[!&]?|\#|t:)\d++(?::\w)?>                            # nor do mentions and times
    | <a?:(?=\w{{2,32}}:\d) | :\d{{6,}}+>                       # a custom emoji is its name
    | (?P<word>
          {_LETTER}(?:\0*+[ .]\0*+{_LETTER}(?!{_LETTER}|['*!]\w)){{2,}}+   # s p a c e d
        | [a-z]\*{{3,}}+(?!\w)
        | (?:(?<!\S)!)?{_LETTERS}(?:(?:[\0*~|`_]++|[.!/'-]\0*+){_LETTERS})*+\0*+
      )
    | (?P<mark>[.,!?"'>]++|\({{3}}|[^\0-\x7f])
    ) | (?P<line>\n)
    """,
    re.VERBOSE,
)
_DECORATION = str.maketrans("", "", STYLING + DIVIDERS)


def tokenise(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each folded word, emoji and punctuation mark with its place in `text`.

    A word is as long as its span, disguises included. A run of one mark counts once.
    """
    previous = "."
    for match in _TOKEN.finditer(fold(text)):
        kind = match.lastgroup
        if kind is None:
            continue
        token = match[0]
        if kind != "word":
            token = "." if kind == "line" else '"' if '"' in token or "'" in token else token[0]
            if token == previous:
                continue
        previous = token
        yield token, match.start(), match.end()


def undecorated(token: str) -> str:
    """Return a word's letters, without what was put between them."""
    return latinise(token.translate(_DECORATION))


def term_key(term: str) -> str:
    """Return the form in which a word or phrase is kept on a list; empty if it has no word."""
    words = (undecorated(token) for token, _, _ in tokenise(term))
    return " ".join(word for word in words if is_word(word))


def is_word(token: str) -> bool:
    """Say whether a token is a word or an emoji, rather than punctuation."""
    return token not in {"", ".", ",", "!", "?", '"', ">", "("}
