"""Lets an interrupted stage go on where it stopped."""

import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from detector.errors import DetectorError

_SECONDS_BETWEEN = 120
# Readers of a Parquet folder skip names that start with an underscore.
_RECIPE = "_recipe.json"


class Checkpoint:
    """A model, its optimisers and the next (epoch, step), in a file that is always whole."""

    def __init__(
        self, path: Path | None, model: torch.nn.Module, optimisers: Sequence[torch.optim.Optimizer]
    ) -> None:
        self._path = path
        self._model = model
        self._optimisers = optimisers
        self._saved_at = time.monotonic()

    def resume(self) -> tuple[int, int]:
        """Restore the saved state, if there is any, and return the next epoch and step."""
        if not (self._path and self._path.exists()):
            return 0, 0
        saved = torch.load(self._path, map_location="cpu", weights_only=True)
        self._model.load_state_dict(saved["model"])
        for optimiser, state in zip(self._optimisers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(state)
        epoch, step = saved["at"]
        return epoch, step

    def reached(self, epoch: int, step: int) -> None:
        """Save at the start of an epoch, and every two minutes within one."""
        if self._path and (step == 0 or time.monotonic() - self._saved_at > _SECONDS_BETWEEN):
            states = [optimiser.state_dict() for optimiser in self._optimisers]
            partial = self._path.with_suffix(".partial")
            saved = {"model": self._model.state_dict(), "optimisers": states, "at": (epoch, step)}
            torch.save(saved, partial)
            partial.replace(self._path)
            self._saved_at = time.monotonic()


def claim(folder: Path, recipe: dict[str, Any]) -> None:
    """Record what a folder is built from, and refuse one that holds anything else."""
    record, content = folder / _RECIPE, json.dumps(recipe, indent=2)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not any(folder.iterdir()):
            record.write_text(content, encoding="utf-8")
        ours = record.exists() and record.read_text(encoding="utf-8") == content
    except OSError as error:
        raise DetectorError(f"Cannot write to {folder}: {error.strerror}.") from error
    if not ours:
        raise DetectorError(
            f"{folder} holds files made from other data or settings. Choose a new folder."
        )
