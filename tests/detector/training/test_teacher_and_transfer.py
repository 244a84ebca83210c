from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pyarrow.parquet as pq
import pytest

from detector import DetectorError
from detector.training import transfer
from detector.training.checkpoint import Checkpoint
from detector.training.labels import Given
from detector.training.mixture import Mixture
from detector.training.sources import Source
from detector.training.teacher import Teacher, TeacherRecipe, teacher_targets, train_teacher
from detector.training.transfer import TransferRecipe, build_transfer
from tests.detector.tiny import (
    HARMLESS,
    HATE,
    INSULTS,
    row,
    use_written_chat,
    write_set,
    write_transformer,
)

LEAKED = "this sentence is also in a test split"
TRANSFER = TransferRecipe(variants=600, part_rows=100)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    root = tmp_path_factory.mktemp("stages")
    data, model = root / "data", write_transformer(root / "model")
    games = [row(text, "train", label=1) for text in INSULTS]
    games += [row(text, "train", label=0) for text in [*HARMLESS, LEAKED.upper(), "gg"]]
    write_set(data, "corpora/gametox", [*games, row(LEAKED, label=0), row("gg", label=0)])
    hate = [row(f"@sam {text} http://a.example", "train", label="hate") for text in HATE]
    nothate = row("those people sing &amp; dance. it is fun", "train", label="nothate")
    write_set(data, "corpora/dynahate", [*hate, nothate])
    write_set(data, "eval/hatecheck", [row("It is FUN")])
    recipe = TeacherRecipe(model, model, epochs=8, learning_rate=0.03, batch_size=10)
    with pytest.MonkeyPatch.context() as patch:
        use_written_chat(patch, root, [])
        train_teacher(data, root / "teacher", recipe)
        build_transfer(data, root / "teacher", root / "transfer", TRANSFER)
        yield SimpleNamespace(
            data=data, recipe=recipe, teacher=root / "teacher", transfer=root / "transfer"
        )


def test_the_teacher_learns_its_labels(made):
    hate, insults, harmless = map(Teacher(made.teacher).scores, (HATE, INSULTS, HARMLESS))
    assert hate[:, 0].mean() > insults[:, 0].mean()
    assert insults[:, 2].mean() > harmless[:, 2].mean() + 0.1


def test_only_a_score_that_a_corpus_labels_on_one_side_is_filled_and_never_from_toxic():
    sources = [
        Source("a", "one side", Given(1, 1, 1)),
        Source("b", "one side", Given(0)),
        Source("c", "both sides", Given(None, 1, 1)),
        Source("d", "both sides", Given(0, 0, 0)),
        Source("e", "both sides", Given(0, 1, None)),
    ]
    scores = {"toxic": 0.9, "obscene": 0.5, "insult": 0.25, "threat": 0.1}
    targets = teacher_targets(sources, SimpleNamespace(scores=lambda texts: [scores] * len(texts)))
    expected = [[1, 1, 1], [0, 0.5, 0.25], [np.nan, 1, 1], [0, 0, 0], [0, 1, np.nan]]
    np.testing.assert_array_equal(targets, expected)


def test_an_interrupted_teacher_resumes_to_the_same_weights(made, tmp_path, monkeypatch):
    reached, steps = Checkpoint.reached, []

    def interrupt(checkpoint, *at):
        reached(checkpoint, *at)
        steps.append(at)
        if len(steps) == 31:
            raise KeyboardInterrupt

    monkeypatch.setattr("detector.training.checkpoint._SECONDS_BETWEEN", 0)
    monkeypatch.setattr(Checkpoint, "reached", interrupt)
    with pytest.raises(KeyboardInterrupt):
        train_teacher(made.data, tmp_path, made.recipe)
    with pytest.raises(DetectorError, match="no finished teacher"):
        Teacher(tmp_path)
    train_teacher(made.data, tmp_path, made.recipe)
    assert len(steps) == 2 * len(set(steps))  # two members, and no step taken twice
    assert Teacher(tmp_path).fingerprint == Teacher(made.teacher).fingerprint


def test_a_folder_made_with_other_settings_is_left_alone(made, tmp_path):
    with pytest.raises(DetectorError, match="other data or settings"):
        train_teacher(made.data, made.teacher, replace(made.recipe, seed=1))
    (tmp_path / "part-0.parquet").write_text("precious")
    with pytest.raises(DetectorError, match="other data or settings"):
        build_transfer(made.data, made.teacher, tmp_path, TRANSFER)
    assert [path.name for path in tmp_path.iterdir()] == ["part-0.parquet"]


def test_the_transfer_set_holds_cleaned_originals_and_variants_with_the_teachers_scores(made):
    rows = {row["text"]: row for row in pq.read_table(made.transfer).to_pylist()}
    original = rows["those people sing & dance. it is fun"]
    assert (original["source"], original["given_hate"]) == ("dynahate", 0)
    assert original["given_targeted"] is None
    assert rows["those people sing & dance."]["source"] is None
    assert rows[HATE[0]]["given_hate"] == 100
    expected = 100 * Teacher(made.teacher).scores(HATE[:1])[0]
    found = [rows[HATE[0]][name] for name in ("hate", "offensive", "targeted")]
    assert found == pytest.approx(expected, abs=0.51)
    assert sum(text.endswith(" are vermin and should die") for text in rows) > 20
    assert len(Mixture(made.transfer, seed=0).originals()) == 10


def test_held_out_texts_stay_out_of_the_transfer_set_unless_very_short(made):
    texts = {text.lower() for text in pq.read_table(made.transfer)["text"].to_pylist()}
    assert not {LEAKED, "it is fun", ""} & texts
    assert "gg" in texts


def test_an_interrupted_transfer_set_is_hidden_and_resumes(made, tmp_path, monkeypatch):
    table, parts = transfer._table, []

    def interrupt(texts, *rest):
        parts.append(texts[0])
        if len(parts) == 2:
            raise KeyboardInterrupt
        return table(texts, *rest)

    monkeypatch.setattr(transfer, "_table", interrupt)
    with pytest.raises(KeyboardInterrupt):
        build_transfer(made.data, made.teacher, tmp_path / "set", TRANSFER)
    assert not (tmp_path / "set").exists()
    build_transfer(made.data, made.teacher, tmp_path / "set", TRANSFER)
    assert parts.count(parts[0]) == 1
    assert pq.read_table(tmp_path / "set") == pq.read_table(made.transfer)
