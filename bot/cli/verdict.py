"""An analysis as JSON and as coloured text, for `check` and `scan`."""

from rich.text import Text

from bot.cli.terminal import literal
from detector import Action, Analysis

ACTION_STYLES = {Action.NONE: "green", Action.REVIEW: "yellow", Action.WARN: "bold red"}
# The lowest salience of each band.
SALIENCE_STYLES = ((0.8, "bold red"), (0.6, "dark_orange"), (0.3, "yellow"), (0.0, ""))


def as_json(analysis: Analysis) -> dict[str, object]:
    """The object that scripts rely on."""
    return {
        "text": analysis.text,
        "label": analysis.label,
        "action": analysis.action,
        "scores": {name: round(score, 4) for name, score in analysis.scores._asdict().items()},
        "words": [
            {
                "text": word.text,
                "start": word.start,
                "end": word.end,
                "salience": round(word.salience, 4),
                "slur": word.slur,
                "projection": None if word.projection is None else round(word.projection, 4),
            }
            for word in analysis.words
        ],
        "category": analysis.category,
    }


def salience_style(salience: float) -> str:
    return next(style for lowest, style in SALIENCE_STYLES if salience >= lowest)


def coloured(analysis: Analysis) -> Text:
    """The message with each word coloured by its salience, and the flagged words underlined."""
    text = literal(analysis.text)
    for start, end, salience in analysis.saliences:
        text.stylize(salience_style(salience), start, end)
    for word in analysis.words:
        text.stylize("underline", word.start, word.end)
    return text
