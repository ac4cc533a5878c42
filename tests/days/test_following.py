from dataclasses import replace

import cv2
import numpy as np
import pytest

from days.drawn import PITCH, Day, ids_of, plants_in, tray
from rgbdseg import PotGrid, Tracker
from rgbdseg.io.folders import list_frames


def follow(days, **options):
    tracker = Tracker("leaves", **options)
    return [tracker.follow(day.result()) for day in days]


def assert_ids_hold(days, results):
    """Each true leaf and plant has one id on all days, and no other has it."""
    for found in (
        [ids_of(day.leaves, result.objects) for day, result in zip(days, results, strict=True)],
        list(map(plants_in, days, results)),
    ):
        pairs = {pair for own in found for pair in own.items()}
        assert len(pairs) == len(dict(pairs)) == len({id for _, id in pairs})


@pytest.mark.parametrize(
    "handling",
    [
        {},
        {"shift": 25 - 15j},
        {"turn": 8},
        {"spin": 30},
        {"rows": 1, "columns": 1, "margin": 70, "shift": 50},
    ],
)
def test_ids_hold_while_plants_grow_and_are_put_back_differently(handling):
    fixed = {key: handling.get(key, value) for key, value in {"rows": 2, "columns": 3, "margin": 50}.items()}
    days = [tray(day, **fixed | (handling if day % 2 else {})) for day in range(6)]
    assert_ids_hold(days, follow(days))


def test_a_tray_that_is_shifted_by_more_than_half_a_pot_is_followed():
    days = [tray(1, margin=80), tray(2, margin=80, shift=0.7 * PITCH)]
    assert_ids_hold(days, follow(days))


def test_outlines_are_each_days_own():
    days = [tray(day) for day in (8, 9, 10)]
    for day, result in zip(days, follow(days), strict=True):
        assert np.array_equal(result.objects > 0, day.leaves > 0)


def test_earlier_days_part_plants_that_have_grown_together():
    days = [tray(day) for day in (2, 5, 8, 11)]
    tracker = Tracker("leaves")
    for number, day in enumerate(days):
        result = day.result()
        if number:  # as if the picture alone showed one plant
            result = replace(result, given_plants=result.is_object.astype(np.int32))
        result = tracker.follow(result)
        table = np.zeros(7, int)
        if not number:
            first = plants_in(day, result)
        table[list(first)] = list(first.values())
        assert len(result.plants()) == 6
        assert np.array_equal(result.plant_of[result.labels], table[day.pots])


def test_a_segment_that_spans_two_heads_is_cut():
    def heads(radius):
        pots = np.zeros((120, 200), np.int32)
        for pot, x in ((100, 65), (200, 135)):
            cv2.circle(pots, (x, 60), radius, pot, cv2.FILLED)
        return Day(np.zeros((120, 200, 3), np.uint8), pots)

    tracker, early, late = Tracker(), heads(18), heads(37)
    first = tracker.follow(replace(early.result(), given_plants=np.array([0, 0, 1, 2], np.int32)))
    second = tracker.follow(late.result(late.leaves > 0))
    assert plants_in(early, first) == plants_in(late, second)
    assert [plant["area_px"] for plant in second.plants()] == pytest.approx([np.pi * 37**2] * 2, rel=0.03)


def test_late_lost_and_harvested_plants():
    empty = [(2,), (), (5,), (4,), (4,)]
    days = [tray(day, empty=own) for day, own in zip((0, 1, 2, 3, 8), empty, strict=True)]
    results = follow(days)
    assert [len(result.plants()) for result in results] == [5, 6, 5, 5, 5]
    assert_ids_hold(days[:4], results[:4])


def test_a_dark_picture_loses_no_id():
    days = [tray(1), tray(2, empty=range(7)), tray(3)]
    assert_ids_hold(days, follow(days))


def test_pictures_may_differ_in_size():
    first, second = tray(2), tray(3)
    larger = Day(*(cv2.resize(image, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST) for image in second))
    days = [first, larger, tray(4, margin=27)]
    assert_ids_hold(days, follow(days))


def test_later_days_follow_a_correction():
    days, tracker = [tray(day) for day in (1, 2, 3)], Tracker("leaves")
    first = tracker.follow(days[0].result())
    corrected = first.regroup(np.unique(first.objects[days[0].pots == 3]), 77)
    tracker.resume(corrected)
    results = [corrected, *(tracker.follow(day.result()) for day in days[1:])]
    assert plants_in(days[2], results[2])[3] == 77
    assert_ids_hold(days, results)


@pytest.mark.parametrize(
    "empty", [(), (1, 7), (1, 2, 3, 4), (4, 8, 12), (5, 6, 7, 8), (2, 3, 4, 5, 6, 8, 9, 11)]
)
@pytest.mark.parametrize("handling", [{}, {"turn": 5, "shift": 8j}])
def test_with_a_grid_a_plants_id_is_its_pots_number(empty, handling):
    days = [tray(1, 3, 4, empty=empty, **handling), tray(2, 3, 4, shift=-10)]
    for day, result in zip(days, follow(days, grid="3x4"), strict=True):
        assert all(pot == id for pot, id in plants_in(day, result).items())


def test_an_empty_middle_row_does_not_stretch_the_grid():
    day = tray(1, 3, 5, empty=range(6, 11), margin=PITCH, shift=20j)
    assert list(plants_in(day, follow([day], grid="3x5")[0]).values()) == [*range(1, 6), *range(11, 16)]


def test_a_grid_parts_a_closed_canopy_in_the_first_picture():
    day = tray(11)
    result = Tracker("leaves", grid=(2, 3)).follow(day.result())
    assert np.array_equal(result.plant_of[result.labels], day.pots)


def test_an_empty_row_is_not_guessed_at():
    day = tray(1, 3, 4, empty=(1, 2, 3, 4), margin=100, shift=-45j)
    with pytest.raises(ValueError, match=r"3 rows of pots are empty.*--grid-box"):
        follow([day], grid="3x4")
    box = 100, 55, 100 + 4 * PITCH, 55 + 3 * PITCH
    assert list(plants_in(day, follow([day], grid=PotGrid(3, 4, box))[0]).values()) == list(range(5, 13))


def test_a_grid_that_does_not_fit_is_refused():
    with pytest.raises(ValueError, match="do not stand in 4 rows and 2 columns"):
        follow([tray(1, 2, 4)], grid="4x2")


@pytest.mark.parametrize("grid", ["4", "4x0", "4x6x2", "101x2", (1.5, 2), 7])
def test_a_bad_grid_is_named(grid):
    with pytest.raises((TypeError, ValueError), match="grid"):
        Tracker("leaves", grid=grid)


def test_a_long_pause_is_never_taken_for_a_video():
    day, tracker = tray(8), Tracker()
    grown = Day(day.color, np.where(np.roll(day.leaves, 1, axis=1) == 100, 100, day.leaves))
    for seconds, own in ((0, day), (3600, grown)):
        assert np.array_equal(tracker.follow(own.result(timestamp=seconds)).objects > 0, own.leaves > 0)


def test_real_lettuces_keep_their_ids(data):
    tracker = Tracker("leaves")
    days = [tracker.update(files.read()).plants() for files in list_frames(data / "plants/lettuce")]
    areas = [{plant["plant_id"]: plant["area_px"] for plant in plants} for plants in days]
    always = set.intersection(*map(set, areas))
    assert all(40 <= len(plants) <= 44 for plants in days) and len(always) >= 40
    assert all(areas[0][id] < areas[2][id] < areas[4][id] for id in always)
