"""Picks the terms that the student is taught in made-up sentences."""

from collections import defaultdict
from statistics import fmean

from detector.classifier import Classifier
from detector.evaluation.folder import DataFolder
from detector.evaluation.slur_marks import Kind, cases, lexicon
from detector.solo import is_identity
from detector.training.mixture import Mixture
from detector.training.variation import MATERIAL

_RARE_COUNT = 30
_MOSTLY_HATE = 0.65


def rare_terms(data: DataFolder, student: Classifier) -> list[tuple[str, bool]]:
    """Return the lexicons' terms that the corpora barely hold, with whether each is a slur.

    Left out: every variant of a term that the slur mark is tested on, and terms with an
    innocent sense, which made-up insults would never show.
    """
    if not data.names("lexicons"):
        return []
    terms = lexicon(data)
    tested = (terms.get(case.text[case.start : case.end].lower()) for case in cases(data, "test"))
    left_out = {*MATERIAL["not_taught"], *(term.family for term in tested if term)}
    dictionary = set(student.subwords.pieces)

    def is_rare(spelling: str) -> bool:
        read = " ".join(student.speller.read(spelling).words)
        forms = {spelling, read, read.removesuffix("s")}
        known = not (dictionary.isdisjoint(forms) and left_out.isdisjoint(forms))
        return not known and len(read) > 2 and student.speller.counts.get(read, 0) < _RARE_COUNT

    return [
        (spelling, term.kind is Kind.SLUR)
        for spelling, term in terms.items()
        if term.kind is Kind.SLUR or (term.kind is Kind.PROFANITY and spelling.isalnum())
        if term.family not in left_out and is_rare(spelling)
    ]


def corpus_slurs(mixture: Mixture, student: Classifier) -> list[tuple[str, bool]]:
    """Return rude words that mostly occur in hate. The teacher underrates them on their own."""
    candidates = set(student.speller.rude).difference(
        student.subwords.pieces, MATERIAL["not_taught"]
    )
    scores = defaultdict(list)
    for text, hate in mixture.originals("hate"):
        for word in candidates.intersection(text.lower().split()):
            scores[word].append(hate)
    slurs = (word for word, own in scores.items() if fmean(own) > _MOSTLY_HATE)
    return [(word, True) for word in sorted(slurs) if not is_identity(word)]
