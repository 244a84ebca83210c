"""The `transfer` stage: the train texts and their variants, scored by the teacher."""

import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean

import pyarrow as pa
import pyarrow.parquet as pq
from rich.console import Console
from rich.progress import track

from detector.analysis import Scores
from detector.evaluation.folder import DataFolder
from detector.training.checkpoint import claim
from detector.training.sources import Source, held_out, train_sources
from detector.training.teacher import Teacher
from detector.training.variants import Variants, sentences


@dataclass(frozen=True)
class TransferRecipe:
    """How many variants to draw, and how many rows to score between saves."""

    variants: int = 1_500_000
    part_rows: int = 20_000
    seed: int = 0


def build_transfer(data: Path, teacher: Path, out: Path, recipe: TransferRecipe) -> None:
    """Write the transfer set to `out`. Run again, an interrupted run goes on where it stopped."""
    folder, model = DataFolder(data), Teacher(teacher)
    forbidden = held_out(folder)
    sources = train_sources(folder, forbidden)
    originals: dict[str, list[Source]] = defaultdict(list)
    for source in sources:
        originals[source.text].append(source)
    made = {sentence for text in originals for sentence in sentences(text)}
    made.update(Variants(sources, recipe.seed).draw(recipe.variants))
    texts = sorted(text for text in made.union(originals) if text.lower() not in forbidden)

    # The rows are sorted, so a student must never mistake the first parts for the whole.
    finished = out.exists() and any(out.iterdir())
    work = out if finished else out.with_name(f"{out.name}.partial")
    inputs = {"teacher": model.fingerprint, "data": zlib.crc32(repr(sources).encode())}
    claim(work, asdict(recipe) | inputs)
    starts = range(0, len(texts), recipe.part_rows)
    for start in track(starts, "Scoring", console=Console(stderr=True), transient=True):
        part = work / f"part-{start // recipe.part_rows:04}.parquet"
        if not part.exists():
            table = _table(texts[start : start + recipe.part_rows], model, originals)
            pq.write_table(table, work / "_part", compression="zstd")
            (work / "_part").replace(part)
    if not finished:
        if out.exists():
            out.rmdir()
        work.rename(out)


def _table(
    texts: Sequence[str], teacher: Teacher, originals: Mapping[str, list[Source]]
) -> pa.Table:
    scores = (teacher.scores(texts) * 100).round().astype("uint8")
    sources = [originals.get(text, []) for text in texts]
    columns = {"text": pa.array(texts, pa.large_string())}
    columns |= {name: pa.array(scores[:, index]) for index, name in enumerate(Scores._fields)}
    columns["source"] = pa.array([s[0].corpus if s else None for s in sources], pa.large_string())
    for index, name in enumerate(Scores._fields):
        votes = ([v for s in same if (v := s.given[index]) is not None] for same in sources)
        given = [round(100 * fmean(known)) if known else None for known in votes]
        columns[f"given_{name}"] = pa.array(given, pa.uint8())
    return pa.table(columns)
