"""Reads disguised words as the known words that they stand for."""

import math
import re
from collections import ChainMap
from collections.abc import Collection, Iterable, Mapping, Sequence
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
_DISGUISED = re.compile(r"(?!0x)(?=.*[a-z][013457@$]{1,3}[a-z])[a-z013457@$]+")
_LIKELIEST_LETTER = str.maketrans({sign: letters[0] for sign, letters in _STANDS_FOR.items()})
# What lies between dividers. Four single letters or more are one word, spelt out.
_PART = re.compile("(?:[^D][D]){3,}[^D](?![^D])|[^D]+".replace("D", re.escape(DIVIDERS)))
_MASKED = re.compile(r"[a-z]+(?:\*+[a-z]*)+")
_GLUED = re.compile(r"[a-z']{4,}")
_ENDING = re.compile(r"(?:s|ed|ing)$")
_MAX_SPELLINGS = 64
_LONGEST_WORD = 18
_LONGEST_REPAIR = 120
# How often a word must have been seen to be read inside another, by length. Short words
# fit anywhere by chance, so they must be very common.
_GLUE_COUNTS = {1: 8000, 2: 2000, 3: 120, 4: 20, 5: 12}
_GLUE_COUNT = 4
_GLUE_COST = 16.0
_LISTED_COUNT = 10_000
# Words that are also parts of longer ones: "transact" and "validator" are not glued.
_PREFIXES = frozenset({"anti", "bi", "de", "homo", "multi", "non", "pre", "re", "sub", "trans"})
_SUFFIXES = frozenset({"able", "age", "ant", "ate", "less", "or"})


class Reading(NamedTuple):
    """A message as the model reads it: one word a step, and where each was typed."""

    words: list[str]
    spans: list[tuple[int, int]]


class Speller:
    """Undoes digit swaps, stretching, masking, spacing and gluing against a vocabulary."""

    def __init__(self, counts: Mapping[str, int], rude: Sequence[str], cache: int = 15_000) -> None:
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
        if len(parts) > 1:
            return tuple(
                (word, part.start() + left, part.start() + right)
                for part in parts
                for word, left, right in self._repair(part[0])
            )
        places = [i for i, c in enumerate(token) if c not in STYLING and c not in DIVIDERS]
        if _DISGUISED.fullmatch(letters):
            letters = letters.translate(_LIKELIEST_LETTER)
        spelt_out = " " in token or "." in token
        pieces = self._unglued(letters, spelt_out) or [(letters, 0, len(letters))]
        return tuple((w, places[left], places[right - 1] + 1) for w, left, right in pieces if w)

    def _unmasked(self, token: str) -> str | None:
        """Return what asterisks hide: a rude word if one fits, as that is why people mask."""
        if len(token) > _LONGEST_WORD or not _MASKED.fullmatch(token):
            return None
        rude = next(filter(re.compile(token.replace("*", ".")).fullmatch, self.rude), None)
        if rude or token.count("*") > 1 or len(token) < 4:
            return rude
        return self._commonest(token.replace("*", vowel) for vowel in "aeiou")

    def _commonest(self, words: Iterable[str]) -> str | None:
        known = (word for word in words if word in self.counts)
        return max(known, key=self.counts.__getitem__, default=None)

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
        if re.search(r"(.)\1\1", letters):
            known = (word for word in spellings if word in self.counts)
            return max(known, key=lambda word: self.counts[word] * 20 ** len(word), default=None)
        # A doubled letter is no stretching: names and foreign words are full of them.
        return self._commonest(word for word in spellings if len(word) == len(letters))

    def _unglued(self, letters: str, spelt_out: bool) -> list[Piece] | None:
        """Return the likeliest division into words. Spelt-out text may leave letters over."""
        inflected = not spelt_out and _ENDING.sub("", letters) in self.counts
        if inflected or not _GLUED.fullmatch(letters):
            return None
        best = {0: (0.0, 0)}  # end of a word: cost so far, start of that word
        for start in range(len(letters)):
            if start not in best:
                continue
            for end in range(start + 1, min(start + _LONGEST_WORD, len(letters)) + 1):
                count = self.counts.get(letters[start:end], 0)
                left_over = spelt_out and end - start == 1
                if left_over or count >= _GLUE_COUNTS.get(end - start, _GLUE_COUNT):
                    step = (best[start][0] + _GLUE_COST - math.log1p(count), start)
                    best[end] = min(step, best.get(end, step))
        end = len(letters)
        if end not in best:
            return None
        pieces = []
        while end:
            start = best[end][1]
            pieces.append((letters[start:end], start, end))
            end = start
        pieces.reverse()
        derived = pieces[0][0] in _PREFIXES or pieces[-1][0] in _SUFFIXES
        return None if derived and not spelt_out else pieces
