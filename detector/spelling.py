"""Reads disguised words as the known words that they stand for."""

import math
import re
from collections import ChainMap
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, islice, product
from typing import NamedTuple

from detector.text import DIVIDERS, STYLING, tokenise, undecorated

Piece = tuple[str, int, int]

_STANDS_FOR = {
    "0": "o", "1": "il", "3": "e", "4": "a", "5": "s", "6": "gb", "7": "t", "8": "b", "9": "g",
    "@": "a", "$": "s",
}  # fmt: skip
_QUANTITY = re.compile(r"[\d$@]+|\$?\d{2,}[a-z]{1,2}|0x\w+")
_PART = re.compile(f"[^{re.escape(DIVIDERS)}]+")
_MASKED = re.compile(r"[a-z]+(?:\*+[a-z]*)+")
_MAX_SPELLINGS = 64
_LONGEST_WORD = 18
_LONGEST_REPAIR = 120
# How often a word must have been seen to be read inside another, by length. Short words
# fit anywhere by chance, so they must be very common.
_GLUE_COUNTS = {1: 8000, 2: 2000, 3: 120}
_GLUE_COUNT = 12
_GLUE_COST = 16.0
_LISTED_COUNT = 10_000


class Reading(NamedTuple):
    """A message as the model reads it: one word a step, and where each was typed."""

    words: list[str]
    spans: list[tuple[int, int]]


class Speller:
    """Undoes digit swaps, stretching, masking, spacing and gluing against a vocabulary."""

    def __init__(self, counts: Mapping[str, int], rude: Sequence[str], cache: int = 50_000) -> None:
        """`rude` lists what asterisks may hide, likeliest first."""
        self.counts = counts
        self.rude = rude
        self._pieces = lru_cache(cache)(self._repair)

    def knowing(self, terms: Collection[str]) -> "Speller":
        """Return a speller that also knows the words of a server's lists."""
        words = {word: _LISTED_COUNT for term in sorted(terms) for word in term.split()}
        return Speller(ChainMap(words, self.counts), [*words, *self.rude], cache=2000)  # type: ignore[arg-type]

    def read(self, text: str) -> Reading:
        """Return the words of a message."""
        words: list[str] = []
        spans: list[tuple[int, int]] = []
        for token, start, end in tokenise(text):
            if len(token) == 1 or token in self.counts:
                words.append(token)
                spans.append((start, end))
                continue
            # Long tokens stay out of the cache, so that its memory is bounded.
            repair = self._pieces if len(token) <= _LONGEST_REPAIR else self._repair
            for word, left, right in repair(token):
                words.append(word)
                spans.append((start + left, start + right))
        return Reading(words, spans)

    def _repair(self, token: str) -> tuple[Piece, ...]:
        letters = undecorated(token)
        word = self._known(undecorated(token.replace("!", "i"))) if "!" in token else None
        if word := word or self._unmasked(token) or self._known(letters):
            return ((word, 0, len(token)),)
        parts = list(_PART.finditer(token))
        spelt_out = len(parts) == len(letters) > 3
        if len(parts) > 1 and not spelt_out:
            return tuple(
                (word, part.start() + left, part.start() + right)
                for part in parts
                for word, left, right in self._repair(part[0])
            )
        places = [i for i, c in enumerate(token) if c not in STYLING and c not in DIVIDERS]
        pieces = self._unglued(letters) or [(letters, 0, len(letters))]
        return tuple((w, places[left], places[right - 1] + 1) for w, left, right in pieces if w)

    def _unmasked(self, token: str) -> str | None:
        if len(token) > _LONGEST_WORD or not _MASKED.fullmatch(token):
            return None
        pattern = re.compile(token.replace("*", "."))
        return next(filter(pattern.fullmatch, self.rude), None)

    def _known(self, letters: str) -> str | None:
        """Return the commonest word that the letters spell, allowing for digits and stretching."""
        if letters in self.counts:
            return letters
        if len(letters) < 3 or _QUANTITY.fullmatch(letters):
            return None
        choices = []
        for character, run in groupby(letters):
            length = len(list(run))
            repeats = (1,) if length == 1 else (2, 1)
            choices.append([c * n for c in _STANDS_FOR.get(character, character) for n in repeats])
            if len(choices) > _LONGEST_WORD:
                return None
        spellings = map("".join, islice(product(*choices), _MAX_SPELLINGS))
        known = [word for word in spellings if word in self.counts]
        if re.search(r"(.)\1\1", letters):
            return max(known, key=lambda word: self.counts[word] * 20 ** len(word), default=None)
        # A doubled letter is no stretching: names and foreign words are full of them.
        same_length = (word for word in known if len(word) == len(letters))
        return max(same_length, key=self.counts.__getitem__, default=None)

    def _unglued(self, letters: str) -> list[Piece] | None:
        """Return the likeliest division into common words, if there is one."""
        if len(letters) < 4 or not (letters.isascii() and letters.isalpha()):
            return None
        best = {0: (0.0, 0)}  # end of a word: cost so far, start of that word
        for start in range(len(letters)):
            if start not in best:
                continue
            for end in range(start + 1, min(start + _LONGEST_WORD, len(letters)) + 1):
                count = self.counts.get(letters[start:end], 0)
                if count >= _GLUE_COUNTS.get(end - start, _GLUE_COUNT):
                    step = (best[start][0] + _GLUE_COST - math.log(count), start)
                    best[end] = min(step, best.get(end, step))
        end = len(letters)
        if end not in best:
            return None
        pieces = []
        while end:
            start = best[end][1]
            pieces.append((letters[start:end], start, end))
            end = start
        return pieces[::-1]
