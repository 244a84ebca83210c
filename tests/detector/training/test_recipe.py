"""The student, dimension and thresholds stages, through `reconsider train`, on tiny inputs."""

import math
import random

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from bot.cli.main import build
from detector import Action, Detector, DetectorError, Scores
from detector.bilstm import BiLSTM, Shape
from detector.classifier import Classifier
from detector.folder import SHIPPED, ModelFolder
from detector.training.batches import Examples
from detector.training.dimension import read_pairs
from detector.training.loop import Schedule, fit, predict
from detector.training.variation import Example, Variation
from tests.detector.tiny import HARMLESS, INSULTS

ABUSE = Example("you are a pest", Scores(0.0, 1.0, 1.0))


def train(*arguments):
    result = CliRunner().invoke(build(), ["train", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_the_stages_make_a_model_that_serves(tiny_data, tmp_path):
    model = tmp_path / "model"
    where = ("--data", tiny_data, "--model", model)
    train("student", *where, "--epochs", 3, "--rows", 40)
    with pytest.raises(DetectorError, match="run that stage"):
        Detector.load(model)
    train("dimension", *where, "--pairs", tiny_data / "slur_dimension" / "15slurs_cohyponym.txt")
    train("thresholds", *where)

    insult, greeting = Detector.load(model).analyze([INSULTS[1], "good game"])
    assert insult.scores.targeted > greeting.scores.targeted
    assert insult.action != Action.NONE
    assert not list(model.glob("*.checkpoint"))


def test_fine_tuning_starts_from_the_given_student(tiny_data, tmp_path):
    where = ("--data", tiny_data, "--model", tmp_path, "--start-from", SHIPPED.path)
    train("student", *where, "--epochs", 1, "--rows", 10, "--learning-rate", 1e-4)
    before, after = (Classifier.load(f).model.head.weight for f in (SHIPPED, ModelFolder(tmp_path)))
    assert 0 < (before - after).abs().max() < 0.01


def test_an_interrupted_run_ends_with_the_same_weights(tmp_path):
    texts = [text.split() for text in INSULTS + HARMLESS]
    targets = np.array([[1.0]] * len(INSULTS) + [[0.0]] * len(HARMLESS), dtype=np.float32)
    examples = Examples(texts, targets, lambda word: ([sum(word.encode()) % 64], [1.0]))

    def run(checkpoint, stop_at=None):
        def examples_for(epoch):
            if epoch == stop_at:
                raise KeyboardInterrupt
            return examples

        torch.manual_seed(0)
        model = BiLSTM(Shape(64, width=8, hidden=8, outputs=1), torch.randn(64, 8))
        fit(model, examples_for, Schedule(epochs=12, learning_rate=0.05), checkpoint)
        return predict(model, examples)

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "checkpoint", stop_at=5)
    resumed = run(tmp_path / "checkpoint", stop_at=0)
    assert torch.equal(resumed, run(None))
    assert (resumed.round().numpy() == targets).all()


def test_abuse_is_hate_only_when_it_is_moved_to_a_protected_group():
    vary = Variation(random.Random(0))
    hate = {e.text.split()[-4]: e.scores.hate > 0.5 for e in map(vary.regrouped, [ABUSE] * 500)}
    assert (hate["muslims"], hate["mosquitoes"]) == (True, False)


def test_a_quotation_keeps_its_label_only_when_the_writer_owns_it():
    vary = Variation(random.Random(0))
    framed = [vary.framed(ABUSE) for _ in range(1000)]
    assert {e.abusive for e in framed if "stop saying" in e.text} == {False}
    assert {e.abusive for e in framed if "i meant it" in e.text} == {True}
    assert all(math.isnan(e.scores.offensive) for e in framed if not e.abusive)


@pytest.mark.parametrize(
    "content", ["a;b c\nd;e", "\ufeffa,b c\r\n,\r\n\r\nd\te\r\n", '"a"; b c\nd;e;']
)
def test_a_pairs_file_may_come_from_a_spreadsheet(tmp_path, content):
    (tmp_path / "pairs").write_bytes(content.encode())
    assert read_pairs(tmp_path / "pairs") == [("a", "b c"), ("d", "e")]


@pytest.mark.parametrize(("content", "cause"), [("a;b\nalone", "line 2"), ("\n", "no pairs")])
def test_a_bad_pairs_file_names_the_cause(tmp_path, content, cause):
    (tmp_path / "pairs").write_text(content)
    with pytest.raises(DetectorError, match=cause):
        read_pairs(tmp_path / "pairs")
