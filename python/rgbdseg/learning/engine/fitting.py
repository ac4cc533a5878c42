"""Fits one network to its examples."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
import torch

from rgbdseg.learning.engine.examples import Examples
from rgbdseg.learning.pytorch import on_one_thread
from rgbdseg.methods.merge.model import Layers
from rgbdseg.synthetic.chance import Rng

_BATCH = 1024
_EPOCHS = 6
_DROPOUT = 0.06  # the share of inputs hidden, so that no one feature is trusted too far on a new camera


def random_layers(widths: list[int], rng: Rng) -> Layers:
    return tuple(
        (rng.normal(0, inputs**-0.5, (outputs, inputs)).astype(np.float32), np.zeros(outputs, np.float32))
        for inputs, outputs in pairwise(widths)
    )


@on_one_thread()
def fit(start: Layers, examples: Examples, rate: float, fewest_steps: int, rng: Rng) -> Layers:
    """Minimise the weighted cross-entropy, from the weights of `start`."""
    if not len(examples.features):  # as when the frames hold no object, and so no edge
        return start
    steps = fewest_steps + _EPOCHS * len(examples.features) // _BATCH
    layers = [(torch.tensor(w, requires_grad=True), torch.tensor(b, requires_grad=True)) for w, b in start]
    parameters = [tensor for layer in layers for tensor in layer]
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.2, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, total_steps=steps, pct_start=0.1, cycle_momentum=False
    )
    features, targets = torch.from_numpy(examples.features), torch.from_numpy(examples.targets)
    # Examples are drawn by their first weight, which leaves only the ratios of the others to apply.
    totals = np.cumsum(examples.weights[:, 0], dtype=np.float64)
    weights = torch.from_numpy(examples.weights / (examples.weights[:, :1] + 1e-12))
    usual = features[::16].float().mean(0)
    kept = torch.from_numpy((rng.random((8 * _BATCH, len(usual))) > _DROPOUT) / np.float32(1 - _DROPOUT))
    for _ in range(steps):
        rows = torch.from_numpy(np.searchsorted(totals, np.sort(rng.random(_BATCH)) * totals[-1]))
        values = (features.index_select(0, rows) - usual) * kept.narrow(
            0, int(rng.integers(7 * _BATCH)), _BATCH
        ) + usual
        for index, (weight, bias) in enumerate(layers):
            values = torch.nn.functional.linear(values.relu() if index else values, weight, bias)
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            values, targets.index_select(0, rows), weights.index_select(0, rows)
        )
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()
    return tuple((weight.detach().numpy(), bias.detach().numpy()) for weight, bias in layers)
