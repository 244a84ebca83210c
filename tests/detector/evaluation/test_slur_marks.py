from collections import Counter

import pytest

from detector import Word
from detector.evaluation.folder import DataFolder
from detector.evaluation.slur_marks import Case, Kind, cases, lexicon
from tests.detector.tiny import row, surge, write_set

# Made-up words stand for slurs.
BASES = [f"zorb{letter}" for letter in "abcdefgh"]
SLUR, RUDE = "racial / ethnic slurs", "other / general insult"


@pytest.fixture
def folder(tmp_path):
    entries = [surge(base + end, SLUR, base) for base in [*BASES, "quib"] for end in ("", "z")]
    entries += [surge("disputed", SLUR), surge("both", RUDE, second=SLUR), surge("dolt", RUDE)]
    write_set(tmp_path, "lexicons/surge_profanity", entries)
    write_set(tmp_path, "lexicons/dsojevic", [row("", None, match="dispu*ted", tags=["general"])])
    terms = [entry["text"] for entry in entries] + ["Mexicans", "Sikhs"]
    rows = [
        row(f"{split} {number}: you {term}!", split, label=1)
        for split in ("train", "dev", "test")
        for term in terms
        for number in range(5)
    ]
    write_set(tmp_path, "corpora/gametox", [*rows, row("an innocent zorba", label=0)])
    (tmp_path / "slur_dimension").mkdir()
    (tmp_path / "slur_dimension" / "15slurs_cohyponym.txt").write_text("quibs;Mexicans\n")
    return DataFolder(tmp_path)


def test_terms_of_no_single_kind_are_left_out(folder):
    kinds = {spelling: term.kind for spelling, term in lexicon(folder).items()}
    assert (kinds["zorba"], kinds["dolt"], kinds["sikhs"]) == tuple(Kind)
    assert not {"disputed", "both"} & kinds.keys()


def test_the_halves_share_no_term_nor_variant_and_omit_the_pairs(folder):
    terms = {}
    for split in ("dev", "test"):
        found = cases(folder, split)
        terms[split] = Counter(case.text[case.start : case.end] for case in found)
        assert {case.text.split()[0] for case in found} == {split}
        assert set(terms[split].values()) == {3}
    dev, test = ({term.removesuffix("z") for term in terms[split]} for split in ("dev", "test"))
    assert dev.isdisjoint(test)
    assert dev | test == {*BASES, "dolt", "Sikhs"}


def test_a_mark_counts_for_a_term_unless_a_slur_in_the_same_phrase_earned_it():
    case = Case("dolt zorb", 0, 4, Kind.PROFANITY, slurs=((5, 9),))

    def marked(start, end, slur=True):
        return case.marked([Word(case.text[start:end], start, end, "", 1.0, slur)])

    assert marked(0, 4)
    assert not marked(0, 4, slur=False)
    assert not marked(5, 9)
    assert not marked(0, 9)
