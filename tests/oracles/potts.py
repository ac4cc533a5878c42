"""Plain transcriptions of Wallenberg et al. 2011, to test the tuned code against."""

import colorsys
import itertools

import numpy as np
from scipy import ndimage
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from rgbdseg import channels

OFFSETS = [(-1, 0), (-1, -1), (0, -1), (1, -1)]


def bonds(height, width):
    """Arrays of each bond's two pixels and of its place in an (H, 4, W) map."""
    found = [
        (y * width + x, (y + dy) * width + x + dx, (y * 4 + d) * width + x)
        for y in range(height)
        for d, (dx, dy) in enumerate(OFFSETS)
        for x in range(width)
        if y + dy >= 0 and 0 <= x + dx < width
    ]
    return np.array(found).T


def components(size, a, b):
    return connected_components(coo_matrix((np.ones(len(a)), (a, b)), (size, size)), directed=False)[1]


def exact_agreement(couplings, states, temperature):
    """P(spin i equals spin j) for all pixel pairs, by summing over every configuration."""
    height, _, width = couplings.shape
    a, b, place = bonds(height, width)
    spins = np.array(list(itertools.product(range(states), repeat=height * width)))
    energy = -(spins[:, a] == spins[:, b]).astype(float) @ np.maximum(couplings.ravel()[place], 0)
    weight = np.exp(-(energy - energy.min()) / temperature)
    return np.einsum("s,sij->ij", weight / weight.sum(), spins[:, :, None] == spins[:, None, :])


def swendsen_wang(couplings, states, temperature, sweeps, rng, copies):
    """The last clusters and the majority segments of independent chains, each of shape (copies, pixels)."""
    height, _, width = couplings.shape
    a, b, place = bonds(height, width)
    size = height * width * copies
    strength = np.tile(np.maximum(couplings.ravel()[place], 0), copies)
    a, b = ((ends + height * width * np.arange(copies)[:, None]).ravel() for ends in (a, b))
    spins, shared = np.zeros(size, int), np.zeros(len(a))
    for _ in range(sweeps):
        frozen = (spins[a] == spins[b]) & (rng.random(len(a)) < 1 - np.exp(-strength / temperature))
        clusters = components(size, a[frozen], b[frozen])
        spins = rng.integers(states, size=size)[clusters]
        shared += clusters[a] == clusters[b]
    joined = (shared > sweeps / 2) & (strength > 0)
    return clusters.reshape(copies, -1), components(size, a[joined], b[joined]).reshape(copies, -1)


def features(color, depth, focal, settings):
    """Eqs. 3 to 7 for a frame without holes, smoothed, with shape (H, W, components)."""
    rgb, weight = color / 255, settings.depth_weight
    hy, hx = (np.clip(d * focal / depth / settings.max_slope, -1, 1) for d in np.gradient(depth))
    gradient = np.dstack([hx, hy, np.hypot(hx, hy)])
    if settings.color_coding == "hue":
        hue = np.apply_along_axis(lambda pixel: colorsys.rgb_to_hsv(*pixel)[0], 2, rgb)
        coded = (
            channels.encode(hue, 0, 1, settings.color_channels, periodic=True)
            * np.ptp(rgb, axis=2)[..., None]
        )
    else:
        coded = channels.encode(rgb, 0, 1, settings.color_channels).reshape(*depth.shape, -1)
    slopes = [weight * channels.encode(h, -1, 1, settings.gradient_channels) for h in (hx, hy)]
    vector = {
        "color": rgb,
        "depth": (depth / np.sort(depth.ravel())[depth.size // 2])[..., None],
        "gradient": gradient,
        "channels": np.dstack([(1 - weight) * coded, *slopes]),
        "stacked": np.dstack([(1 - weight) * rgb, weight * gradient]),
    }[settings.features]
    return ndimage.gaussian_filter(vector, settings.smoothing, mode="nearest", radius=1, axes=(0, 1))
