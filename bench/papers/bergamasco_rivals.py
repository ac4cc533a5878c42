"""The five rivals of Bergamasco's Fig. 5, which all cluster pixels in one Euclidean space.

Each is fitted to a sample of the pixels, and returns a function that labels any others.
"""

from collections.abc import Callable

import cv2
import numpy as np
from scipy.linalg import eigh
from scipy.ndimage import distance_transform_edt
from sklearn.cluster import KMeans, MeanShift
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize

from rgbdseg import Frame
from rgbdseg._base.arrays import Floats, Labels

Labeller = Callable[[Floats], Labels]
SAMPLES = 600
_LEAST_AFFINITY = 1e-5  # so that a stray pixel does not use up a segment
_MEAN_SHIFT_SEEDS = 24


def features(frame: Frame) -> Floats:
    """(H, W, 6): Lab and XYZ, each scaled to a total variance of 1. Holes take the nearest depth."""
    missing = np.isnan(frame.depth)
    nearest = distance_transform_edt(missing, return_distances=False, return_indices=True)
    rows, columns = np.indices(frame.shape)
    xyz = frame.camera.unproject(columns, rows, frame.depth[tuple(nearest)])
    lab = cv2.cvtColor(frame.color / np.float32(255), cv2.COLOR_RGB2Lab)
    return np.dstack([part / np.sqrt(part[~missing].var(axis=0).sum()) for part in (lab, xyz)])


def weights(position: float) -> Floats:
    """Scales for the six features that give position this share of the variance, and colour the rest."""
    return np.sqrt(np.repeat([1 - position, position], 3), dtype=np.float32)


def k_means(sample: Floats, segments: int) -> Labeller:
    return KMeans(segments, n_init=5, random_state=0).fit(sample).predict


def spectral(sample: Floats, segments: int, width: float) -> Labeller:
    """Normalised cuts with a Gaussian affinity, after Dal Mutto et al."""
    affinity = rbf_kernel(sample, gamma=0.5 / width**2) + _LEAST_AFFINITY
    scale = affinity.sum(axis=1) ** -0.5
    # A dense solver, since those of SpectralClustering stall on the nearly split graphs of narrow kernels.
    leading = len(sample) - segments, len(sample) - 1
    points = normalize(eigh(affinity * np.outer(scale, scale), subset_by_index=leading)[1])
    return KNeighborsClassifier(1).fit(sample, k_means(points, segments)(points)).predict


def mean_shift(sample: Floats, segments: int, width: float) -> Labeller:
    """After Bleiweiss and Werman. It finds the number of segments itself."""
    return MeanShift(bandwidth=width, seeds=sample[:_MEAN_SHIFT_SEEDS], max_iter=30).fit(sample).predict
