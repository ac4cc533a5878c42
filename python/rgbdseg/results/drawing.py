"""Pictures of label images."""

import cv2
import numpy as np

from rgbdseg import _core
from rgbdseg._base.arrays import Bytes, Labels, Mask

_GOLDEN_TURN = (5**0.5 - 1) / 2


def palette(size: int) -> Bytes:
    """(size, 3) RGB colours. An id always has the same one, and close ids differ clearly."""
    ids = np.arange(size)
    hsv = np.stack([ids * _GOLDEN_TURN % 1 * 180, 255 - ids % 3 * 45, 255 - ids % 2 * 35], axis=-1)
    return np.asarray(cv2.cvtColor(hsv.astype(np.uint8)[None], cv2.COLOR_HSV2RGB)[0], np.uint8)


def outlines(labels: Labels) -> Mask:
    """The pixels whose right or lower neighbour has another label."""
    edge = np.zeros(labels.shape, bool)
    edge[:, :-1] = labels[:, :-1] != labels[:, 1:]
    edge[:-1] |= labels[:-1] != labels[1:]
    return edge


def overlay(color: Bytes, labels: Labels, objects: Labels) -> Bytes:
    """The image with objects tinted and outlined in white, and the background dimmed and outlined in grey."""
    tints = palette(int(objects.max()) + 1)
    tints[0] = 0
    # With a colour packed into an id's four bytes, the look-up is several times faster than NumPy's.
    packed = cv2.cvtColor(tints[None], cv2.COLOR_RGB2RGBA).view(np.int32).ravel()
    layer = _core.relabel(np.ascontiguousarray(objects, np.int32), packed)[..., None].view(np.uint8)
    picture = np.asarray(
        cv2.addWeighted(color, 0.6, cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB), 0.4, 0), np.uint8
    )
    pixels = picture.reshape(-1, 3)
    pixels[np.flatnonzero(outlines(labels))] = 128
    pixels[np.flatnonzero(outlines(objects))] = 255
    return picture
