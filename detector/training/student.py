"""The `student` stage: distils the transfer set into the BiLSTM."""

import random
from dataclasses import asdict, dataclass

import numpy as np
import torch

from detector.bilstm import BiLSTM, Shape
from detector.classifier import Classifier
from detector.evaluation.folder import DataFolder
from detector.features import Subwords
from detector.folder import ModelFolder
from detector.slur_dimension import ENCODER
from detector.training.batches import Examples
from detector.training.decoys import Decoys
from detector.training.loop import Schedule, fit
from detector.training.mixture import Mixture
from detector.training.terms import corpus_slurs, rare_terms
from detector.training.vocabulary import build_speller, pretrained_pieces
from detector.windows import WINDOW_WORDS

_WIDTH = 128
_BUCKETS = 50_000
_DECOY_SHARE = 0.04


@dataclass(frozen=True)
class StudentRecipe:
    """What the student starts from, and how long it learns."""

    schedule: Schedule
    epoch_rows: int = 400_000
    start_from: ModelFolder | None = None


def train_student(data: DataFolder, out: ModelFolder, recipe: StudentRecipe) -> None:
    """Train a student into `out`. Run again, an interrupted run goes on where it stopped."""
    torch.manual_seed(recipe.schedule.seed)
    mixture = Mixture(data.root / "transfer", recipe.schedule.seed)
    student = Classifier.load(recipe.start_from) if recipe.start_from else _new(mixture)
    terms = rare_terms(data, student) + corpus_slurs(mixture, student)
    decoys = Decoys(mixture)

    def examples_for(epoch: int) -> Examples:
        texts, targets = mixture.epoch(epoch, recipe.epoch_rows, terms)
        words = [student.speller.read(text).words[: 2 * WINDOW_WORDS] for text in texts]
        rng = random.Random(f"{recipe.schedule.seed} {epoch} decoys")
        alarming = decoys.most_alarming(student, round(recipe.epoch_rows * _DECOY_SHARE), rng)
        harmless = np.zeros((len(alarming), targets.shape[1]), dtype=np.float32)
        return Examples(words + alarming, np.concatenate([targets, harmless]), student.subwords)

    out.path.mkdir(parents=True, exist_ok=True)
    checkpoint = out.path / "student.checkpoint"
    fit(student.model.float(), examples_for, recipe.schedule, checkpoint)
    student.save(out, asdict(recipe.schedule) | {"epoch_rows": recipe.epoch_rows})
    checkpoint.unlink()


def _new(mixture: Mixture) -> Classifier:
    pieces, vectors = pretrained_pieces(ENCODER, _WIDTH)
    table = torch.cat([vectors, vectors.new_zeros(_BUCKETS, vectors.shape[1])])
    model = BiLSTM(Shape(rows=len(table), width=table.shape[1]), table)
    return Classifier(build_speller(mixture.originals(), pieces), Subwords(pieces, _BUCKETS), model)
