import cv2
import numpy as np
import pytest

import rgbdseg
from rgbdseg import Camera, Frame, Segmentation, synthetic
from rgbdseg.io.folders import list_frames
from rgbdseg.methods.leaves.amending import amend

CAMERA = Camera(500, 500, 159.5, 119.5)


def of_leaves(labels, *, color=(60, 160, 60), confidence=0.9, support=None, **frame):
    """A result with these labels, in which all but 1 are leaves."""
    count = labels.max() + 1
    frame = Frame(np.full((*labels.shape, 3), color, np.uint8), **frame)
    return Segmentation(
        frame, labels, np.arange(count) > 1, np.full(count, confidence, np.float32), support, True
    )


def draw_rosette(labels, centre, leaves, length, stalk, turn=0):
    for angle in turn + np.arange(leaves) * 360 / leaves:
        way = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        middle = centre + way * length * (0.5 + stalk)
        cv2.ellipse(labels, (tuple(middle), (length, length / 2.2), angle), int(labels.max()) + 1, cv2.FILLED)


def heads(centres, radius):
    """Discs of foliage, in arbitrary pieces of 10 pixels a side."""
    foliage = np.zeros((240, 320), np.uint8)
    for centre in centres:
        cv2.circle(foliage, centre, radius, 1, cv2.FILLED)
    y, x = np.indices(foliage.shape)
    pieces = np.where(foliage, y // 10 * 32 + x // 10, -1)
    return np.unique(pieces, return_inverse=True)[1].reshape(foliage.shape).astype(np.int32) + 1


@pytest.mark.parametrize("pitch", [130, 92])  # at 92, the tips of large neighbours pass each other
def test_rosettes_of_any_age_are_told_apart(pitch):
    labels, counts = np.ones((480, 640), np.int32), [2, 7, 4, 9, 5, 2, 8, 3, 6, 7, 2, 8]
    for place, count in enumerate(counts):
        centre = np.array([place % 4, place // 4]) * pitch + 80
        draw_rosette(labels, centre, count, 10 + 3 * count, stalk=0.3, turn=37 * place)
    assert [plant["leaves"] for plant in of_leaves(labels).plants()] == counts


def test_a_plant_on_long_stalks_is_one():
    labels = np.ones((240, 320), np.int32)
    draw_rosette(labels, np.array([160, 120]), 7, 45, stalk=1.0)
    assert [plant["leaves"] for plant in of_leaves(labels).plants()] == [7]


@pytest.mark.parametrize("radius", [18, 29])  # at 29 they touch
def test_heads_are_told_apart_and_get_no_count_of_leaves(radius):
    centres = [(50 + 55 * column, 60 + 55 * row) for row in range(3) for column in range(5)]
    plants = of_leaves(heads(centres, radius), confidence=0.55).plants()
    found = np.array([(plant["centre_x_px"], plant["centre_y_px"]) for plant in plants])
    assert len(plants) == 15 and np.linalg.norm(found[:, None] - centres, axis=2).min(axis=0).max() < 6
    assert {plant["leaves"] for plant in plants} == {None}


def test_among_heads_a_hole_goes_a_seedling_stays_and_a_missed_head_comes_back():
    labels = heads([(60, 60), (130, 60), (200, 60)], 22)
    color, logits = np.full((240, 320, 3), 230, np.uint8), np.full((4, 240, 320), -6, np.float32)
    color[labels > 1] = 90, 40, 30
    cv2.circle(color, (60, 150), 22, (90, 40, 30), cv2.FILLED)
    for x, shade in ((130, (20, 15, 15)), (200, (60, 160, 60))):
        cv2.circle(color, (x, 150), 5, shade, cv2.FILLED)
        cv2.circle(labels, (x, 150), 5, int(labels.max()) + 1, cv2.FILLED)
    logits[:, color[..., 0] < 230] = 4
    logits[:, 190:, :] = 4  # the network alone is fooled by the bare tray
    amended, _ = amend(labels, np.full(labels.max() + 1, 0.55, np.float32), color, logits)
    assert (amended[150, [60, 130, 200]] > 1).tolist() == [True, False, True]
    assert (amended[190:] == 1).all() and (amended[labels > 1] > 1).mean() > 0.97


@pytest.mark.parametrize(("confidence", "stays"), [(0.5, False), (0.9, True)])
def test_a_doubtful_speck_beside_a_plant_is_no_leaf(confidence, stays):
    labels = np.ones((240, 320), np.int32)
    draw_rosette(labels, np.array([100, 120]), 6, 50, stalk=0.2)
    cv2.circle(labels, (280, 40), 4, 8, cv2.FILLED)
    sureness = np.float32([0, 1, *[0.9] * 6, confidence])
    amended, _ = amend(labels, sureness, np.zeros((240, 320, 3), np.uint8), np.zeros((4, 8, 8), np.float32))
    assert np.array_equal(amended, labels if stays else np.where(labels == 8, 1, labels))


def test_the_traits_of_a_cross_worked_by_hand():
    labels = np.ones((240, 320), np.int32)
    labels[100:140, 100:220], labels[60:100, 140:180], labels[140:180, 140:180] = 2, 3, 4
    (plant,) = of_leaves(labels, color=(50, 200, 125), mm_per_pixel=0.5).plants()
    diameter = np.hypot(120, 40)
    expected = {
        "leaves": 3, "area_px": 8000, "centre_x_px": 159.5, "centre_y_px": 119.5, "hull_area_px": 11200,
        "solidity": 5 / 7, "perimeter_px": 480, "diameter_px": diameter, "hue_deg": 150, "area_m2": 0.002,
        "hull_area_m2": 0.0028, "perimeter_m": 0.24, "diameter_m": diameter / 2000,
    }  # fmt: skip
    assert {key: plant[key] for key in expected} == pytest.approx(expected, rel=0.015)
    assert (plant["height_m"], plant["volume_m3"], plant["touches_border"]) == (None, None, False)


def test_a_grey_disc_is_solid_and_has_no_hue():
    labels = cv2.circle(np.ones((240, 320), np.int32), (160, 120), 50, 2, cv2.FILLED)
    (plant,) = of_leaves(labels, color=(90, 90, 90)).plants()
    assert plant["solidity"] == pytest.approx(1, abs=0.01)
    assert plant["perimeter_px"] == pytest.approx(100 * np.pi, rel=0.02)
    assert (plant["hue_deg"], plant["diameter_m"]) == (None, None)


def test_hue_is_averaged_around_the_circle():
    labels = np.full((20, 20), 2, np.int32)
    result = of_leaves(labels, color=np.tile([(200, 50, 0), (200, 0, 50)], (10, 1)))
    assert abs((result.plants()[0]["hue_deg"] + 180) % 360 - 180) < 2


def test_the_height_and_volume_of_a_canopy_on_two_levels():
    labels = np.ones((240, 320), np.int32)
    labels[95:145, 110:160], labels[95:145, 160:210] = 2, 3
    depth = np.array([0, 1.2, 1.0, 1.1])[labels]
    (plant,) = of_leaves(labels, depth=depth, camera=CAMERA, support=(0, 0, -1, 1.2)).plants()
    volume = 0.1**2 * 0.2 + 0.11**2 * 0.1
    found = [plant[key] for key in ("height_m", "volume_m3", "mean_height_m", "perimeter_m")]
    assert found == pytest.approx([0.2, volume, volume / (0.1**2 + 0.11**2), 0.63], rel=0.01)


def test_leaves_are_totalled_for_each_plant():
    one, other = (synthetic.plant(seed, size=(320, 240), distance=1.2, pitch=90) for seed in (0, 1))
    pair = Frame(
        np.hstack([one.frame.color, other.frame.color]),
        np.hstack([one.frame.depth, other.frame.depth]),
        Camera(262, 262, 319.5, 119.5),
    )
    result = rgbdseg.segment(pair, method="leaves")
    records, plants = result.measure(), result.plants()
    assert len({(record["plant_id"], record["left_px"] < 320) for record in records}) == len(plants) == 2
    assert sum(plant["leaves"] for plant in plants) == len(records)
    assert sum(plant["area_m2"] for plant in plants) == pytest.approx(
        sum(r["area_m2"] for r in records), rel=0.02
    )


def test_every_head_of_lettuce_is_a_plant_on_every_day(data):
    """The model and the rules were fitted with these frames in view."""
    for files in list_frames(data / "plants/lettuce"):
        plants = rgbdseg.segment(files.read(), method="leaves").plants()
        assert 40 <= len(plants) <= 44
        assert {plant["leaves"] for plant in plants} == {None}


def test_a_tray_of_real_rosettes(data):
    tiles = [
        (files.read().color, files.read_truth()[0] > 0) for files in list_frames(data / "komatsuna")[4::5]
    ]
    color, truth = (
        np.vstack([np.hstack(part[row::3]) for row in range(3)]) for part in zip(*tiles, strict=True)
    )
    plants = rgbdseg.segment(color, method="leaves").plants()
    height, width = tiles[0][1].shape
    areas = truth.reshape(3, height, 4, width).sum(axis=(1, 3))
    places = [(int(plant["centre_y_px"] // height), int(plant["centre_x_px"] // width)) for plant in plants]
    assert len(set(places)) == len(plants) == 12
    assert np.median([abs(p["area_px"] / areas[at] - 1) for p, at in zip(plants, places, strict=True)]) < 0.05
