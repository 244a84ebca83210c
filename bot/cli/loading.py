"""Loads the detector for a command, and says what is going on meanwhile."""

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.terminal import console, literal
from detector import Sensitivity

if TYPE_CHECKING:
    from detector import Detector

SensitivityOption = Annotated[
    Sensitivity, typer.Option(help="How readily to flag, as in a server's /settings.")
]
SlurCheckOption = Annotated[
    bool, typer.Option(help="Check flagged words for slurs with DistilBERT.")
]


def load_classifier(*, slur_check: bool, threads: int | None = None) -> "Detector":
    """Load the detector, leaving DistilBERT until a word is flagged."""
    with console(stderr=True).status("Loading the detector"):
        from detector import Detector

        return Detector.load(slur_check=slur_check, threads=threads)


def load_slur_check(detector: "Detector") -> None:
    """Load DistilBERT, or say why not. No spinner: a download shows its own progress."""
    if detector.slur_check_problem:
        console(stderr=True).print(literal(detector.slur_check_problem, "yellow"), soft_wrap=True)


def load_detector(*, slur_check: bool, threads: int | None = None) -> "Detector":
    """Load all the models now."""
    detector = load_classifier(slur_check=slur_check, threads=threads)
    if slur_check:
        load_slur_check(detector)
    return detector
