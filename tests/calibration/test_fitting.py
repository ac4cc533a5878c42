from dataclasses import replace

import numpy as np
import pytest

from calibration import rendered
from calibration.rendered import BOARD, POSES, pose_error
from rgbdseg import Camera
from rgbdseg.calibration import Board, calibrate, calibrate_color, calibrate_from_pairs
from rgbdseg.calibration.depth import depth_lens
from rgbdseg.registration import Lens

UNPOSED = replace(rendered.TRUTH, rotation=np.eye(3), translation=np.zeros(3))


@pytest.mark.parametrize("speckle", [False, True])
def test_recovers_a_rendered_rig(speckle):
    found, report = calibrate(rendered.views(speckle=speckle), BOARD)
    assert not report.rejected
    assert np.less(pose_error(found), (0.05, 0.3)).all()
    assert found.color.camera.intrinsics == pytest.approx(rendered.COLOR.camera.intrinsics, abs=1.5)
    assert found.depth.camera.intrinsics == pytest.approx(rendered.DEPTH.camera.intrinsics, abs=1.5)
    assert found.disparity == pytest.approx(rendered.DISPARITY, rel=0.01)


def test_names_the_views_it_rejects():
    good = rendered.views()
    bad = [
        rendered.view((20, -20, 0, 0.1, -0.1, 0.8), "moved", slip=0.01),
        replace(good[0], name="again"),
        replace(good[0], name="dark", ir=np.zeros((480, 640), np.uint16)),
        replace(good[0], name="single", ir=None),
    ]
    found, report = calibrate(good + bad, BOARD)
    assert list(report.errors) == [view.name for view in good]
    assert report.rejected.pop("moved").startswith("off by")
    assert report.rejected == {
        "again": "nearly the same as v0",
        "dark": "no board found in the ir image",
        "single": "no ir image",
    }
    assert pose_error(found)[1] < 0.3


@pytest.mark.parametrize(
    ("poses", "message"),
    [
        (POSES[:4], "only 4 views"),
        (
            [(30, 0, 5, 0.001 * step, 0, 0.7) for step in range(6)],
            "v1, v2, v3, v4, v5: nearly the same as v0",
        ),
        ([(0, 0, *pose[2:]) for pose in POSES], "tilted"),
        ([(1.5 * (-1) ** step, step - 4, *pose[2:]) for step, pose in enumerate(POSES)], "tilted"),
        ([(25, 0, 0, *pose[3:]) for pose in POSES], "tilted"),
    ],
    ids=["few", "alike", "frontal", "nearly frontal", "parallel"],
)
def test_refuses_weak_sets(poses, message):
    for fit in (calibrate, calibrate_color):
        with pytest.raises(ValueError, match=message):
            fit(rendered.views(poses), BOARD)


def test_refuses_a_square_that_raw_depth_contradicts():
    with pytest.raises(ValueError, match="measure a square"):
        calibrate(rendered.views(), replace(BOARD, square=0.025))


def test_refuses_mixed_resolutions():
    first, second = rendered.views()[:2]
    with pytest.raises(ValueError, match="view v1 is 640x400"):
        calibrate([first, replace(second, ir=second.ir[:400])], BOARD)


def test_corners_numbered_from_the_other_end_give_the_same_pose(monkeypatch):
    find = Board.find
    monkeypatch.setattr(Board, "find", lambda self, image: find(self, image)[:: -1 if image.ndim == 2 else 1])
    assert pose_error(calibrate(rendered.views(), BOARD)[0])[1] < 0.3


def test_a_square_board_may_start_a_quarter_turn_away():
    board = Board(4, 4, 0.03)
    corners = board.points[:, :2] * 1000
    turned = np.rot90(corners.reshape(4, 4, 2)).reshape(-1, 2)
    np.testing.assert_array_equal(board.ordered_like(turned + 50, corners), corners + 50)


@pytest.mark.parametrize(
    ("ir", "size", "offset", "expected"),
    [
        ((640, 488), None, None, Camera(600, 600, 315, 236, 640, 480)),
        ((640, 480), None, None, Camera(600, 600, 320, 240, 640, 480)),
        ((1280, 1024), (640, 480), (5, 4), Camera(300, 300, 154.75, 115.75, 640, 480)),
    ],
)
def test_depth_lens(ir, size, offset, expected):
    assert depth_lens(Lens(Camera(600, 600, 320, 240, *ir)), size, offset, kinect=False).camera == expected


def test_pairs_give_the_pose_despite_a_wrong_one():
    pairs = rendered.pairs(rendered.DEPTH)
    pairs[6, 3] += 40
    found, report = calibrate_from_pairs(UNPOSED, pairs)
    assert list(report.rejected) == ["pair 7"]
    assert np.less(pose_error(found), (0.1, 1.5)).all()


def test_pairs_with_unpaired_views():
    views = [replace(view, ir=None, raw=None) for view in rendered.views()]
    views += [replace(view, name=f"ir {view.name}", color=None) for view in rendered.views()]
    found, report = calibrate(views, BOARD, pairs=rendered.pairs(rendered.IR))
    assert np.less(pose_error(found), (0.1, 1.5)).all()
    assert not report.rejected


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda pairs: pairs[:5], "8 pairs"),
        (lambda pairs: pairs * (1, 1, 1000, 1, 1), "depth in metres"),
        (lambda pairs: pairs[[0] * 10], "uncertain"),
        (lambda pairs: np.hstack([pairs[:, :3], pairs[::-1, 3:]]), "agree"),
    ],
)
def test_refuses_weak_pairs(spoil, message):
    with pytest.raises(ValueError, match=message):
        calibrate_from_pairs(UNPOSED, spoil(rendered.pairs(rendered.DEPTH, 12)))
