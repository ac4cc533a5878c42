import cv2
import numpy as np
import pytest

from rgbdseg.stereo import StereoPair


@pytest.fixture(scope="session")
def pair():
    """A textured card at a disparity of 14 before a textured wall at 5."""
    noise = np.random.default_rng(1).integers(0, 256, (2, 64, 128, 3), np.uint8)
    wall, card = (cv2.GaussianBlur(image, (3, 3), 0.7) for image in noise)
    left, right, truth = wall[:, :96].copy(), wall[:, 5:101].copy(), np.full((64, 96), 5, np.float32)
    left[16:48, 44:76] = right[16:48, 30:62] = card[16:48, 44:76]
    truth[16:48, 44:76] = 14
    return StereoPair(left, right, truth=truth)


@pytest.fixture
def write_pfm():
    """Writes as Middlebury does: bottom row first, and a scale whose size means nothing."""

    def write(path, values):
        header = f"Pf\n{values.shape[1]} {values.shape[0]}\n-0.003922\n"
        path.write_bytes(header.encode() + values[::-1].astype("<f4").tobytes())
        return path

    return write
