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


def load_detector(*, slur_check: bool = True, threads: int | None = None) -> "Detector":
    """Load the models, and warn if the slur check was wanted but is off."""
    errors = console(stderr=True)
    with errors.status("Loading the detector"):
        from detector import Detector

    # Outside the spinner, since a first run shows the download's own progress bar.
    detector = Detector.load(slur_check=slur_check, threads=threads)
    if slur_check and detector.slur_check_problem:
        errors.print(literal(detector.slur_check_problem, "yellow"))
    return detector
