"""Gradient descent for the leaf network."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor

from rgbdseg.learning.leaves.architecture import LeafNet
from rgbdseg.learning.leaves.exchange import from_onnx
from rgbdseg.learning.leaves.loss import Target, leaf_loss, make_target
from rgbdseg.learning.leaves.patches import Patch, surrounded
from rgbdseg.methods.leaves.channels import network_input
from rgbdseg.methods.leaves.network import LeafNetwork
from rgbdseg.synthetic.chance import Rng

_BATCH = 16
_MEASURING_PATCHES = 48
_LARGE_SHARE = 0.15  # of the batches
_ENCODER_RATE_SHARE = 0.5  # it starts out knowing more than the decoder


def make_batch(
    draw: Callable[[Rng], Patch], rng: Rng, size: int, *, large: bool = False
) -> tuple[Tensor, list[Target]]:
    if large:
        patches = [surrounded(draw(rng), rng) for _ in range(size // 3)]
    else:
        patches = [draw(rng) for _ in range(size)]
    planes = torch.from_numpy(np.stack([network_input(patch.color, patch.relief) for patch in patches]))
    return planes.contiguous(memory_format=torch.channels_last), [make_target(p.ids, rng) for p in patches]


def resume(start: LeafNetwork, draw: Callable[[Rng], Patch], rng: Rng) -> LeafNet:
    """The stored network, ready to train on patches of this kind."""
    return from_onnx(start.onnx, make_batch(draw, rng, _MEASURING_PATCHES)[0])


def descend(
    network: LeafNet, draw: Callable[[Rng], Patch], steps: int, rate: float, rng: Rng, batch: int = _BATCH
) -> Iterator[float]:
    """Trains the network in place, and yields the loss of each step."""
    network.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    groups = [
        {
            "params": [values],
            "lr": rate * (_ENCODER_RATE_SHARE if name.startswith("blocks") else 1),
            "weight_decay": 0.03 * (values.ndim > 1),
        }
        for name, values in network.named_parameters()
        if values.requires_grad
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
    warm = min(200, steps / 10)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / warm, 1, (1 - step / steps) / 0.7)
    )
    halved = bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())  # elsewhere it is emulated
    for _ in range(steps):
        planes, targets = make_batch(draw, rng, batch, large=rng.random() < _LARGE_SHARE)
        with torch.autocast("cpu", torch.bfloat16, enabled=halved):
            answers = network(planes)
        loss = leaf_loss(answers, targets)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step()
        schedule.step()
        yield loss.item()
    network.eval()
