"""`reconsider evaluate`: the detector beside its peers, and the two papers' tables."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich import progress as bars
from rich.table import Table

from bot.cli.loading import load_slur_check
from bot.cli.terminal import console
from bot.errors import UserError

if TYPE_CHECKING:
    from detector.evaluation.systems import Progress, System

app = typer.Typer()


class Split(StrEnum):
    DEV = "dev"
    TEST = "test"


class Group(StrEnum):
    HATE = "hate"
    CHAT = "chat"
    CASUAL = "casual"
    IDENTITY = "identity"
    GAMES = "games"
    WORDS = "words"
    SLURS = "slurs"
    EVASIONS = "evasions"


DATA = typer.Option(metavar="DIR", help="The data folder that docs/training.md lays out.")
PeersOption = Annotated[
    bool, typer.Option(help="Add Detoxify and alt-profanity-check, from the peers extra.")
]
ModelOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A model from `reconsider train`, not the shipped one."),
]
SampleOption = Annotated[
    int | None,
    typer.Option(
        min=20_000, metavar="N", help="Give Detoxify a fixed N characters of any larger set."
    ),
]


@app.callback(invoke_without_command=True)
def table(
    context: typer.Context,
    data: Annotated[Path | None, DATA] = None,
    split: Annotated[Split, typer.Option(help="Tune on dev; report test.")] = Split.TEST,
    only: Annotated[
        list[Group] | None, typer.Option(help="Measure only this group of rows. Repeatable.")
    ] = None,
    model: ModelOption = None,
    peers: PeersOption = False,
    detoxify_sample: SampleOption = None,
    page: Annotated[
        Path | None,
        typer.Option(help="Also put the table in this Markdown page, and plots in plots/ by it."),
    ] = None,
) -> None:
    """Measure the detector beside Detoxify and alt-profanity-check, with 95% intervals.

    Example: `reconsider evaluate --data data --peers`
    """
    if context.invoked_subcommand:
        if any((data, only, model, peers, detoxify_sample, page)) or split is not Split.TEST:
            context.fail(f"Put options after {context.invoked_subcommand}.")
        return
    if data is None:
        context.fail("Give --data DIR, or measure your own messages with: evaluate file FILE")
    from detector.evaluation.bench import Bench
    from detector.evaluation.folder import DataFolder
    from detector.evaluation.measures import GROUPS
    from detector.evaluation.page import surroundings, write_results
    from detector.evaluation.plots import draw
    from detector.evaluation.table import cells, markdown

    folder = DataFolder(data)
    if page:
        surroundings(page)  # A page that cannot be read is refused before the long run.
    with systems_under_test(model, peers, detoxify_sample) as systems:
        bench = Bench(systems, folder, split)
        lines = [line for group in dict.fromkeys(only or Group) for line in GROUPS[group](bench)]
    rows = cells(lines, [system.name for system in systems])
    show({f"The {split} split, with 95% intervals": rows})
    if page:
        try:
            plots = draw(bench, lines, page.parent / "plots")
            pictures = [f"![{title}](plots/{file.name})" for title, file in plots.items()]
            write_results(page, "\n\n".join([markdown(rows), *pictures]))
        except OSError as error:
            raise UserError(f"Cannot write {error.filename}: {error.strerror}.") from error


@app.command("file")
def own_file(
    file: Annotated[Path, typer.Argument(help="A .csv, .tsv, .jsonl or .json file with labels.")],
    column: Annotated[
        str | None, typer.Option(help="The column with the message, if not text or content.")
    ] = None,
    label: Annotated[str, typer.Option(help="The column with the label.")] = "label",
    harmful: Annotated[
        list[str] | None,
        typer.Option(help="A label that deserves a warning, if not 1, true or yes. Repeatable."),
    ] = None,
    model: ModelOption = None,
    peers: PeersOption = False,
    detoxify_sample: SampleOption = None,
) -> None:
    """Measure the detector on your own labelled messages."""
    from bot.readers import read_messages
    from detector.evaluation.labelled import labelled_lines, labelled_rows
    from detector.evaluation.table import cells

    records = read_messages(file, column, label)
    rows = labelled_rows(((r.place, r.text, r.label or "") for r in records), harmful or ())
    with systems_under_test(model, peers, detoxify_sample) as systems:
        lines = labelled_lines(rows, systems)
    show({"Your messages, with 95% intervals": cells(lines, [s.name for s in systems])})


@app.command()
def hatedefender(
    data: Annotated[Path, DATA],
    glove: Annotated[Path, typer.Option(help="GloVe vectors as text: glove.6B.100d.txt.")],
    epochs: Annotated[int, typer.Option(min=1, help="For each of the ten models.")] = 10,
) -> None:
    """Train HateDefender as published, and print its Tables 2 and 3."""
    from detector.evaluation.folder import DataFolder
    from detector.evaluation.hatedefender import reproduce

    rows = DataFolder(data).rows("corpora/davidson")
    with progress_bar() as progress:
        tables = reproduce(rows, glove, epochs, progress)
    show(tables)


@app.command()
def slur_dimension(
    data: Annotated[Path, DATA],
    posts: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Use a fixed sample of N test posts.")
    ] = None,
) -> None:
    """Print Tables 2 and 4 of the slur dimension's paper, and the effect of more contexts."""
    from detector.evaluation.folder import DataFolder
    from detector.evaluation.slur_paper import reproduce
    from detector.slur_dimension import Encoder

    folder, encoder = DataFolder(data), Encoder()
    with progress_bar() as progress:
        tables = reproduce(folder, encoder, posts, progress)
    show(tables)


@contextmanager
def systems_under_test(
    model: Path | None, peers: bool, detoxify_sample: int | None
) -> Iterator[list["System"]]:
    """Load the detector and, if wanted, its peers; show their progress meanwhile."""
    from platformdirs import user_cache_path

    from detector import Detector
    from detector.evaluation.peers import Detoxify, ProfanityCheck
    from detector.evaluation.systems import Shipped

    word_list = ProfanityCheck() if peers else None
    detector = Detector.load(folder=model)
    load_slur_check(detector)
    with progress_bar() as progress:
        systems: list[System] = [Shipped(detector, progress)]
        if word_list:
            cache = user_cache_path("reconsider") / "detoxify.sqlite"
            systems += [Detoxify(cache, detoxify_sample, progress), word_list]
        yield systems


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """One bar on standard error, which shows whatever last reported."""
    errors = console(stderr=True)
    with bars.Progress(
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        console=errors,
        transient=True,
        disable=not errors.is_terminal,
    ) as bar:
        task = bar.add_task("Reading", total=None)
        yield lambda name, done, total: bar.update(
            task, description=name, completed=done, total=total
        )


def show(tables: dict[str, list[list[str]]]) -> None:
    """Print tables by title: drawn on a terminal, and as Markdown into a file or pipe."""
    from detector.evaluation.table import markdown

    for title, rows in tables.items():
        if sys.stdout.isatty():
            drawn = Table(*rows[0], title=title, box=box.SIMPLE_HEAD)
            for row in rows[1:]:
                drawn.add_row(*row)
            console().print(drawn)
        else:
            print(f"{title}\n\n{markdown(rows)}\n")
