"""`reconsider check`: the verdict on one message."""

import json
import sys
from typing import Annotated

import typer
from rich.table import Table
from rich.text import Text

from bot.cli.loading import SensitivityOption, SlurCheckOption, load_classifier, load_slur_check
from bot.cli.terminal import console, literal
from bot.cli.verdict import ACTION_STYLES, as_json, coloured, salience_style
from bot.errors import UserError
from detector import Action, Analysis, Category, Rules, Sensitivity

MEANINGS = {
    Action.NONE: "nobody is told and nothing is stored",
    Action.REVIEW: "moderators see it; the sender gets no DM",
    Action.WARN: "the sender gets a DM and moderators see it",
}
BAR_WIDTH = 20


def command(
    text: Annotated[str, typer.Argument(help="The message, in quotes, or - for standard input.")],
    json_output: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    sensitivity: SensitivityOption = Sensitivity.NORMAL,
    slur_check: SlurCheckOption = True,
) -> None:
    """Show the verdict on one message, and the words behind it.

    Exits with 0 whatever the verdict. Example: `reconsider check "ur a total idiot"`
    """
    from detector.text import MAX_CHARACTERS

    if text == "-":
        text = sys.stdin.read(MAX_CHARACTERS + 2).removeprefix("\ufeff").removesuffix("\n")
    if len(text) > MAX_CHARACTERS:
        raise UserError(
            f"The message has over {MAX_CHARACTERS:,} characters. For a file, use scan."
        )
    detector = load_classifier(slur_check=slur_check)
    [analysis] = detector.analyze([text], Rules(sensitivity, name_swearing=not json_output))
    if slur_check and analysis.words:
        load_slur_check(detector)
    if json_output:
        print(json.dumps(as_json(analysis)))
    else:
        show(analysis)


def show(analysis: Analysis) -> None:
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="dim", no_wrap=True)
    facts.add_column(overflow="fold")
    facts.add_row("Message", coloured(analysis))
    reason = f" ({analysis.category})" if analysis.category not in (None, Category.HATE) else ""
    facts.add_row("Label", f"{analysis.label}{reason}")
    action = Text(analysis.action, ACTION_STYLES[analysis.action])
    facts.add_row("Action", Text.assemble(action, f": {MEANINGS[analysis.action]}"))
    for name, score in analysis.scores._asdict().items():
        facts.add_row(name.capitalize(), f"{score:.2f} {'█' * round(score * BAR_WIDTH)}")
    output = console()
    output.print(facts)
    if not analysis.words:
        return
    words = Table("Word", "Salience", "Slur projection", box=None, pad_edge=False)
    for word in analysis.words:
        projection = "not checked" if word.projection is None else f"{word.projection:+.2f}"
        words.add_row(
            literal(word.text, salience_style(word.salience)),
            f"{word.salience:.2f}",
            projection + ("  reads as a slur" if word.slur else ""),
        )
    output.print()
    output.print(words)
