import pytest
import torch

from detector.bilstm import BiLSTM
from detector.classifier import Classifier
from detector.folder import SHIPPED
from detector.salience import gate_gradients, gate_salience, unrolled_states

LENGTHS = torch.tensor([7, 4, 1])
OUTPUTS = torch.tensor([0, 2, 1])


@pytest.fixture(scope="module")
def model() -> BiLSTM:
    return Classifier.load(SHIPPED).model.double()


@pytest.fixture
def vectors(model):
    generator = torch.Generator().manual_seed(0)
    return torch.randn(7, 3, model.shape.width, generator=generator, dtype=torch.double) / 2


@pytest.fixture
def zeros(model):
    return torch.zeros(7, 3, 2 * model.shape.hidden, dtype=torch.double)


def test_the_unrolled_pass_equals_torchs_lstm(model, vectors, zeros):
    unrolled = unrolled_states(model, vectors, LENGTHS, zeros)
    for text, length in enumerate(LENGTHS):
        expected, _ = model.lstm(vectors[:length, text])
        torch.testing.assert_close(unrolled[:length, text], expected)


def test_the_gradient_matches_finite_differences(model, vectors, zeros):
    gradients = gate_gradients(model, vectors, LENGTHS, OUTPUTS)

    def logit(nudge, text):
        states = unrolled_states(model, vectors, LENGTHS, nudge)
        return model.logits(states, LENGTHS)[text, OUTPUTS[text]]

    for text, length in enumerate(LENGTHS):
        for step in range(length):
            nudge = zeros.clone()
            nudge[step, text] = torch.linspace(-1e-7, 1e-7, nudge.shape[2])
            difference = (logit(nudge, text) - logit(-nudge, text)) / 2
            expected = (gradients * nudge).sum()
            assert expected != 0
            torch.testing.assert_close(difference, expected, rtol=1e-4, atol=0)


def test_salience_spans_zero_to_one_and_ignores_padding(model, vectors):
    together = gate_salience(model, vectors, LENGTHS, OUTPUTS)
    alone = gate_salience(model, vectors[:4, 1:2], LENGTHS[1:2], OUTPUTS[1:2])
    torch.testing.assert_close(together[:4, 1], alone[:, 0])
    assert (alone.min(), alone.max()) == (0, 1)
    assert together[:, 2].tolist() == [1, 0, 0, 0, 0, 0, 0]
