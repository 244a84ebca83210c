"""The `student` stage: distils the transfer set into the BiLSTM."""

from dataclasses import asdict, dataclass
from pathlib import Path

import torch

from detector.bilstm import BiLSTM, Shape
from detector.classifier import Classifier
from detector.features import Subwords
from detector.folder import ModelFolder
from detector.slur_dimension import ENCODER
from detector.training.batches import Examples
from detector.training.loop import Schedule, fit
from detector.training.mixture import Mixture
from detector.training.vocabulary import build_speller, pretrained_pieces
from detector.windows import WINDOW_WORDS

_WIDTH = 128
_BUCKETS = 50_000


@dataclass(frozen=True)
class StudentRecipe:
    """What the student starts from, and how long it learns."""

    schedule: Schedule
    epoch_rows: int = 400_000
    start_from: ModelFolder | None = None


def train_student(transfer: Path, out: ModelFolder, recipe: StudentRecipe) -> None:
    """Train a student into `out`. Run again, an interrupted run goes on where it stopped."""
    torch.manual_seed(recipe.schedule.seed)
    mixture = Mixture(transfer, recipe.schedule.seed)
    student = Classifier.load(recipe.start_from) if recipe.start_from else _new(mixture)

    def examples_for(epoch: int) -> Examples:
        texts, targets = mixture.epoch(epoch, recipe.epoch_rows)
        words = (student.speller.read(text).words[: 2 * WINDOW_WORDS] for text in texts)
        return Examples(words, targets, student.subwords)

    out.path.mkdir(parents=True, exist_ok=True)
    checkpoint = out.path / "student.checkpoint"
    fit(student.model, examples_for, recipe.schedule, checkpoint)
    student.save(out, asdict(recipe.schedule) | {"epoch_rows": recipe.epoch_rows})
    checkpoint.unlink()


def _new(mixture: Mixture) -> Classifier:
    pieces, vectors = pretrained_pieces(ENCODER, _WIDTH)
    table = torch.cat([vectors, vectors.new_zeros(_BUCKETS, vectors.shape[1])])
    model = BiLSTM(Shape(rows=len(table), width=table.shape[1]), table)
    return Classifier(build_speller(mixture.originals(), pieces), Subwords(pieces, _BUCKETS), model)
