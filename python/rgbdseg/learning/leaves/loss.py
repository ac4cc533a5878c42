"""What the leaf network is asked to get right, after Neven et al. 2019."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rgbdseg._base.arrays import Floats, Indices, Labels, Mask
from rgbdseg.learning.leaves.specimens import IGNORED
from rgbdseg.methods.leaves import channels
from rgbdseg.synthetic.chance import Rng

_CELLS, _LEAVES = 1024, 40  # drawn from each patch; more would cost more than the network does


class Target(NamedTuple):
    """The truth about a patch. The last four describe cells drawn from its leaves."""

    foliage: Floats  # for each pixel: 1, 0, or -1 if unscored
    edges: Floats  # for each cell, likewise
    cells: Indices
    leaves: Indices  # -1 where there is no cell
    sizes: Floats
    shares: Floats  # how much of its leaf a drawn cell stands for


def make_target(ids: Labels, rng: Rng) -> Target:
    foliage = np.where(ids == IGNORED, -1, ids > 0).astype(np.float32)
    coarse = ids[::2, ::2]
    corners = (ids[1::2, ::2], ids[::2, 1::2], ids[1::2, 1::2])
    for corner in corners:
        coarse = np.where(coarse > 0, coarse, corner)
    edges = np.where(coarse > 0, _seams(coarse), -1).astype(np.float32)
    inside = np.flatnonzero(coarse > 0)
    if not inside.size:
        nothing = np.zeros(_CELLS, np.intp)
        return Target(foliage, edges, nothing, nothing - 1, *np.ones((2, _CELLS), np.float32))
    _, leaves, areas = np.unique(coarse.ravel()[inside], return_inverse=True, return_counts=True)
    # Small leaves count as much as large ones in the score, so they are drawn more densely.
    rank = rng.permutation(areas.size)
    totals = np.cumsum((areas**-0.5 * (rank < _LEAVES))[leaves])
    drawn = np.searchsorted(totals, (np.arange(_CELLS) + rng.uniform(0.01, 0.99)) * totals[-1] / _CELLS)
    leaves = leaves[drawn]
    sizes = np.sqrt(areas[leaves], dtype=np.float32)
    shares = (1 / np.bincount(leaves)[leaves]).astype(np.float32)
    return Target(foliage, edges, inside[drawn], rank[leaves], sizes, shares)


def _seams(ids: Labels) -> Mask:
    """The cells beside another leaf."""
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    highest, lowest = np.maximum(ids, 0).astype(np.float32), np.where(ids > 0, ids, np.inf).astype(np.float32)
    return np.asarray(cv2.dilate(highest, cross) > cv2.erode(lowest, cross))


def leaf_loss(answers: Tensor, targets: list[Target]) -> Tensor:
    foliage, edges, *drawn = (torch.from_numpy(np.stack(part)) for part in zip(*targets, strict=True))
    logits = functional.pixel_shuffle(answers[:, channels.FOLIAGE].float().contiguous(), channels.CELL)[:, 0]
    found, true = logits.sigmoid() * (foliage >= 0), foliage.clamp(min=0)
    dice = (2 * (found * true).sum((1, 2)) + 30) / ((found + true).sum((1, 2)) + 30)
    return (
        3 * _cross_entropy(logits, foliage)
        + (1 - dice).mean()
        + 2 * _cross_entropy(answers[:, channels.EDGE].float(), edges)
        + _embedding_loss(answers, *drawn)
    )


def _cross_entropy(logits: Tensor, truth: Tensor) -> Tensor:
    scored = (truth >= 0).float()
    total = functional.binary_cross_entropy_with_logits(logits, truth * scored, scored, reduction="sum")
    return total / (scored.sum() + 1)


def _embedding_loss(answers: Tensor, cells: Tensor, leaves: Tensor, sizes: Tensor, shares: Tensor) -> Tensor:
    """Each leaf's mean embedding must mark out its own cells, and no others."""
    width = answers.shape[-1]
    rows = answers.permute(0, 2, 3, 1).flatten(1, 2)
    drawn = rows.gather(1, cells[..., None].expand(-1, -1, rows.shape[-1])).float()
    member = (leaves[:, None] == torch.arange(int(leaves.max().clamp(min=0)) + 1)[:, None]).float()
    mean = member * shares[:, None]  # (patch, leaf, cell)
    present, leaf_sizes = member.amax(2), (mean @ sizes[..., None])[..., 0]
    # Leaves of a few cells cannot be told apart, and must not drown the rest.
    importance = present * (leaf_sizes / 5).clamp(max=1) ** 2
    importance = importance / (importance.sum(1, keepdim=True) + 1) ** 0.5
    importance = importance / (importance.sum() + 1e-6)
    weights = (importance[:, None] @ mean)[:, 0]

    places = torch.stack([cells % width, cells // width], -1) - width / 2
    aims = places + channels.OFFSET_CELLS * drawn[..., channels.OFFSET]
    spread = (channels.SPREAD * leaf_sizes + 1)[..., None]
    identities = drawn[..., channels.IDENTITY]
    distance = _to_means(aims, mean) / spread**2 + _to_means(identities, mean)
    belief = torch.exp(-0.693 * distance.clamp(max=30))
    areas = (shares * sizes**2 * (leaves >= 0))[..., None]
    shared, claimed = ((belief * member) @ areas)[..., 0], (belief @ areas)[..., 0]
    dice = 2 * shared / (claimed + leaf_sizes**2 + 1e-3)
    choice = (-distance - 1e4 * (1 - present[..., None])).log_softmax(1)

    certainty = ((belief * dice[..., None].sqrt()) * member).sum(1).detach()
    centres = mean @ places.float()
    middles = member.transpose(1, 2) @ centres
    size_error = (drawn[..., channels.LOG_SIZE] + channels.LOG_SIZE_SHIFT - sizes.log()).abs()
    per_cell = (
        -0.5 * (choice * member).sum(1).clamp(min=-8)
        + 0.5 * functional.binary_cross_entropy_with_logits(
            drawn[..., channels.CERTAINTY], certainty, reduction="none"
        )
        + 0.5 * size_error
        + 0.3 * (aims - middles).abs().sum(-1) / (sizes + 3)
        + 0.003 * identities.square().sum(-1)  # nothing else holds their mean, which would drift
    )  # fmt: skip
    tiny = shares * (leaves >= 0) * (sizes < 5)  # their size still chooses the scale
    return (
        2 * ((1 - dice) * importance).sum()
        + (per_cell * weights).sum()
        + 0.5 * _likeness(mean @ identities, centres, leaf_sizes, importance)
        + 0.1 * (size_error * tiny).sum() / (tiny.sum() + 1)
    )


def _likeness(identities: Tensor, centres: Tensor, sizes: Tensor, importance: Tensor) -> Tensor:
    """How alike neighbours' identities are. Without this, they all settle on one value and stay there."""
    gaps = ((identities[:, None] - identities[:, :, None]).square().sum(-1) + 1e-4).sqrt()
    near = torch.cdist(centres, centres) < 0.75 * (sizes[:, None] + sizes[:, :, None]) + 1
    weights = near * (importance[:, None] * importance[:, :, None]).sqrt() * (1 - torch.eye(sizes.shape[1]))
    return ((1.5 - gaps).relu().square() * weights).sum() / (weights.sum() + 1e-3)


def _to_means(values: Tensor, mean: Tensor) -> Tensor:
    """The squared distance of every cell to every leaf's mean."""
    means = mean @ values
    lengths = means.square().sum(-1, keepdim=True) + values.square().sum(-1)[:, None]
    return torch.baddbmm(lengths, means, values.transpose(1, 2), alpha=-2).clamp(min=0)
