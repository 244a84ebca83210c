"""Roughens training texts in the ways that the speller cannot undo."""

import random
import re
import string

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


def with_jargon(text: str, donor: str, rng: random.Random) -> str:
    """Insert a made-up word, cut from the words of two texts, as names and jargon appear."""
    heads, tails = _WORD.findall(donor), _WORD.findall(text)
    if not (heads and tails):
        return text
    head, tail = rng.choice(heads), rng.choice(tails)
    initials = "".join(rng.choices(string.ascii_lowercase + "12", k=rng.randint(2, 5)))
    blend = head[: rng.randint(2, 5)] + tail[-rng.randint(2, 5) :]
    words = text.split(" ")
    words.insert(rng.randint(0, len(words)), rng.choice([initials, blend, blend]))
    return " ".join(words)
