"""The experiments of Hoeken et al. (2023), run on the shipped encoder and projection."""

import csv
import gzip
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.stats import pearsonr
from sklearn.metrics import precision_recall_fscore_support
from torch import Tensor

from detector.errors import DetectorError
from detector.evaluation.folder import DataFolder
from detector.evaluation.sampling import sample
from detector.evaluation.systems import Progress, quietly
from detector.slur_dimension import Encoder, Unit, project
from detector.training.dimension import CONTEXTS, Pair, dimension_of, find_contexts, read_pairs

Table = list[list[str]]

_PAIR_SETS = {
    "15slurs_cohyponym": "15 slurs, co-hyponyms",
    "15slurs_hypernym": "15 slurs, hypernyms",
    "6slurs_cohyponym": "6 slurs, co-hyponyms",
    "6slurs_hypernym": "6 slurs, hypernyms",
}
_COLUMNS = ["r", "Accuracy", "Hateful P", "R", "F1", "Neutral P", "R", "F1"]
# The paper's figures in those columns, for the pair sets in order.
_HATEBASE = (
    "– 0.90 1.00 0.82 0.90 0.81 1.00 0.90",
    "– 0.89 0.97 0.82 0.89 0.81 0.97 0.88",
    "– 0.91 1.00 0.85 0.92 0.83 1.00 0.91",
    "– 0.89 0.97 0.82 0.89 0.81 0.97 0.88",
)
_PERSONS = (
    "0.790 0.77 0.76 0.86 0.81 0.79 0.66 0.72",
    "0.755 0.77 0.80 0.80 0.80 0.74 0.74 0.74",
    "0.770 0.76 0.71 0.95 0.82 0.90 0.51 0.65",
    "0.737 0.77 0.80 0.79 0.80 0.74 0.75 0.74",
)
_NOUNS = ("0.482 0.55 0.43 0.53 0.47 0.66 0.56 0.61",)
# From its Table 6: r and accuracy by the number of contexts.
_BY_CONTEXTS = {
    1: "0.786 0.76",
    2: "0.790 0.77",
    3: "0.788 0.77",
    5: "0.790 0.77",
    10: "0.789 0.77",
}
_CONTEXT_POOL = 3 * CONTEXTS
_DRAWS = 10
_POSTS_AT_ONCE = 200


@dataclass(frozen=True)
class Occurrences:
    """Test terms in context: a vector, a term and a gold label each."""

    vectors: Tensor
    terms: NDArray[np.str_]
    gold: NDArray[np.bool_]

    def of(self, terms: Sequence[str]) -> "Occurrences":
        """Keep the occurrences of some terms."""
        kept = np.isin(self.terms, terms)
        return Occurrences(self.vectors[torch.from_numpy(kept)], self.terms[kept], self.gold[kept])

    def figures(self, dimension: Tensor, *, by_term: bool = False) -> list[float]:
        """Return the table's columns. Pearson's r is over terms; the rest may be over terms too."""
        projections = project(self.vectors, dimension).numpy()
        term = np.unique(self.terms, return_inverse=True)[1]
        means = [np.bincount(term, part) / np.bincount(term) for part in (projections, self.gold)]
        said, gold = (means[0] > 0, means[1] > 0.5) if by_term else (projections > 0, self.gold)
        *scores, _ = precision_recall_fscore_support(
            gold, said, labels=[True, False], zero_division=0
        )
        r = np.nan if by_term else pearsonr(*means).statistic
        return [float(r), float((said == gold).mean()), *np.transpose(scores).ravel().tolist()]


def reproduce(
    folder: DataFolder, encoder: Encoder, posts: int | None = None, progress: Progress = quietly
) -> dict[str, Table]:
    """Return the paper's tables with our figures, from all test posts or a sample of them."""
    files = folder.root / "slur_dimension"
    pair_sets = {name: read_pairs(files / f"{file}.txt") for file, name in _PAIR_SETS.items()}
    hatebase = {term: gold == "1" for term, gold in _read(files / "70testterms_gold.csv")[1:]}
    persons, nouns = (
        [row[0] for row in _read(files / f"hatexplain_{name}.txt")]
        for name in ("persons", "randomnouns")
    )
    rationales = _read(files / "hatexplain_nouns_rationales.csv.gz")[1:]

    texts = [row.text for name in folder.corpora for row in folder.rows(name, "train")]
    counts = dict.fromkeys(hatebase, CONTEXTS) | {
        term: _CONTEXT_POOL for pairs in pair_sets.values() for pair in pairs for term in pair
    }
    pools = {}
    for done, (term, count) in enumerate(counts.items()):
        progress("Contexts", done, len(counts))
        pools[term] = encoder.embed(find_contexts(term, texts, count, seed=0))
    vectors = {term: pool[:CONTEXTS] for term, pool in pools.items()}
    dimensions = {name: dimension_of(pairs, vectors) for name, pairs in pair_sets.items()}

    terms = np.array([term for term in hatebase for _ in vectors[term]])
    gold = np.array([hatebase[term] for term in terms])
    lexicon = Occurrences(torch.cat([vectors[term] for term in hatebase]), terms, gold)
    wanted = {*persons, *nouns}
    in_posts = _in_posts(
        folder, [r for r in rationales if r[0] in wanted], encoder, posts, progress
    )
    of_persons, of_nouns = in_posts.of(persons), in_posts.of(nouns)
    return {
        "Table 2: HateBase terms": _beside(_HATEBASE, lexicon, dimensions, by_term=True),
        f"Table 2: HateXplain persons, {len(of_persons.gold):,} occurrences": _beside(
            _PERSONS, of_persons, dimensions
        ),
        f"Table 4: HateXplain random nouns, {len(of_nouns.gold):,} occurrences": _beside(
            _NOUNS, of_nouns, dimensions
        ),
        f"Table 6: contexts a term, on HateXplain persons, over {_DRAWS} draws": _by_contexts(
            next(iter(pair_sets.values())), pools, of_persons
        ),
    }


def _read(path: Path) -> Table:
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8") as lines:
            return [row for row in csv.reader(lines) if row]
    except (OSError, ValueError) as error:
        raise DetectorError(f"Cannot read {path}: {error}. See docs/papers.md.") from error


def _in_posts(
    folder: DataFolder, rationales: Table, encoder: Encoder, posts: int | None, progress: Progress
) -> Occurrences:
    texts = {row.id: row.text for row in folder.rows("corpora/hatexplain")}
    found: dict[str, list[tuple[str, Unit, bool]]] = {}
    for term, post, gold in rationales:
        if match := re.search(rf"(?<!\S){re.escape(term)}(?!\S)", texts.get(post, "")):
            found.setdefault(post, []).append((term, Unit(texts[post], *match.span()), gold == "1"))
    # Whole posts of like length go together, so that each is embedded once with little padding.
    chosen = sorted(sample(found, posts), key=lambda post: len(texts[post]))
    vectors = []
    for start in range(0, len(chosen), _POSTS_AT_ONCE):
        progress("Posts", start, len(chosen))
        batch = chosen[start : start + _POSTS_AT_ONCE]
        vectors.append(encoder.embed([unit for post in batch for _, unit, _ in found[post]]))
    terms, _, labels = zip(*(entry for post in chosen for entry in found[post]), strict=True)
    return Occurrences(torch.cat(vectors), np.array(terms), np.array(labels))


def _beside(
    published: Sequence[str],
    test: Occurrences,
    dimensions: dict[str, Tensor],
    *,
    by_term: bool = False,
) -> Table:
    table = [["Pairs", "Whose", *_COLUMNS]]
    for figures, (name, dimension) in zip(published, dimensions.items(), strict=False):
        r, *rest = test.figures(dimension, by_term=by_term)
        table.append([name, "paper", *figures.split()])
        table.append(["", "ours", "–" if by_term else f"{r:.3f}", *(f"{x:.2f}" for x in rest)])
    return table


def _by_contexts(pairs: Sequence[Pair], pools: dict[str, Tensor], test: Occurrences) -> Table:
    generator = torch.Generator().manual_seed(0)

    def draw(count: int) -> list[float]:
        vectors = {
            term: pool[torch.randperm(len(pool), generator=generator)[:count]]
            for term, pool in pools.items()
        }
        return test.figures(dimension_of(pairs, vectors))[:2]

    table = [["Contexts", "r, paper", "Accuracy, paper", "r, ours", "Accuracy, ours"]]
    for count, published in _BY_CONTEXTS.items():
        columns = np.transpose([draw(count) for _ in range(_DRAWS)])
        ours = [f"{column.mean():.3f} ± {column.std(ddof=1):.3f}" for column in columns]
        table.append([str(count), *published.split(), *ours])
    return table
