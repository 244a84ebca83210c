"""Misspells training texts in the ways that the speller cannot undo."""

import random
import re

_WORD = re.compile(r"[A-Za-z]{4,}")
_DIGITS = str.maketrans("aeiost", "431057")


def misspell(text: str, rng: random.Random) -> str:
    """Return the text with one typo, digit swap, or lost or added space."""
    words = list(_WORD.finditer(text))
    if not words:
        return text
    # Longer words carry the meaning, and they are the ones that people disguise.
    (word,) = rng.choices(words, [len(match[0]) ** 2 for match in words])
    at = rng.randrange(word.start() + 1, word.end() - 1)
    before, letter, after = text[:at], text[at], text[at + 1 :]
    return rng.choice(
        [
            before + after,
            before + after,
            before + after[0] + letter + after[1:],
            before + after[0] + letter + after[1:],
            before + letter * 2 + after,
            before + rng.choice("aeiouxyz*") + after,
            before + " " + letter + after,
            before + letter.translate(_DIGITS) + after.replace(" ", "", 1),
            before + letter + after.replace(" ", "", 1),
        ]
    )
