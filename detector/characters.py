"""Folds disguised characters to plain ones, one for one, so that offsets never move."""

import re
import unicodedata
from functools import cache

from anyascii import anyascii

INVISIBLE = "\0"
"""Stands for a character that draws nothing of its own: zero-width marks, stacked accents."""

_ENCLOSED_LETTER = re.compile(r"(?:LATIN \w+|INDICATOR SYMBOL) LETTER ([A-Z])$")
_BLANK = re.compile(r"FILLER$|^BRAILLE PATTERN BLANK$")
_QUOTES = dict.fromkeys("“”„«»", '"') | dict.fromkeys("‘’ʼ´", "'")


def _plain(character: str) -> str:
    category = unicodedata.category(character)
    name = unicodedata.name(character, "")
    if character in _QUOTES:
        return _QUOTES[character]
    if character.isspace():
        return "\n" if character == "\n" else " "
    if category in {"Mn", "Me", "Cf", "Cc", "Cs"} or _BLANK.search(name):
        return INVISIBLE
    if category == "So" and (enclosed := _ENCLOSED_LETTER.search(name)):
        return enclosed[1].lower()
    base = unicodedata.normalize("NFKD", character)[0]
    if base.isascii() and category != "So" and not base.isspace():
        return base.lower()
    if name.startswith("LATIN") and len(spelt := anyascii(character)) == 1:
        return spelt.lower()
    return character.lower()[0]


class _Folding(dict[int, str]):
    """A translation table filled on demand; Unicode's size bounds it."""

    def __missing__(self, code: int) -> str:
        self[code] = _plain(chr(code))
        return self[code]


_FOLDING = _Folding()


def fold(text: str) -> str:
    """Return the text in lower case without styling or accents, at the same length."""
    return text.translate(_FOLDING)


@cache
def _latin_twin(letter: str) -> str:
    from confusable_homoglyphs.confusables import confusables_data  # 40 ms, and rarely needed

    for form in (letter, letter.upper()):
        for twin in confusables_data.get(form, ()):
            if twin["c"].isascii() and twin["c"].isalpha() and len(twin["c"]) == 1:
                return str(twin["c"]).lower()
    return letter


def latinise(word: str) -> str:
    """Swap look-alikes from other scripts for Latin letters, unless the word is really foreign."""
    if word.isascii():
        return word
    swapped = "".join(c if c.isascii() else _latin_twin(c) for c in word)
    return swapped if swapped.isascii() else word
