"""Fits one network to its examples."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import torch

from rgbdseg.learning.examples import Examples
from rgbdseg.methods.merge.model import Layers
from rgbdseg.synthetic.chance import Rng

_BATCH = 512


def random_layers(widths: list[int], rng: Rng) -> Layers:
    return tuple(
        (rng.normal(0, inputs**-0.5, (outputs, inputs)).astype(np.float32), np.zeros(outputs, np.float32))
        for inputs, outputs in pairwise(widths)
    )


@contextmanager
def _on_one_thread() -> Iterator[None]:
    """The steps are so short that threads mostly wait for each other, and far longer on a busy machine."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@_on_one_thread()
def fit(start: Layers, examples: Examples, steps: int, rng: Rng) -> Layers:
    """Minimise the weighted cross-entropy, from the weights of `start`."""
    layers = [(torch.tensor(w, requires_grad=True), torch.tensor(b, requires_grad=True)) for w, b in start]
    parameters = [tensor for layer in layers for tensor in layer]
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 5e-3, total_steps=steps, pct_start=0.1, cycle_momentum=False
    )
    features, targets = torch.from_numpy(examples.features), torch.from_numpy(examples.targets)
    weights = torch.from_numpy(examples.weights / examples.weights[:, 0].mean())
    for _ in range(steps):
        rows = torch.from_numpy(rng.integers(len(features), size=_BATCH))
        values = features.index_select(0, rows).float()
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
