"""The ids on overlays."""

import cv2
import numpy as np
import pytest

from rgbdseg import Frame, Segmentation
from rgbdseg.results.tags import draw_ids

GREY = 200


def tag_boxes(objects, keep_clear=()):
    """The left, top, width and height of each tag. Lines are too thin to count."""
    picture = np.full((*objects.shape, 3), (GREY, 0, GREY), np.uint8)
    draw_ids(picture, objects, np.unique(objects[objects > 0]).tolist(), keep_clear)
    drawn = np.uint8((picture != (GREY, 0, GREY)).any(axis=2))
    drawn = cv2.morphologyEx(drawn, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    return cv2.connectedComponentsWithStats(drawn, connectivity=4)[2][1:], drawn > 0


def test_a_tag_is_on_its_object_even_if_that_is_a_ring():
    objects = cv2.circle(np.zeros((480, 640), np.int32), (300, 200), 90, 7, 40)
    boxes, drawn = tag_boxes(objects)
    assert len(boxes) == 1
    assert objects[drawn].all()


def test_a_tag_makes_way_for_a_pick():
    objects = cv2.circle(np.zeros((480, 640), np.int32), (300, 200), 50, 7, -1)
    drawn = tag_boxes(objects, [(285, 185, 315, 215)])[1]
    assert drawn.any()
    assert objects[drawn].all()
    assert not drawn[185:215, 285:315].any()


def test_tags_of_crowded_specks_hide_neither_each_other_nor_the_specks():
    objects = np.zeros((480, 640), np.int32)
    objects[201:215:6, 301:315:6] = np.arange(11, 20).reshape(3, 3)
    drawn = tag_boxes(objects)[1]
    alone = [tag_boxes(objects * (objects == id))[1].sum() for id in range(11, 20)]
    assert min(alone) > 0
    assert drawn.sum() >= sum(alone)
    assert not objects[drawn].any()


@pytest.mark.parametrize("shape", [(1, 1), (3, 200), (120, 160)])
def test_an_overlay_of_any_size_can_be_drawn(shape):
    labels = np.full(shape, 70_000, np.int32)
    is_object = np.arange(70_001) == 70_000
    frame = Frame(np.full((*shape, 3), GREY, np.uint8))
    assert (Segmentation(frame, labels, is_object, np.float32(is_object), None).overlay() == 0).any()
