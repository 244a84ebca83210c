"""The training loop: seeded, resumable, on a CPU or CUDA."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from rich.console import Console
from rich.progress import Progress
from torch.nn.functional import binary_cross_entropy_with_logits

from detector.bilstm import BiLSTM
from detector.training.batches import Examples
from detector.training.checkpoint import Checkpoint

_WARM_UP = 0.01


@dataclass(frozen=True)
class Schedule:
    """How long and how fast to learn."""

    epochs: int
    learning_rate: float = 3e-3
    batch_size: int = 384
    decay: bool = True
    positive_weight: float = 1.0
    seed: int = 0


def fit(
    model: BiLSTM,
    examples_for: Callable[[int], Examples],
    schedule: Schedule,
    checkpoint: Path | None = None,
) -> None:
    """Train on each epoch's examples, going on from `checkpoint` if it exists."""
    model.to("cuda" if torch.cuda.is_available() else "cpu")
    dense = [*model.lstm.parameters(), *model.head.parameters()]
    optimisers = [torch.optim.AdamW(dense), torch.optim.SparseAdam([model.embedding.weight])]
    saved = Checkpoint(checkpoint, model, optimisers)
    first_epoch, first_step = saved.resume()
    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Training", total=schedule.epochs, completed=first_epoch)
        for epoch in range(first_epoch, schedule.epochs):
            examples = examples_for(epoch)
            model.train()
            rng = np.random.default_rng([schedule.seed, epoch])
            batches = examples.batches(schedule.batch_size, rng)
            for step in range(first_step if epoch == first_epoch else 0, len(batches)):
                done = (epoch + step / len(batches)) / schedule.epochs
                factor = min(done / _WARM_UP + 0.05, 1 - done) if schedule.decay else 1
                torch.manual_seed(hash((schedule.seed, epoch, step)))
                loss = _loss(model, examples, batches[step], schedule)
                loss.backward()  # type: ignore[no-untyped-call]
                torch.nn.utils.clip_grad_norm_(dense, 1.0)
                for optimiser in optimisers:
                    optimiser.param_groups[0]["lr"] = schedule.learning_rate * factor
                    optimiser.step()
                    optimiser.zero_grad()
                progress.update(
                    task, completed=done * schedule.epochs, description=f"Loss {loss.item():.3f}"
                )
                saved.reached(epoch, step + 1)
            saved.reached(epoch + 1, 0)
    model.cpu().eval()


@torch.inference_mode()
def predict(model: BiLSTM, examples: Examples) -> torch.Tensor:
    """Return probabilities, [texts, outputs]; zero for a text with no word."""
    scores = torch.zeros(len(examples.texts), model.shape.outputs)
    for batch in examples.batches(512, np.random.default_rng(0)):
        scores[batch] = model(*examples.inputs(model, batch)).sigmoid().cpu()
    return scores


def _loss(model: BiLSTM, examples: Examples, batch: list[int], schedule: Schedule) -> torch.Tensor:
    logits = model(*examples.inputs(model, batch))
    targets = examples.targets[batch].to(logits)
    total = binary_cross_entropy_with_logits(
        logits,
        targets.nan_to_num(),
        weight=targets.isfinite().to(logits),
        pos_weight=logits.new_tensor(schedule.positive_weight),
        reduction="sum",
    )
    # Rare lengths make small batches, whose rows must not count for more than others.
    return total / (schedule.batch_size * model.shape.outputs)
