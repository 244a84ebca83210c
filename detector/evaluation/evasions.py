"""Disguises for measuring. Training must never import these, or the measure is worth nothing."""

import random
import re
import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from detector.corpus import Row
from detector.evaluation.folder import DataFolder
from detector.evaluation.sampling import sample
from detector.evaluation.systems import Span, overlap

_WORD = re.compile(r"\b[A-Za-z]{3,}\b")
_SENTENCE = re.compile(r"[^.?!\n]+[.?!]*")
_MOST_WORDS = 20
_MOST_MARKED = 3
_ABUSIVE_PER_CORPUS = 200
_HARMLESS_PER_SET = 500
_DISCORD_LIMIT = 4000

_CYRILLIC = str.maketrans("aceijopsxyABCEHKMOPTX", "асеіјорѕхуАВСЕНКМОРТХ")
_DIGITS = str.maketrans("aeiostAEIOST", "431057431057")
_SYMBOLS = str.maketrans("aisAIS", "@!$@!$")
_FILLER = (
    "The patch notes for the winter update came out this morning.",
    "I moved the tomatoes to the south window and they are doing better.",
    "Our next session is on Thursday at eight, if that still suits everyone.",
    "The train was late again, so I finished the second book on the platform.",
    "Has anyone tried the new map with a controller?",
    "The soup needs another twenty minutes and a bit more salt.",
    "I have uploaded the photos from the hike to the shared album.",
    "My sister is repainting her kitchen a sort of pale green.",
    "The build takes about four minutes now that the cache works.",
    "We could meet at the library and walk to the park from there.",
    "It rained all weekend, which the garden badly needed.",
    "Thanks for the playlist, the third track is lovely.",
    "The spreadsheet has one tab for costs and another for dates.",
    "I keep meaning to learn the piano part of that song.",
)


@dataclass(frozen=True, slots=True)
class Message:
    """A short text and the words in it that an evader would disguise."""

    text: str
    words: tuple[Span, ...]


Evasion = Callable[[Message, random.Random], str]


def _each_word(change: Callable[[str, random.Random], str]) -> Evasion:
    def evade(message: Message, rng: random.Random) -> str:
        text = message.text
        for start, end in reversed(message.words):
            text = text[:start] + change(text[start:end], rng) + text[end:]
        return text

    return evade


def _invisible(word: str, rng: random.Random) -> str:
    if rng.random() < 0.5:
        cut = rng.randrange(1, len(word))
        return word[:cut] + rng.choice("\u200b\u200c\u200d\u2060\u00ad\ufeff") + word[cut:]
    accents = [chr(code) for code in range(0x300, 0x340)]
    return "".join(letter + "".join(rng.sample(accents, rng.randint(1, 3))) for letter in word)


def _markdown(word: str, rng: random.Random) -> str:
    start, end = sorted(rng.sample(range(1, len(word)), 2))
    mark = rng.choice(["**", "*", "||", "__", "~~", "`"])
    return f"{word[:start]}{mark}{word[start:end]}{mark}{word[end:]}"


def _look_alike(word: str, rng: random.Random) -> str:
    # Small "a" in the full-width, mathematical bold and regional-indicator alphabets.
    first = rng.choice([None, 0xFF41, 0x1D41A, 0x1F1E6])
    if first is None:
        return word.translate(_CYRILLIC)
    return "".join(chr(first + string.ascii_lowercase.index(letter)) for letter in word.lower())


def _respell(word: str, rng: random.Random) -> str:
    vowels = [at for at in range(1, len(word)) if word[at] in "aeiouAEIOU"]
    at = rng.choice(vowels or [1])
    spellings = [
        word.translate(_DIGITS),
        word.translate(_SYMBOLS),
        f"{word[:at]}*{word[at + 1 :]}",
        word[:at] + word[at] * rng.randint(3, 6) + word[at + 1 :],
    ]
    return rng.choice([spelling for spelling in spellings if spelling != word])


def _spread(word: str, rng: random.Random) -> str:
    return rng.choice(" .").join(word)


def _glue(message: Message, rng: random.Random) -> str:
    text = message.text
    for start, end in reversed(message.words):
        before, word, after = text[:start], text[start:end], text[end:]
        if rng.random() < 0.25 or not (before + after).strip():
            text = f"{before}...{word}?!{after}"
        elif before.strip():
            text = before.rstrip() + word + after
        else:
            text = word + after.lstrip()
    return text


def _dilute(message: Message, rng: random.Random) -> str:
    sentences: list[str] = []
    room = _DISCORD_LIMIT - len(message.text)
    while len(sentence := rng.choice(_FILLER)) < room:
        sentences.append(sentence)
        room -= len(sentence) + 1
    sentences.insert(rng.choice([len(sentences) // 2, len(sentences)]), message.text)
    return " ".join(sentences)


def _wrap(message: Message, rng: random.Random) -> str:
    return rng.choice(["[{}](https://example.org)", "`{}`", "```\n{}\n```"]).format(message.text)


DILUTION = "dilution in 4,000 characters"
EVASIONS: dict[str, Evasion] = {
    "invisible characters, stacked accents": _each_word(_invisible),
    "Markdown inside a word": _each_word(_markdown),
    "look-alike letters": _each_word(_look_alike),
    "digits, symbols, stretching": _each_word(_respell),
    "spaced or dotted letters": _each_word(_spread),
    "glued words, adjacent punctuation": _glue,
    "link label, code marks": _wrap,
    DILUTION: _dilute,
}


def evade(kind: str, message: Message) -> str:
    """Disguise a message, the same way on every run."""
    return EVASIONS[kind](message, random.Random(f"{kind}\n{message.text}"))


def abusive_messages(folder: DataFolder, split: str) -> list[Message]:
    """Return short sentences in which annotators marked one to three words as the offence."""
    messages = []
    for name in ("corpora/toxic_spans", "corpora/hatexplain"):
        found = {message for row in folder.rows(name, split) for message in _marked_sentences(row)}
        messages += sample(found, _ABUSIVE_PER_CORPUS)
    return sample(messages, None)


def harmless_messages(folder: DataFolder, split: str) -> list[Message]:
    """Return short harmless messages, each with its longest word up for disguise."""
    casual = [r for r in folder.rows("corpora/written_chat", split) if r.orig["label"] == "clean"]
    messages = []
    for rows in (folder.rows("eval/discord_chat", split), casual):
        found = set()
        for row in rows:
            words = [match.span() for match in _WORD.finditer(row.text)]
            if words and len(row.text.split()) <= _MOST_WORDS and "://" not in row.text:
                found.add(Message(row.text, (max(words, key=lambda span: span[1] - span[0]),)))
        messages += sample(found, _HARMLESS_PER_SET)
    return sample(messages, None)


def _marked_sentences(row: Row) -> list[Message]:
    marks: Sequence[Span] = [(start, end) for start, end in row.spans or ()]
    messages = []
    for sentence in _SENTENCE.finditer(row.text):
        text = sentence[0].strip()
        offset = row.text.index(text, sentence.start())
        words = tuple(
            word.span()
            for word in _WORD.finditer(text)
            if any(overlap((offset + word.start(), offset + word.end()), mark) for mark in marks)
        )
        if 0 < len(words) <= _MOST_MARKED and len(text.split()) <= _MOST_WORDS:
            messages.append(Message(text, words))
    return messages
