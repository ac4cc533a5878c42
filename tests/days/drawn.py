"""Trays of drawn rosettes, which grow from day to day, with their true leaves and plants."""

from typing import NamedTuple

import cv2
import numpy as np

from rgbdseg import Frame, Segmentation

PITCH = 90


class Day(NamedTuple):
    """In `leaves`, the hundreds are the pot's number."""

    color: np.ndarray
    leaves: np.ndarray

    @property
    def pots(self):
        return self.leaves // 100

    def result(self, truth=None, **frame):
        """As if segmented without a fault, and with ids that say nothing."""
        ids, labels = np.unique(self.leaves if truth is None else truth, return_inverse=True)
        table = np.append(1, np.random.default_rng(ids.size).permutation(ids.size - 1) + 2).astype(np.int32)
        is_object = np.arange(ids.size + 1) > 1
        labels = table[labels].reshape(self.leaves.shape)
        return Segmentation(
            Frame(self.color, **frame), labels, is_object, np.float32(0.9) * is_object, None, True
        )


def tray(day, rows=2, columns=3, *, empty=(), shift=0, turn=0, spin=0, margin=20):
    """`turn` is that of the tray and `spin` that of each pot, in degrees. Neighbours touch from day 6."""
    size = np.array([rows, columns]) * PITCH + 2 * margin
    color, leaves = np.full((*size, 3), (70, 55, 45), np.uint8), np.zeros(size, np.int32)
    for leaf in range(3 + day // 2):
        for pot in sorted(set(range(1, rows * columns + 1)) - set(empty)):
            row, column = divmod(pot - 1, columns)
            heart = complex(column - (columns - 1) / 2, row - (rows - 1) / 2) * PITCH
            heart = heart * np.exp(1j * np.radians(turn)) + complex(*size[::-1]) / 2 + shift
            length = 50 * np.tanh((day + 5 - 1.5 * leaf) / 9) * (0.9 + 0.05 * (pot % 4))
            angle = 137.5 * leaf + 50 * pot + turn + spin + 4 * np.sin(day + leaf)
            centre = heart + (0.5 * length + 3) * np.exp(1j * np.radians(angle))
            blade = (centre.real, centre.imag), (length, 0.5 * length), angle
            cv2.ellipse(color, blade, (60 + 8 * leaf, 125 + 12 * leaf, 45), cv2.FILLED)
            cv2.ellipse(color, blade, (35, 80, 30), 1)
            cv2.ellipse(leaves, blade, 100 * pot + leaf, cv2.FILLED)
    return Day(color, leaves)


def ids_of(truth, found):
    """The commonest found id in each true one."""
    return {int(id): int(np.bincount(found[truth == id]).argmax()) for id in np.unique(truth[truth > 0])}


def plants_in(day, result):
    return ids_of(day.pots, result.plant_of[result.labels])
