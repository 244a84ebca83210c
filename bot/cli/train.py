"""`reconsider train`: the detector's recipe, a stage at a time."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.terminal import console

app = typer.Typer(
    help="Train the detector: teacher, transfer, student, dimension, thresholds, in that order.\n\n"
    "Every stage is seeded, and an interrupted one goes on where it stopped when run again. "
    "Never train on members' messages: Discord forbids it.",
    no_args_is_help=True,
)

Data = Annotated[
    Path, typer.Option(metavar="DIR", help="The data folder that docs/training.md lays out.")
]
Model = Annotated[Path, typer.Option(metavar="DIR", help="The model folder to write to.")]
Encoder = Annotated[str, typer.Option(help="The Hugging Face model or folder to start from.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]


@app.command()
def teacher(
    data: Data,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to save the teacher.")],
    encoder: Encoder = "FacebookAI/roberta-base",
    filler: Annotated[
        str, typer.Option(help="The model that supplies scores that a corpus lacks.")
    ] = "unitary/toxic-bert",
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the corpora.")] = 2,
    seed: Seed = 0,
) -> None:
    """Fine-tune the transformers that label the transfer set. Wants a GPU."""
    from detector.training.teacher import TeacherRecipe, train_teacher

    train_teacher(data, out, TeacherRecipe(encoder, filler, epochs=epochs, seed=seed))
    _done("teacher", out)


@app.command()
def transfer(
    data: Data,
    teacher: Annotated[Path, typer.Option(metavar="DIR", help="The teacher stage's output.")],
    variants: Annotated[int, typer.Option(min=0, help="How many new texts to make.")] = 1_500_000,
    seed: Seed = 0,
) -> None:
    """Have the teacher label the train texts and variants of them, into the data folder."""
    from detector.training.transfer import TransferRecipe, build_transfer

    build_transfer(data, teacher, data / "transfer", TransferRecipe(variants, seed=seed))
    _done("transfer set", data / "transfer")


@app.command()
def student(
    data: Data,
    model: Model,
    epochs: Annotated[int, typer.Option(min=1, help="How many draws to learn from.")] = 13,
    rows: Annotated[int, typer.Option(min=1, help="Transfer rows in each draw.")] = 400_000,
    learning_rate: Annotated[float, typer.Option(min=0, help="At its peak.")] = 3e-3,
    start_from: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Fine-tune this model folder's student.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Distil the transfer set into the BiLSTM, on a CPU or CUDA."""
    from detector.evaluation.folder import DataFolder
    from detector.folder import ModelFolder
    from detector.training.loop import Schedule
    from detector.training.student import StudentRecipe, train_student

    schedule = Schedule(epochs, learning_rate, seed=seed)
    recipe = StudentRecipe(schedule, rows, ModelFolder(start_from) if start_from else None)
    train_student(DataFolder(data), ModelFolder(model), recipe)
    _done("student", model)


@app.command()
def dimension(
    data: Data,
    model: Model,
    pairs: Annotated[Path, typer.Option(metavar="FILE", help="One 'slur;neutral name' a line.")],
    seed: Seed = 0,
) -> None:
    """Build the slur dimension from pairs, with contexts from the corpora's train splits."""
    from detector.evaluation.folder import DataFolder
    from detector.folder import ModelFolder
    from detector.training.dimension import build_dimension, read_pairs

    terms, folder = read_pairs(pairs), DataFolder(data)
    texts = [row.text for name in folder.corpora for row in folder.rows(name, "train")]
    build_dimension(terms, texts, ModelFolder(model), seed)
    _done("slur dimension", model)


@app.command()
def thresholds(data: Data, model: Model) -> None:
    """Choose the cuts for each sensitivity, and the slur mark's rule, on the dev splits."""
    from detector.evaluation.folder import DataFolder
    from detector.folder import ModelFolder
    from detector.training.slur_rule import fit_slur_rule
    from detector.training.thresholds import choose_thresholds

    folder = DataFolder(data)
    choose_thresholds(folder, ModelFolder(model))
    fit_slur_rule(folder, ModelFolder(model))
    _done("thresholds", model)


def _done(what: str, where: Path) -> None:
    console().print(f"Saved the {what} in {where}", soft_wrap=True)
