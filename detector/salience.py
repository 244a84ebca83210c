"""HateDefender's explainer: how much a score depends on each word's output gate.

Shapes: T steps, B texts, W vector width, H hidden units; a leading 2 is the two directions.
"""

import torch
from torch import Tensor

from detector.bilstm import BiLSTM


def unrolled_states(model: BiLSTM, vectors: Tensor, lengths: Tensor, nudge: Tensor) -> Tensor:
    """Compute `model.states` step by step, with `nudge`, [T, B, 2H], added to the output gates.

    `nn.LSTM` hides its gates. At a nudge of zero this equals it, and a gradient with respect
    to the nudge is the gradient with respect to the gates.
    """
    steps, texts = torch.arange(len(vectors))[:, None], torch.arange(len(lengths))
    flipped = torch.where(steps < lengths, lengths - 1 - steps, steps)  # padding stays last

    def both(name: str) -> Tensor:
        parameters = [getattr(model.lstm, f"{name}_l0{way}") for way in ("", "_reverse")]
        return torch.stack(parameters).detach()

    inputs = torch.stack([vectors, vectors[flipped, texts]]).flatten(1, 2)  # [2, TB, W]
    bias = (both("bias_ih") + both("bias_hh"))[:, None]
    from_inputs = torch.baddbmm(bias, inputs, both("weight_ih").mT)
    from_inputs = from_inputs.view(2, len(vectors), len(lengths), -1)  # [2, T, B, 4H]
    recurrent = both("weight_hh").mT  # [2, H, 4H]
    ahead, behind = nudge.chunk(2, dim=2)
    nudges = torch.stack([ahead, behind[flipped, texts]], dim=1)  # [T, 2, B, H]

    hidden = cell = vectors.new_zeros(nudges.shape[1:])
    states = []
    for from_input, step_nudge in zip(from_inputs.unbind(1), nudges.unbind(), strict=True):
        i, f, g, o = torch.baddbmm(from_input, hidden, recurrent).chunk(4, dim=2)
        cell = f.sigmoid() * cell + i.sigmoid() * g.tanh()
        hidden = (o.sigmoid() + step_nudge) * cell.tanh()
        states.append(hidden)
    ahead, behind = torch.stack(states).unbind(1)
    return torch.cat([ahead, behind[flipped, texts]], dim=2)


@torch.enable_grad()
def gate_gradients(model: BiLSTM, vectors: Tensor, lengths: Tensor, outputs: Tensor) -> Tensor:
    """Return the gradient of each text's chosen logit with respect to its gates, [T, B, 2H]."""
    nudge = vectors.new_zeros(*vectors.shape[:2], 2 * model.shape.hidden).requires_grad_()
    logits = model.logits(unrolled_states(model, vectors, lengths, nudge), lengths)
    return torch.autograd.grad(logits.gather(1, outputs[:, None]).sum(), nudge)[0]


def gate_salience(model: BiLSTM, vectors: Tensor, lengths: Tensor, outputs: Tensor) -> Tensor:
    """Return each word's gradient norm, min-max scaled within its text, [T, B]."""
    norms: Tensor = gate_gradients(model, vectors, lengths, outputs).square().sum(dim=2).sqrt()
    padding = torch.arange(len(vectors))[:, None] >= lengths
    low = norms.masked_fill(padding, torch.inf).amin(dim=0)
    spread = norms.masked_fill(padding, 0).amax(dim=0) - low
    # A text of one word has no spread, and that word is the whole cause.
    return torch.where(spread > 0, (norms - low) / spread, 1.0).masked_fill(padding, 0)
