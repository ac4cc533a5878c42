import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from rgbdseg.calibration import Board, Calibration, View, calibrate, calibrate_color
from rgbdseg.io.images import read_image
from rgbdseg.registration.rig_files import lens_from_matrix


@pytest.fixture
def v1(data):
    return data / "calibration/kinect_v1"


@pytest.fixture
def published(v1):
    known = json.loads((v1 / "published_calibration.json").read_text())["full_set"]
    color = lens_from_matrix(known["rK"], known["rkc"], (1280, 1024))
    depth = lens_from_matrix(known["dK"], known["dkc"], (640, 480))
    return Calibration(color, depth, known["dR"], known["dt"], known["dc"])


def test_kinect_v1_focal_lengths(v1, published):
    lens, report = calibrate_color(
        [View(path.stem, path) for path in sorted(v1.glob("*.jpg"))], Board(8, 6, 0.04)
    )
    assert len(report.errors) == 10
    assert lens.camera.intrinsics[:2] == pytest.approx(published.color.camera.intrinsics[:2], rel=0.01)
    assert lens.widest() > 0.65, "the distortion must not fold back inside the image"


def edge_fit(rig, folder):
    """In colour pixels: the median distance from jumps in depth to colour edges, and the best shift."""
    shifts = np.mgrid[-20:21, -20:21].reshape(2, -1)
    distances, costs = [], 0
    for name in ("0008", "0015", "0016", "0019", "0024", "0026", "0031", "0037"):
        frame = rig.frame(
            read_image(folder / f"{name}-c1.jpg"), read_image(folder / f"{name}-d.pgm"), raw=True
        )
        # Upright edges border on a shadow, which belongs to the farther surface.
        known = np.nan_to_num(frame.depth)
        filled = np.where(known > 0, known, cv2.dilate(known, np.ones((1, 31))))
        y, x = np.nonzero(cv2.dilate(filled, np.ones((3, 3))) > 1.2 * frame.depth)
        edges = cv2.Canny(cv2.GaussianBlur(frame.color, (0, 0), 1.5), 20, 50)
        distance = cv2.distanceTransform(~edges, cv2.DIST_L2, 5)
        distances += [distance[y, x]]
        near = np.pad(np.minimum(distance, 8), 20, "edge")
        costs += near[y[:, None] + 20 + shifts[1], x[:, None] + 20 + shifts[0]].sum(axis=0)
    return np.median(np.concatenate(distances)), shifts[:, np.argmin(costs)]


def test_kinect_v1_depth_edges_lie_on_colour_edges(v1, published):
    two_depth_pixels = 2 * 1060 / 580
    distance, shift = edge_fit(published, v1)
    assert distance < two_depth_pixels
    assert np.hypot(*shift) < two_depth_pixels
    # The measure must notice a pose that is wrong.
    for wrong in ({"rotation": np.eye(3)}, {"translation": np.zeros(3)}):
        assert np.hypot(*edge_fit(replace(published, **wrong), v1)[1]) > two_depth_pixels


def test_kinect_v2_transfer_error(data):
    colors, irs = (
        sorted((data / "calibration/kinect_v2").glob(f"*_{end}.png")) for end in ("color", "grey_ir")
    )
    views = [View(color.stem, color, ir) for color, ir in zip(colors, irs, strict=True)]
    rig, report = calibrate(views, Board(5, 7, 0.03), depth_size=(512, 424))
    assert len(report.errors) == 6
    assert max(row["transfer"] for row in report.errors.values()) < 0.5
    assert rig.translation == pytest.approx((-0.052, 0, 0), abs=0.003)


def test_finds_the_board_in_dim_16_bit_ir(data):
    board, folder = Board(5, 7, 0.03), data / "calibration/kinect_v2"
    small, large = (board.find(read_image(folder / f"0000_sync_{end}.png")) for end in ("ir", "grey_ir"))
    assert np.abs(board.ordered_like(small, large) - (large / 2 - 0.25)).mean() < 0.2


def test_opencv_file_puts_the_depth_camera_where_a_kinect_has_it(data, published):
    rig = Calibration.load(data / "formats/opencv_filestorage/kinect_calibration.yml")
    assert (rig.color.camera.fx, rig.depth.camera.fx) == pytest.approx((530.09, 594.25), abs=0.01)
    assert rig.translation[0] == pytest.approx(published.translation[0], abs=0.005)
