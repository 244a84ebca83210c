"""The `thresholds` stage: chooses every cut, on dev splits only."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from detector.analysis import Scores, Sensitivity
from detector.classifier import Classifier
from detector.corpus import Row
from detector.errors import DetectorError
from detector.evaluation.folder import DataFolder
from detector.folder import ModelFolder
from detector.verdict import Thresholds


class _Budget(NamedTuple):
    """The shares of harmless messages that may be troubled."""

    chat_warned: float
    chat_flagged: float
    swearing_warned: float


_BUDGETS = {
    Sensitivity.LOW: _Budget(0.00015, 0.001, 0.005),
    Sensitivity.NORMAL: _Budget(0.0005, 0.0045, 0.02),
    Sensitivity.HIGH: _Budget(0.002, 0.01, 0.05),
}


def choose_thresholds(data: DataFolder, folder: ModelFolder) -> None:
    """Save the lowest cuts that keep false alarms within each sensitivity's budget."""
    classifier = Classifier.load(folder)

    def scores(name: str, rows: Sequence[Row]) -> list[Scores]:
        if not rows:
            raise DetectorError(f"{name} lacks the dev rows that thresholds are chosen on.")
        texts = [classifier.speller.read(row.text).words for row in rows]
        return [scored.overall for scored in classifier.score_messages(texts)]

    def labelled(name: str, label: str) -> list[Scores]:
        return scores(name, [r for r in data.rows(name, "dev") if r.orig["label"] == label])

    chat = scores("eval/discord_chat", data.rows("eval/discord_chat", "dev"))
    swearing = labelled("corpora/written_chat", "swearing")
    hateful, other = (
        np.array([own.hate for own in labelled("corpora/dynahate", label)])
        for label in ("hate", "nothate")
    )
    # The hate label is as often wrong one way as the other.
    cuts = np.linspace(0.05, 0.95, 91)
    hate = min(cuts, key=lambda cut: abs((hateful < cut).mean() - (other >= cut).mean()))

    chosen = {}
    for level, budget in _BUDGETS.items():
        warn = max(_cut(chat, budget.chat_warned), _cut(swearing, budget.swearing_warned))
        review = min(warn, _cut(chat, budget.chat_flagged))
        chosen[level.value] = asdict(Thresholds(review, warn, round(float(hate), 3)))
    folder.save("thresholds", chosen, {})


def _cut(harmless: list[Scores], share: float) -> float:
    return round(float(np.quantile([own.harm for own in harmless], 1 - share)), 3)
