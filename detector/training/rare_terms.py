"""Picks the lexicons' terms that the student is taught, since the corpora barely hold them."""

from detector.classifier import Classifier
from detector.evaluation.folder import DataFolder
from detector.evaluation.slur_marks import Kind, cases, lexicon
from detector.training.variation import MATERIAL

_RARE_COUNT = 30


def rare_terms(data: DataFolder, student: Classifier) -> list[tuple[str, bool]]:
    """Return each term to teach, with whether it is a slur.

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
