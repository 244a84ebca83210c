"""Says whether a message is hateful or insulting, and which words make it so."""

from typing import TYPE_CHECKING

from detector.analysis import Action, Analysis, Category, Label, Rules, Scores, Sensitivity, Word
from detector.errors import DetectorError

if TYPE_CHECKING:
    from detector.pipeline import Detector

__all__ = [
    "Action",
    "Analysis",
    "Category",
    "Detector",
    "DetectorError",
    "Label",
    "Rules",
    "Scores",
    "Sensitivity",
    "Word",
]


def __getattr__(name: str) -> object:
    # torch takes seconds to import, so only those who ask for the model pay for it.
    if name == "Detector":
        from detector.pipeline import Detector

        return Detector
    raise AttributeError(name)
