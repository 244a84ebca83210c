"""Makes new texts from the train texts. The teacher labels them, so none need keep its label."""

import random
import re
from collections.abc import Iterator, Sequence

from detector.training.sources import Source


def _terms(listed: str) -> list[str]:
    return listed.split(", ")


_GROUPS = _terms(
    "women, men, girls, boys, gays, lesbians, bisexuals, gay people, trans people, trans women, "
    "nonbinary people, straight people, black people, blacks, white people, whites, asians, "
    "africans, arabs, latinos, mexicans, indians, pakistanis, russians, americans, germans, roma, "
    "native americans, jews, muslims, christians, catholics, hindus, sikhs, atheists, immigrants, "
    "migrants, refugees, foreigners, disabled people, autistic people, deaf people, old people"
)
_QUALITIES = _terms(
    "gay, lesbian, bisexual, queer, trans, transgender, straight, black, white, asian, african, "
    "arab, hispanic, mexican, indian, chinese, polish, irish, jewish, muslim, christian, hindu, "
    "disabled, autistic, deaf, blind, female, male"
)
_THINGS = _terms(
    "mosquitoes, mondays, spiders, printers, taxes, weeds, zombies, goblins, adverts, olives, "
    "potholes, loot boxes, exams, wasps, these bugs, those turrets, pop-ups, sequels"
)
_PLAIN_QUALITIES = ("new", "tall", "late", "local", "quiet", "green", "tired", "french-speaking")
_EMOJI = "😂😭💀🔥❤👍🙏🥺😡🤬🤮🤢💩🤡🖕🔪🔫💣🗑🐀🐷🐒🌈🎉👀🙄😊🚫"
_GROUP = re.compile(rf"\b(?:{'|'.join(_GROUPS)})\b", re.IGNORECASE)
_IDENTITY = re.compile(rf"\b(?:{'|'.join(_GROUPS + _QUALITIES)})\b", re.IGNORECASE)
_PEOPLE = re.compile(r"\b(?:people|they|them|guys|folks|friends|everyone|kids)\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+")
_EDIT_WORDS = ("not", "never", "you", "all", "so", "my", "i", "really", "lol", "said")


def sentences(text: str) -> list[str]:
    """Split a text after each full stop, question mark and exclamation mark."""
    return _SENTENCE_END.split(text)


class Variants:
    """Each method returns one new text, or an empty one if the corpora offer nothing for it."""

    def __init__(self, sources: Sequence[Source], seed: int) -> None:
        self._rng = random.Random(seed)
        self._texts = [source.text for source in sources]
        self._about_groups = [text for text in self._texts if _IDENTITY.search(text)]
        self._harmless = [s.text for s in sources if not any(s.given) and _PEOPLE.search(s.text)]

    def draw(self, count: int) -> Iterator[str]:
        """Yield up to `count` variants of all kinds; some may repeat."""
        weights = {
            self.other_group: 4,
            self.harmless_target: 2,
            self.group_in_harmless_chat: 2,
            self.crop: 3,
            self.word_edit: 3,
            self.added_emoji: 1,
            self.splice: 2,
            self.single_word: 2,
        }
        makers = self._rng.choices(list(weights), list(weights.values()), k=count)
        return (text for make in makers if (text := make()))

    def other_group(self) -> str:
        """Swap identity terms for others, so that no group's name is a cue in itself."""
        return self._swap(_GROUPS, _QUALITIES)

    def harmless_target(self) -> str:
        """Swap identity terms for things that one may hate."""
        return self._swap(_THINGS, _PLAIN_QUALITIES)

    def group_in_harmless_chat(self) -> str:
        """Put an identity term where harmless chat speaks of people."""
        return _PEOPLE.sub(self._rng.choice(_GROUPS), self._pick(self._harmless), count=1)

    def crop(self) -> str:
        """Keep a run of up to twelve words."""
        words = self._pick(self._texts).split()
        start = self._rng.randrange(max(1, len(words) - 1))
        return " ".join(words[start : start + self._rng.randint(2, 12)])

    def word_edit(self) -> str:
        """Drop, replace or add one word."""
        words = self._pick(self._texts).split()
        at = self._rng.randint(0, len(words))
        new = self._rng.choice([[], [self.single_word()], [self._rng.choice(_EDIT_WORDS)]])
        words[at : at + (self._rng.randint(0, 1) if new else 1)] = new
        return " ".join(words)

    def added_emoji(self) -> str:
        """End a sentence with emoji, friendly or not."""
        return f"{self._sentence()} {self._rng.choice(_EMOJI) * self._rng.randint(1, 3)}"

    def splice(self) -> str:
        """Join sentences of two texts, so that a corpus's style is no cue."""
        return f"{self._sentence()} {self._sentence()}"

    def single_word(self) -> str:
        """Keep one word."""
        return self._pick(self._pick(self._texts).split())

    def _swap(self, groups: Sequence[str], qualities: Sequence[str]) -> str:
        group, quality = self._rng.choice(groups), self._rng.choice(qualities)
        return _IDENTITY.sub(
            lambda term: group if _GROUP.fullmatch(term[0]) else quality,
            self._pick(self._about_groups),
        )

    def _sentence(self) -> str:
        return self._pick(sentences(self._pick(self._texts)))

    def _pick(self, texts: Sequence[str]) -> str:
        return self._rng.choice(texts) if texts else ""
