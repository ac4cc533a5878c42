"""Which of the objects in a frame are which of the earlier ones."""

import numpy as np

from rgbdseg._base.arrays import Doubles, Indices, Mask
from rgbdseg.tracking.tracks import AREA, COLOR, DEPTH, PLACE, SAMPLES, Tracks

_LEAST_SCORE = 0.06
_COLOR_SPREAD, _DEPTH_SPREAD = 45.0, 0.15  # in levels, and in log depth


def match(
    tracks: Tracks, seen: Tracks, image: Indices, *, placed: Mask, least_likeness: Doubles
) -> tuple[Indices, Indices]:
    """Pairs of rows of `tracks` and of `seen`, whose rows `image` shows.

    `placed` marks the tracks that are known to be in place, unless the objects themselves have moved.
    The others are moved with the scene, so that hidden ones keep up. A track matches nothing whose colour,
    depth and size are less like its own than its `least_likeness`, from 0 to 1.
    """
    before, now = tracks.summary[:, None], seen.summary[None]
    if not before.size or not now.size:
        return np.zeros(0, np.intp), np.zeros(0, np.intp)
    unlikeness = _squared(before[..., COLOR] - now[..., COLOR]) / _COLOR_SPREAD**2
    unlikeness += np.fmax(np.square(before[..., DEPTH] - now[..., DEPTH]), 0) / _DEPTH_SPREAD**2
    likeness = 1 / (1 + unlikeness)
    ratio = before[..., AREA] / now[..., AREA]
    sizes = np.minimum(ratio, 1 / ratio)
    likeness *= likeness * sizes**0.25 >= least_likeness[:, None]
    moves = now[..., PLACE] - before[..., PLACE]
    shift = _common_move(moves, (likeness * sizes) ** 2 * (tracks.unseen == 0)[:, None], image.shape[1])

    def fit(shift: Doubles) -> Doubles:
        overlap = _shares(tracks, shift, image, len(seen.ids)) * np.sqrt(ratio)
        # Small or fast things may not overlap their last place at all.
        nearness = np.exp(-_squared(moves - shift) / (before[..., AREA] + now[..., AREA] + 8))
        return np.asarray(np.minimum(overlap, 1 / np.sqrt(ratio)) + 0.3 * sizes * nearness)

    fits = fit(shift)
    if placed.any() and shift @ shift > 0.25:
        fits = np.maximum(fits, 0.8 * placed[:, None] * fit(np.zeros(2)))
    # A fragment that was seen once must not take an object from the track that has long followed it.
    trust = (1 - 0.1 * (tracks.unseen > 0)) * (1 - 0.4 / tracks.sightings)
    old, new = _best_first(likeness * fits, trust)

    places = tracks.summary[:, PLACE]
    places += shift
    if old.size:
        # Things at different distances move differently, so each follows its neighbours.
        pull = (sizes * likeness)[old, new] ** 4 / (_squared(places[:, None] - places[old]) + 100)
        places += pull @ (moves[old, new] - shift) / (pull.sum(axis=1, keepdims=True) + 1e-4)
    return old, new


def _squared(vectors: Doubles) -> Doubles:
    return np.asarray(np.einsum("...i,...i", vectors, vectors))


def _shares(tracks: Tracks, shift: Doubles, image: Indices, count: int) -> Doubles:
    """(tracks, count): the share of each track that falls on each object of the image."""
    spots = tracks.offsets + (tracks.summary[:, None, PLACE] + (shift + 0.5))
    x, y = spots[..., 0], spots[..., 1]
    inside = (x >= 0) & (y >= 0) & (x < image.shape[1]) & (y < image.shape[0])
    cells = np.nonzero(inside)[0] * (count + 1) + image[y[inside].astype(np.intp), x[inside].astype(np.intp)]
    return np.bincount(cells, minlength=len(spots) * (count + 1)).reshape(len(spots), -1)[:, :-1] / SAMPLES


def _common_move(moves: Doubles, weights: Doubles, width: int) -> Doubles:
    """The displacement that most of the look-alike pairs agree on."""
    weights = weights / (1 + _squared(moves) / (0.12 * width) ** 2)
    best = np.argsort(-weights, axis=None)[:48]
    votes, weights = moves.reshape(-1, 2)[best], weights.ravel()[best]
    agreement = weights / (1 + _squared(votes[:, None] - votes) / 2) ** 2
    support = agreement[agreement.sum(axis=1).argmax()]
    return np.asarray(support @ votes / (support.sum() + 0.02))


def _best_first(score: Doubles, trust: Doubles) -> tuple[Indices, Indices]:
    rows, columns = np.nonzero(score > _LEAST_SCORE)
    order = np.argsort(-score[rows, columns] * trust[rows], kind="stable")
    pairs: dict[int, int] = {}
    taken = set()
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if row not in pairs and column not in taken:
            pairs[row] = column
            taken.add(column)
    return np.array(list(pairs), np.intp), np.array(list(pairs.values()), np.intp)
