"""Correcting a result."""

from dataclasses import replace

import numpy as np
import pytest

import rgbdseg
from review.pixels import inner_pixel
from rgbdseg import Camera, Frame, Segmentation, synthetic

ROWS, COLUMNS = np.indices((120, 160))
SLAB = (abs(ROWS - 60) < 30) & (abs(COLUMNS - 80) < 60)
LEFT = SLAB & (COLUMNS < 50 + (ROWS - 60) / 2)  # far from halfway between the clicks
CLICKS = (30, 60), (130, 60)


def made(color, depth, *masks, **fields):
    """The masks are the objects 2, 3 and so on, and the rest is segment 1."""
    labels = np.ones(ROWS.shape, np.int32)
    for id, mask in enumerate(masks, 2):
        labels[mask] = id
    noise = np.random.default_rng(0).integers(0, 6, (*ROWS.shape, 3))
    frame = Frame(np.uint8(color + noise), depth, Camera(150, 150, 80, 60))
    ids = np.arange(len(masks) + 2)
    return Segmentation(frame, labels, ids >= 2, np.float32(ids > 0) / 2, None, **fields)


def painted(*layers):
    color = np.full((*ROWS.shape, 3), 120)
    for mask, tint in layers:
        color[mask] = tint
    return color


def disc(x, y, radius):
    return np.hypot(COLUMNS - x, ROWS - y) < radius


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


@pytest.fixture(scope="module")
def table():
    return rgbdseg.segment(synthetic.table(0, size=(320, 240)).frame)


def areas(result):
    return {record["id"]: record["area_px"] for record in result.measure()}


def test_corrections_leave_the_original_and_other_ids_alone(table):
    before, labels = areas(table), table.labels.copy()
    one, other, *rest = sorted(before, key=before.get, reverse=True)
    merged = table.merge([other, one])
    assert areas(merged) == {other: before[one] + before[other], **{id: before[id] for id in rest}}
    parted = merged.split(inner_pixel(labels == other), inner_pixel(labels == one))
    assert overlap(parted.objects == table.is_object.size, labels == one) > 0.9
    assert overlap(parted.objects == other, labels == other) > 0.9
    removed = table.remove([one])
    assert areas(removed) == {id: before[id] for id in (other, *rest)}
    assert areas(removed.add(inner_pixel(labels == one))) == before
    assert [result.checked for result in (table, merged, parted, removed)] == [False, True, True, True]
    np.testing.assert_array_equal(table.labels, labels)
    assert areas(table) == before


def test_corrections_go_on_after_loading(table, tmp_path):
    one, other, third, *_ = areas(table)
    table.merge([one, other]).save(tmp_path)
    Segmentation.load(tmp_path).remove(third).save(tmp_path)
    loaded, expected = Segmentation.load(tmp_path), table.merge([one, other]).remove([third])
    assert loaded.checked
    assert (loaded.measure(), loaded.picks()) == (expected.measure(), expected.picks())


@pytest.mark.parametrize(
    ("color", "depth"),
    [
        (painted((SLAB, (60, 140, 50)), (LEFT, (110, 170, 60))), None),
        (painted(), np.where(LEFT, 0.97, 1.0)),
        (painted(), 1.2 - abs(COLUMNS - 50 - (ROWS - 60) / 2) / 200),
    ],
    ids=["colour", "step", "valley"],
)
def test_a_split_follows_the_seam(color, depth):
    parted = made(color, depth, SLAB).split(*CLICKS)
    assert overlap(parted.objects == 2, LEFT) > 0.93
    np.testing.assert_array_equal(parted.objects > 0, SLAB)


def test_without_an_edge_a_split_takes_the_neck_or_the_gap():
    for small in (disc(26, 60, 16), disc(20, 60, 12)):
        parted = made(painted(), None, small | disc(85, 60, 45)).split((22, 60), (50, 60))
        assert overlap(parted.objects == 2, small) > 0.93


@pytest.mark.parametrize("mask", [SLAB, ROWS == 60, (ROWS == 60) & np.isin(COLUMNS, (80, 81))])
def test_neighbouring_pixels_can_be_parted(mask):
    parted = made(painted(), np.ones(ROWS.shape), mask).split((80, 60), (81, 60))
    assert parted.objects[60, 80:82].tolist() == [2, 3]


@pytest.mark.parametrize("of_leaves", [False, True])
@pytest.mark.parametrize("thing", [disc(50, 70, 9), disc(100, 60, 35), disc(0, 50, 20)])
def test_add_takes_only_the_thing_out_of_a_large_background(thing, of_leaves):
    result = made(painted((thing, (60, 140, 50))), None, disc(150, 10, 5), of_leaves=of_leaves)
    added = result.add(np.argwhere(thing).mean(axis=0)[::-1])
    assert overlap(added.objects == 3, thing) > 0.85
    assert list(areas(added)) == [2, 3]


def test_add_sees_a_thing_by_its_depth_alone():
    thing = disc(60, 60, 20)
    assert overlap(made(painted(), np.where(thing, 0.9, 1.0)).add((60, 60)).objects > 0, thing) > 0.8


def test_add_takes_the_whole_segment_where_nothing_stands_out():
    assert areas(made(painted(), None, SLAB).add((5, 5))) == {1: (~SLAB).sum(), 2: SLAB.sum()}


def test_paint_takes_pixels_from_others_and_replaces_those_that_it_mostly_covers():
    result = made(painted(), None, SLAB, disc(10, 10, 5)).paint(LEFT | disc(10, 10, 8))
    assert areas(result) == {2: (SLAB & ~LEFT).sum(), 3: (LEFT | disc(10, 10, 8)).sum()}
    assert areas(result.paint(disc(80, 110, 5))) == {**areas(result), 5: disc(80, 110, 5).sum()}
    assert areas(result.paint(abs(ROWS - 60) < 26)) == {2: 51 * 160}


def test_leaves_keep_their_plants():
    leaves = [disc(x, y, 8) for x in (20, 140) for y in (52, 68)]
    missed = disc(126, 60, 7)
    color = painted((np.any([*leaves, missed], axis=0), (60, 140, 50)))
    result = made(color, None, *leaves, of_leaves=True, given_plants=np.int32([0, 0, 9, 9, 4, 4]))

    def plants(corrected):
        return {record["id"]: record["plant_id"] for record in corrected.measure()}

    assert plants(result.merge([4, 2])) == {3: 9, 4: 4, 5: 4}
    assert plants(result.split((16, 52), (24, 52))) == {2: 9, 3: 9, 4: 4, 5: 4, 6: 9}
    assert plants(result.remove([2, 3])) == {4: 4, 5: 4}
    assert plants(result.remove([2, 3]).add((20, 52))) == {2: 9, 4: 4, 5: 4}
    assert plants(result.add((126, 60))) == {**plants(result), 6: 4}
    assert plants(result.paint(disc(20, 50, 10))) == plants(result)
    assert plants(result.regroup([2], 4).regroup([5])) == {2: 4, 3: 9, 4: 4, 5: 10}


@pytest.mark.parametrize(
    ("correction", "error", "message"),
    [
        (lambda result: result.merge([2, 2]), ValueError, "two different ids"),
        (lambda result: result.merge([2, 99]), ValueError, "no segment has the id 99"),
        (lambda result: result.merge([2, 3]).merge([2, 3]), ValueError, "no segment has the id 3"),
        (lambda result: result.merge([0, 2]), ValueError, "at least 1"),
        (lambda result: result.remove([2.5]), TypeError, "integer"),
        (lambda result: result.remove([1]), ValueError, "is background"),
        (lambda result: result.split(*CLICKS), ValueError, "apart already"),
        (lambda result: result.split((30, 60), (5, 5)), ValueError, r"\(5, 5\) is on no object"),
        (lambda result: result.split((30, 60), (30, 60)), ValueError, "both pixels"),
        (lambda result: result.add((60, 130)), ValueError, "outside the 160x120 image"),
        (lambda result: result.add((-1, 5)), ValueError, "outside"),
        (lambda result: result.add((np.nan, 5)), TypeError, "two numbers"),
        (lambda result: result.add(5), TypeError, "two numbers"),
        (lambda result: result.add((30, 60)), ValueError, "on object 3 already"),
        (lambda result: replace(result, labels=result.objects).add((5, 5)), ValueError, "masked out"),
        (lambda result: result.paint(ROWS < 0), ValueError, "no pixel"),
        (lambda result: result.paint(SLAB.T), ValueError, "shape"),
        (lambda result: result.regroup([2]), ValueError, "only leaves"),
    ],
)
def test_what_cannot_be_done_is_named(correction, error, message):
    with pytest.raises(error, match=message):
        correction(made(painted(), None, SLAB, LEFT))
