import cv2
import numpy as np


def inner_pixel(mask):
    """The (x, y) that is farthest inside."""
    inwards = cv2.distanceTransform(np.pad(np.uint8(mask), 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    return tuple(map(int, np.unravel_index(inwards.argmax(), inwards.shape)[::-1]))


def largest(result, count):
    """The ids of the largest objects, each with a pixel on it."""
    records = sorted(result.measure(), key=lambda record: -record["area_px"])[:count]
    return [(record["id"], inner_pixel(result.objects == record["id"])) for record in records]
