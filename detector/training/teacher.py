"""The `teacher` stage: fine-tunes the transformers whose mean score labels the transfer set."""

import random
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import Progress
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModel, AutoTokenizer

from detector.analysis import Scores
from detector.errors import DetectorError
from detector.evaluation.folder import DataFolder
from detector.evaluation.peers import DETOXIFY, Detoxify
from detector.training.checkpoint import Checkpoint, claim
from detector.training.sources import Source, held_out, train_sources

_HEAD = "head.safetensors"
_TOKENS = 96
_TEXTS_A_PASS = 64
_WARM_UP = 0.06
# How often each row of a corpus is seen in an epoch; a fraction draws that share of its rows.
_REPEATS = {
    "dynahate": 2,
    "written_chat": 5,
    "chat_nus_sms": 0.15,
    "chat_slack_dev": 0.15,
    "chat_ubuntu_irc": 0.15,
}
# Detoxify's `toxic` is left out, since it fires on identity words.
_FILLED_FROM = {"offensive": ("obscene", "threat", "insult"), "targeted": ("threat", "insult")}


@dataclass(frozen=True)
class TeacherRecipe:
    """Which models to start from, by Hugging Face name or folder, and how long to learn."""

    encoder: str = "FacebookAI/roberta-base"
    filler: str = DETOXIFY
    members: int = 2
    epochs: int = 2
    learning_rate: float = 4e-5
    batch_size: int = 256
    seed: int = 0


class Member(nn.Module):
    """A transformer, mean pooling and one logit for each score."""

    def __init__(self, encoder: str) -> None:
        super().__init__()
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(encoder)
            self.encoder = AutoModel.from_pretrained(encoder)
        except (OSError, ValueError) as error:
            raise DetectorError(
                f"Cannot load {encoder}: give a folder or a model on Hugging Face, and check "
                "the connection."
            ) from error
        self.head = nn.Linear(self.encoder.config.hidden_size, len(Scores._fields))
        self.to("cuda" if torch.cuda.is_available() else "cpu")

    def forward(self, texts: list[str]) -> Tensor:
        """Return logits, [texts, 3]."""
        device = self.head.weight.device
        inputs = self.tokenizer(
            texts, padding=True, truncation=True, max_length=_TOKENS, return_tensors="pt"
        ).to(device)
        with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
            states = self.encoder(inputs["input_ids"], inputs["attention_mask"]).last_hidden_state
        mask = inputs["attention_mask"][..., None]
        logits: Tensor = self.head((states.float() * mask).sum(dim=1) / mask.sum(dim=1))
        return logits


class Teacher:
    """The mean of the members that `train_teacher` saved in a folder."""

    def __init__(self, folder: Path) -> None:
        paths = sorted(path for path in folder.glob("member-*") if path.is_dir())
        if not paths or not all((path / _HEAD).exists() for path in paths):
            raise DetectorError(f"{folder} holds no finished teacher: run train teacher first.")
        self.fingerprint = zlib.crc32(b"".join((path / _HEAD).read_bytes() for path in paths))
        self._members = [Member(str(path)).eval() for path in paths]
        for member, path in zip(self._members, paths, strict=True):
            member.head.load_state_dict(safetensors.torch.load_file(path / _HEAD))

    @torch.inference_mode()
    def scores(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return probabilities, [texts, 3]."""
        scores = torch.zeros(len(texts), len(Scores._fields))
        for part in _passes(range(len(texts)), texts):
            for member in self._members:
                scores[part] += member([texts[i] for i in part]).sigmoid().cpu()
        return (scores / len(self._members)).numpy()


def train_teacher(data: Path, out: Path, recipe: TeacherRecipe) -> None:
    """Train a teacher into `out`. Run again, an interrupted run goes on where it stopped."""
    folder, rng = DataFolder(data), random.Random(recipe.seed)
    sources = [
        source
        for source in train_sources(folder, held_out(folder))
        for _ in range(int(_REPEATS.get(source.corpus, 1) + rng.random()))
    ]
    claim(out, asdict(recipe) | {"data": zlib.crc32(repr(sources).encode())})
    paths = [out / f"member-{number}" for number in range(recipe.members)]
    for path in paths:
        path.mkdir(exist_ok=True)
    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Filling in labels", total=None)
        filler = Detoxify(
            out / "filler.sqlite",
            progress=lambda _, done, total: progress.update(task, completed=done, total=total),
            model=recipe.filler,
        )
        targets = torch.from_numpy(teacher_targets(sources, filler))
        for number, path in enumerate(paths):
            if not (path / _HEAD).exists():
                texts = [source.text for source in sources]
                _train_member(path, texts, targets, recipe, (recipe.seed, number), progress)


def teacher_targets(sources: Sequence[Source], filler: Detoxify) -> NDArray[np.float32]:
    """Return the given scores, [rows, 3], with NaN where one stays unknown.

    A corpus that labels only one side of a score would teach its own style as that score, so
    there the filler supplies what is missing.
    """
    targets = np.array([source.given for source in sources], dtype=np.float32)
    for _, group in groupby(range(len(sources)), lambda row: sources[row].corpus):
        rows = np.array(list(group))
        for name, labels in _FILLED_FROM.items():
            column = targets[:, Scores._fields.index(name)]
            if not ((column[rows] > 0.5).any() and (column[rows] < 0.5).any()):
                unknown = rows[np.isnan(column[rows])]
                filled = filler.scores([sources[row].text for row in unknown])
                column[unknown] = [max(scores[label] for label in labels) for scores in filled]
    return targets


def _train_member(
    path: Path,
    texts: list[str],
    targets: Tensor,
    recipe: TeacherRecipe,
    seed: tuple[int, int],
    progress: Progress,
) -> None:
    torch.manual_seed(hash(seed))
    member = Member(recipe.encoder).train()
    optimiser = torch.optim.AdamW(member.parameters())
    checkpoint = Checkpoint(path / "checkpoint", member, [optimiser])
    first_epoch, first_step = checkpoint.resume()
    steps = -(-len(texts) // recipe.batch_size)
    task = progress.add_task(f"Training {path.name}", total=1)
    for epoch in range(first_epoch, recipe.epochs):
        order = np.random.default_rng([*seed, epoch]).permutation(len(texts))
        batches = np.array_split(order, steps)
        for step in range(first_step if epoch == first_epoch else 0, steps):
            torch.manual_seed(hash((*seed, epoch, step)))
            for part in _passes(batches[step].tolist(), texts):
                logits = member([texts[i] for i in part])
                wanted = targets[part].to(logits)
                loss = binary_cross_entropy_with_logits(
                    logits, wanted.nan_to_num(), wanted.isfinite().to(logits), reduction="sum"
                )
                torch.autograd.backward(loss / recipe.batch_size)
            done = (epoch + (step + 0.5) / steps) / recipe.epochs
            optimiser.param_groups[0]["lr"] = recipe.learning_rate * min(done / _WARM_UP, 1 - done)
            nn.utils.clip_grad_norm_(member.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            progress.update(task, completed=done)
            checkpoint.reached(epoch, step + 1)
        checkpoint.reached(epoch + 1, 0)
    member.tokenizer.save_pretrained(path)
    member.encoder.save_pretrained(path)
    # The head comes last, because its presence says that the member is finished.
    safetensors.torch.save_file(member.head.state_dict(), path / _HEAD)
    (path / "checkpoint").unlink()


def _passes(rows: Sequence[int], texts: Sequence[str]) -> list[list[int]]:
    """Cut rows into groups of like length, which bounds both padding and memory."""
    order = sorted(rows, key=lambda row: len(texts[row]))
    return [order[at : at + _TEXTS_A_PASS] for at in range(0, len(order), _TEXTS_A_PASS)]
