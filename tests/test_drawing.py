import numpy as np
import pytest

from rgbdseg.results.drawing import overlay, palette


def outlines(labels):
    edge = np.zeros(labels.shape, bool)
    edge[:, :-1] = labels[:, :-1] != labels[:, 1:]
    edge[:-1] |= labels[:-1] != labels[1:]
    return edge


@pytest.mark.parametrize("shape", [(1, 1), (9, 16), (30, 17), (40, 131)])
def test_objects_are_tinted_and_every_segment_is_outlined(shape):
    random = np.random.default_rng(0)
    color = random.integers(256, size=(*shape, 3), dtype=np.uint8)
    labels = np.kron(random.integers(1, 7, (8, 8)), np.ones((7, 23), int))[: shape[0], : shape[1]]
    objects = labels * (labels > 3)
    expected = 0.6 * color + 0.4 * palette(7)[objects] * (objects > 0)[..., None]
    expected[outlines(labels)], expected[outlines(objects)] = 128, 255
    np.testing.assert_allclose(overlay(color, labels, objects), expected, atol=1)
