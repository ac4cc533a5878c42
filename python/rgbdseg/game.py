"""The stages of `method="game"` (Bergamasco et al. 2012), one by one.

>>> from rgbdseg import synthetic
>>> frame = synthetic.table(0, size=(160, 120)).frame
>>> pieces = macropixels(frame)
>>> labels = cluster(payoff(frame, pieces)).labels[pieces - 1]
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rgbdseg import _core
from rgbdseg._base.arrays import Floats, Labels, Mask
from rgbdseg._base.checks import check_integer
from rgbdseg.geometry.depth_units import as_floats
from rgbdseg.geometry.frame import Frame, check_size
from rgbdseg.methods.clustering_game import MOST_STRATEGIES, Game
from rgbdseg.pipeline import prepare

__all__ = ["Clusters", "Path", "cluster", "macropixels", "minimax_drops", "minimax_path", "payoff"]

_SAME_PIXEL = -1  # in place of a step's number; -2 is "unreachable"


class Path(NamedTuple):
    """(n, 2) rows and columns from start to end, and the largest drop; empty and infinite if unreachable."""

    pixels: NDArray[np.intp]
    drop: float


class Clusters(NamedTuple):
    """Each strategy's cluster, from 1 in order of extraction, and its share in that cluster's equilibrium.

    `converged[k - 1]` is false if the game of cluster k ran out of iterations.
    """

    labels: Labels
    shares: Floats
    converged: Mask


def macropixels(frame: Frame, settings: Game | None = None) -> Labels:
    """(H, W) ids from 1: graph segmentation on colour, then recursive 2-means on depth (section 2.1)."""
    job = prepare(frame)
    return _core.game_macropixels(
        job.color, job.depth, job.intrinsics, job.mask, (settings or Game()).compiled(job), job.threads
    )


def minimax_path(depth: ArrayLike, start: tuple[int, int], end: tuple[int, int]) -> Path:
    """The 4-connected path between two (row, column) pixels whose largest change of depth is least.

    Pixels without depth are walls. Drops within 0.4% of each other count as tied.

    >>> minimax_path([[1, 9, 4], [2, 2.5, 3]], (0, 0), (0, 2)).drop
    1.0
    """
    values = _depth_map(depth)
    first, last = _flat([start, end], values)
    pixels, step = _core.minimax_path(values, first, last)
    return Path(
        np.column_stack(np.unravel_index(pixels, values.shape)),
        float(_drops(np.array(step, np.int32), values)),
    )


def minimax_drops(depth: ArrayLike, pixels: ArrayLike) -> Floats:
    """The (n, n) drops of `minimax_path` between n (row, column) pixels, all from one spanning tree."""
    values = _depth_map(depth)
    return _drops(_core.minimax_steps(values, _flat(pixels, values)), values)


def payoff(frame: Frame, pieces: ArrayLike, settings: Game | None = None) -> Floats:
    """The (n, n) payoff of eqs. 1 to 4 between the macropixels 1..n of `pieces`. Its diagonal is zero."""
    ids = np.asarray(pieces)
    if ids.dtype.kind not in "ui" or ids.shape != frame.shape:
        raise ValueError(f"pieces must be integer ids of shape {frame.shape}, not {ids.dtype} of {ids.shape}")
    count = check_integer("the largest id", int(ids.max()), 0, MOST_STRATEGIES)
    if ids.min() < 0 or not np.bincount(ids.astype(np.intp).ravel())[1:].all():
        raise ValueError("pieces must use every id from 1 to the largest, and 0 for pixels to leave out")
    job = prepare(frame, mask=ids)
    compiled = (settings or Game()).compiled(job)
    return _core.game_payoff(
        job.color, job.depth, job.intrinsics, job.mask, compiled, ids.astype(np.int32), count
    )


def cluster(matrix: ArrayLike, settings: Game | None = None, *, seed: int = 0) -> Clusters:
    """Peel equilibria off any symmetric payoff matrix by replicator dynamics (eq. 5).

    The diagonal is used as given; with a large one, each strategy is best off alone.

    >>> cluster([[0, 0, 1], [0, 0, 0], [1, 0, 0]]).labels.tolist()
    [1, 2, 1]
    """
    values = np.asarray(matrix)
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        raise ValueError(f"the payoff must be a square matrix, not of shape {values.shape}")
    check_integer("the number of strategies", len(values), 0, MOST_STRATEGIES)
    values = values.astype(np.float64)
    if not np.isfinite(values).all():
        raise ValueError("the payoff must be finite")
    values /= np.abs(values).max(initial=0) or 1
    if not np.allclose(values, values.T, rtol=0, atol=1e-6):
        raise ValueError("the payoff must be symmetric: average it with its transpose")
    settings = settings or Game()
    dynamics = _core.Dynamics(
        settings.tolerance, settings.max_iterations, check_integer("seed", seed, 0, 2**64 - 1)
    )
    clusters, shares, converged = _core.peel_clusters(values.astype(np.float32), dynamics)
    return Clusters(clusters + 1, shares, converged.astype(bool))


def _depth_map(depth: ArrayLike) -> Floats:
    values = np.asarray(depth)
    if values.ndim != 2:
        raise ValueError(f"depth must have the shape (H, W), not {values.shape}")
    check_size(values.shape[1], values.shape[0], "depth")
    return _core.to_metres(as_floats(values), 1)[0]


def _flat(pixels: ArrayLike, depth: Floats) -> list[int]:
    places = np.asarray(pixels)
    if (
        places.dtype.kind not in "ui"
        or places.ndim != 2
        or places.shape[1] != 2
        or ((places < 0) | (places >= depth.shape)).any()
    ):
        raise ValueError(f"pixels must be whole (row, column) pairs within the shape {depth.shape}")
    check_integer("the number of pixels", len(places), 1, MOST_STRATEGIES)
    return [int(row) * depth.shape[1] + int(column) for row, column in places]


def _drops(steps: Labels, depth: Floats) -> Floats:
    """Step 2i leads right from pixel i, and step 2i + 1 down."""
    starts = np.maximum(steps, 0) // 2
    ends = starts + np.where(steps % 2, depth.shape[1], 1) * (steps >= 0)
    special = np.where(steps == _SAME_PIXEL, 0, np.inf)
    return np.where(steps >= 0, np.abs(depth.take(starts) - depth.take(ends)), special).astype(np.float32)
