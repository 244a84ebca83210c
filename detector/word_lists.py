"""Applies a server's allow and block lists to a message, through the same disguises."""

from collections.abc import Iterator, Sequence

from detector.spelling import Reading, Speller


class _Terms:
    def __init__(self, keys: frozenset[str]) -> None:
        self._by_first_word: dict[str, list[list[str]]] = {}
        for words in filter(None, map(str.split, keys)):
            self._by_first_word.setdefault(words[0], []).append(words)

    def find(self, words: Sequence[str]) -> Iterator[range]:
        if not self._by_first_word:
            return
        for start, word in enumerate(words):
            for term in self._by_first_word.get(word.removesuffix("'s"), ()):
                if words[start + 1 : start + len(term)] == term[1:]:
                    yield range(start, start + len(term))


class WordLists:
    """Reads messages for one pair of lists."""

    def __init__(self, speller: Speller, allowed: frozenset[str], blocked: frozenset[str]) -> None:
        self._speller = speller.knowing(allowed | blocked) if allowed or blocked else speller
        self._allowed = _Terms(allowed)
        self._blocked = _Terms(blocked)

    def read(self, text: str) -> tuple[Reading, list[range]]:
        """Return the message without its allowed terms, and the steps of its blocked terms."""
        reading = self._speller.read(text)
        if hidden := {step for term in self._allowed.find(reading.words) for step in term}:
            # Allowing a word does not unblock a phrase that holds it.
            hidden -= {step for term in self._blocked.find(reading.words) for step in term}
            kept = [step for step in range(len(reading.words)) if step not in hidden]
            reading = Reading([reading.words[i] for i in kept], [reading.spans[i] for i in kept])
        return reading, list(self._blocked.find(reading.words))
