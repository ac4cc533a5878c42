"""What the page does, without the page."""

import numpy as np
import pytest

from review.pixels import inner_pixel, largest
from rgbdseg import Frame, Segmentation
from rgbdseg.batch import open_results, segment_folder
from rgbdseg.review.desk import Desk
from rgbdseg.review.hand import Hand


def hand_on(out, number=0):
    desk = Desk(open_results(out))
    return Hand(desk, desk.open(number))


def use(hand, tool, *pixels):
    hand.take(tool)
    for pixel in pixels:
        hand.click(pixel)


def test_corrections_can_be_undone_and_outlast_stepping_away(make_batch):
    hand = hand_on(make_batch())
    desk, first = hand.desk, hand.result
    (one, here), (other, there) = largest(first, 2)
    use(hand, "Merge", there, here)
    assert (hand.selection, hand.result.objects[here[::-1]]) == ([other], other)
    hand.draft = desk.open(1)
    hand.draft = desk.open(0)
    assert list(desk.unsaved) == [0]
    desk.undo(hand.draft)
    assert (hand.result, desk.unsaved) == (first, {})
    desk.redo(hand.draft)
    desk.save(hand.draft)
    desk.changed(hand.draft)
    assert (desk.unsaved, desk.checked) == ({}, [True, False, False])
    assert one not in desk.results[0].load().objects
    desk.undo(hand.draft)
    assert list(desk.unsaved) == [0]


def test_a_new_object_takes_an_id_that_no_frame_has(make_batch):
    hand = hand_on(make_batch())
    used = {id for stored in hand.desk.results for id in np.unique(stored.load().labels)}
    for number in range(3):
        hand.draft = hand.desk.open(number)
        use(hand, "Draw", (0, 0), (12, 0), (0, 12), (1, 1))
        assert not used.intersection(hand.selection)
        assert hand.draft.current.records[hand.selection[0]]["area_px"] == 91
        used.update(hand.selection)


def test_the_least_confident_come_first_and_the_checked_last(make_batch):
    desk = hand_on(make_batch()).desk
    means = [np.mean([row["confidence"] for row in stored.load().measure()]) for stored in desk.results]
    first, *others = np.argsort(means).tolist()
    assert desk.order(by_confidence=True) == [first, *others]
    desk.save(desk.open(first))
    assert Desk(desk.results).order(by_confidence=True) == [*others, first]
    assert desk.order(by_confidence=False) == [0, 1, 2]


def test_a_rerun_shows_in_a_frame_unless_that_has_corrections(make_batch, tmp_path):
    hand = hand_on(out := make_batch())
    desk, untouched = hand.desk, hand.desk.open(1)
    use(hand, "Remove", largest(hand.result, 1)[0][1])
    segment_folder(tmp_path / "set", out, method="potts")
    assert desk.open(1) is not untouched
    assert desk.open(0) is hand.draft
    with pytest.raises(FileExistsError, match="changed by something else"):
        desk.save(hand.draft)
    assert list(desk.unsaved) == [0]
    desk.discard(hand.draft)
    assert not desk.unsaved
    np.testing.assert_array_equal(desk.open(0).current.result.labels, desk.results[0].load().labels)


def test_a_click_that_cannot_work_says_why_and_changes_nothing(make_batch):
    hand = hand_on(make_batch(["1"]))
    (_, here), (_, there) = largest(hand.result, 2)
    for tool, pixels, message in (
        ("Remove", [inner_pixel(hand.result.objects == 0)], "no object there"),
        ("Merge", [here, here], "a different object"),
        ("Split", [here, there], "the same object"),
        ("Add", [here], "found already"),
    ):
        with pytest.raises(ValueError, match=message):
            use(hand, tool, *pixels)
    assert not hand.desk.unsaved


def test_a_repeated_click_takes_the_next_outline_in_place_of_the_last(make_batch):
    hand = hand_on(make_batch(["1"]))
    rows, columns = np.indices(hand.result.frame.shape)
    hand.offer((2, 2), [(rows < side) & (columns < side) for side in (9, 5)])
    assert not hand.offer_next((40, 40))
    assert hand.offer_next((3, 2))
    assert hand.draft.current.records[hand.selection[0]]["area_px"] == 25
    assert len(hand.draft.earlier) == 1


def test_the_tools_work_on_whole_plants(tmp_path):
    labels = np.repeat(np.int32([[1, 2, 3, 4, 5]] * 20), 20, axis=1)
    is_object, plants = np.arange(6) > 1, np.int32([0, 0, 7, 7, 8, 8])
    frame = Frame(np.zeros((20, 100), np.uint8))
    Segmentation(frame, labels, is_object, np.float32(is_object), None, True, plants).save(tmp_path)
    hand = hand_on(tmp_path)
    hand.by_plant = True
    use(hand, "Select", (70, 9))
    assert hand.selection == [4, 5]
    use(hand, "Merge", (70, 9), (30, 9))
    assert hand.result.plant_of[2:].tolist() == [8, 8, 8, 8]
    use(hand, "Split", (90, 9), (30, 9))
    assert hand.result.plant_of[2:].tolist() == [9, 9, 8, 8]
    use(hand, "Split", (42, 9), (58, 9))
    assert hand.result.plant_of[2:].tolist() == [9, 9, 8, 8, 10]
    use(hand, "Remove", (70, 9))
    assert list(hand.draft.current.records) == [2, 3, 6]
