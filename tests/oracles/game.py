"""Plain transcriptions of Bergamasco et al. 2012."""

import numpy as np
from scipy import ndimage


def least_largest_drop(depth, start, end):
    """The least limit on drops under which a flood from `start` reaches `end`."""
    fine = np.full((2 * depth.shape[0] - 1, 2 * depth.shape[1] - 1), np.inf, np.float32)
    fine[::2, ::2] = 0
    fine[::2, 1::2], fine[1::2, ::2] = np.abs(np.diff(depth, axis=1)), np.abs(np.diff(depth, axis=0))
    for limit in np.unique(fine[np.isfinite(fine)]):
        flood = ndimage.label(fine <= limit)[0][::2, ::2]
        if flood[tuple(start)] == flood[tuple(end)]:
            return limit
    return np.inf


def graph_segmentation(color, k):
    """Felzenszwalb and Huttenlocher's, with weights rounded to 1/32 and no blur."""
    height, width = color.shape[:2]
    pixels = color.reshape(-1, 3).astype(float)
    steps = [
        (i, j)
        for i in range(height * width)
        for j in (i + 1, i + width)
        if j < height * width and (j == i + width or j % width)
    ]
    weights = [round(32 * np.linalg.norm(pixels[i] - pixels[j])) / 32 for i, j in steps]
    labels, heaviest = np.arange(height * width), np.zeros(height * width)
    for weight, (i, j) in sorted(zip(weights, steps, strict=True)):
        a, b = labels[i], labels[j]
        if a != b and all(weight <= heaviest[s] + k / (labels == s).sum() for s in (a, b)):
            labels[labels == b], heaviest[a] = a, weight
    return labels.reshape(height, width)


def replicator(payoff, iterations=20000):
    """Eq. 5, from an even start."""
    x = np.full(len(payoff), 1 / len(payoff))
    for _ in range(iterations):
        x = x * (payoff @ x) / (x @ payoff @ x)
        x[x < 1e-100] = 0
    return x
