"""Lexicon terms in corpus sentences, for fitting and measuring the slur mark."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from detector.analysis import Word
from detector.evaluation.folder import DataFolder
from detector.evaluation.sampling import sample, stable_hash
from detector.evaluation.systems import Span, overlap
from detector.training.dimension import read_pairs
from detector.training.labels import given_scores

_SENTENCES_PER_TERM = 3
_MOST_WORDS = 40
_LONGEST_TERM = 3
_TOKEN = re.compile(r"\w+(?:-\w+)*")
_SURGE_SLURS = {
    "racial / ethnic slurs",
    "sexual orientation / gender",
    "mental disability",
    "physical disability",
}
_SOJEVIC_SLURS = {"racial", "lgbtq"}
_GROUP_NAMES = (
    "african, american, arab, asian, atheist, bisexual, buddhist, canadian, catholic, chinese, "
    "christian, disabled people, european, foreigner, gay men, gay people, german, hindu, "
    "homosexual, immigrant, indian, irish, israeli, italian, japanese, korean, latino, lesbian, "
    "men, mexican, migrant, mormon, nigerian, palestinian, polish people, refugee, russian, sikh, "
    "somali, syrian, trans people, trans women, turk, women"
)


class Kind(StrEnum):
    """What the lexicons say that a term is."""

    SLUR = "slur"
    PROFANITY = "profanity"
    GROUP = "group"


@dataclass(frozen=True, slots=True)
class Term:
    """A spelling's kind, and the base form that it shares with its variants."""

    kind: Kind
    family: str


@dataclass(frozen=True, slots=True)
class Case:
    """A sentence in which `text[start:end]` is a term of a known kind."""

    text: str
    start: int
    end: int
    kind: Kind
    slurs: tuple[Span, ...]
    """Where the sentence has slurs."""

    def marked(self, words: Iterable[Word]) -> bool:
        """Say whether the term got the slur mark, other than by sharing a phrase with a slur."""
        excused = () if self.kind is Kind.SLUR else self.slurs
        return any(
            overlap((word.start, word.end), (self.start, self.end))
            and not any(overlap((word.start, word.end), slur) for slur in excused)
            for word in words
            if word.slur
        )


def lexicon(folder: DataFolder) -> dict[str, Term]:
    """Return the lower-case spellings on whose kind the lexicons agree, and the group names."""
    terms: dict[str, Term] = {}
    kinds: dict[str, set[Kind]] = defaultdict(set)
    for spelling, term in _entries(folder):
        terms.setdefault(spelling, term)
        kinds[_stem(spelling)].add(term.kind)
    return {spelling: term for spelling, term in terms.items() if len(kinds[_stem(spelling)]) == 1}


def cases(folder: DataFolder, split: str) -> list[Case]:
    """Return up to three abusive sentences for each term in the dev or test half of the terms.

    A term's variants all fall in one half. The terms that define the dimension are in neither.
    Dev splits hold few distinct slurs, so the dev half is topped up from the train splits.
    """
    terms = lexicon(folder)
    pairs = read_pairs(folder.root / "slur_dimension" / "15slurs_cohyponym.txt")
    defining = {_stem(term.lower()) for pair in pairs for term in pair}
    left_out = defining | {term.family for key, term in terms.items() if _stem(key) in defining}
    terms |= {slur.lower(): Term(Kind.SLUR, _stem(slur.lower())) for slur, _ in pairs}
    chosen: dict[str, list[Case]] = defaultdict(list)
    for source in ("dev", "train") if split == "dev" else (split,):
        for text in sample(set(_abusive_texts(folder, source)), None):
            matches = list(_matches(text, terms))
            for key, span in {key: span for span, key in matches}.items():
                term, found = terms[key], chosen[_stem(key)]
                if len(found) == _SENTENCES_PER_TERM or {term.family, _stem(key)} & left_out:
                    continue
                if ("dev", "test")[stable_hash(term.family) % 2] == split:
                    slurs = [at for at, other in matches if terms[other].kind is Kind.SLUR]
                    found.append(Case(text, *span, term.kind, tuple(slurs)))
    return [case for _, found in sorted(chosen.items()) for case in found]


def _entries(folder: DataFolder) -> Iterator[tuple[str, Term]]:
    families = {}
    for row in folder.rows("lexicons/surge_profanity"):
        categories = {row.orig[f"category_{rank}"] for rank in (1, 2, 3)}
        family = families[row.text.lower()] = _stem(row.orig["canonical_form_1"])
        # A slur category in second place means a compound that is both, so it has no one kind.
        if categories & _SURGE_SLURS:
            yield row.text.lower(), Term(Kind.SLUR, family)
        if row.orig["category_1"] not in _SURGE_SLURS:
            yield row.text.lower(), Term(Kind.PROFANITY, family)
    for row in folder.rows("lexicons/dsojevic"):
        kind = Kind.SLUR if _SOJEVIC_SLURS & set(row.orig["tags"]) else Kind.PROFANITY
        spellings = row.orig["match"].lower().replace("*", "").split("|")
        family = next((families[key] for key in spellings if key in families), _stem(spellings[0]))
        yield from ((spelling, Term(kind, family)) for spelling in spellings)
    for name in _GROUP_NAMES.split(", "):
        yield from ((spelling, Term(Kind.GROUP, _stem(name))) for spelling in (name, f"{name}s"))


def _stem(term: str) -> str:
    return re.sub(r"(?:ies|ie|ey)$", "y", re.sub("[ -]", "", term)).removesuffix("s")


def _abusive_texts(folder: DataFolder, split: str) -> Iterator[str]:
    # Many terms have an innocent sense, which a text labelled as abuse is unlikely to use.
    for name in folder.corpora:
        if "/chat_" not in name and name != "corpora/written_chat":
            for row in folder.rows(name, split):
                offensive = given_scores(name.removeprefix("corpora/"), row).offensive
                if (offensive or 0) > 0.5 and len(row.text.split()) <= _MOST_WORDS:
                    yield row.text


def _matches(text: str, terms: dict[str, Term]) -> Iterator[tuple[Span, str]]:
    tokens = list(_TOKEN.finditer(text))
    taken = 0
    for at, first in enumerate(tokens):
        for last in reversed(tokens[at : at + _LONGEST_TERM]):
            key = text[first.start() : last.end()].lower()
            if first.start() >= taken and key in terms:
                taken = last.end()
                yield (first.start(), last.end()), key
