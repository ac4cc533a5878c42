"""Scenes seen through a distorting lens. OpenCV's models are the oracle."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from rgbdseg import Camera, Frame, Segmentation, read_frame, segment
from rgbdseg.geometry.undistortion import pinhole_view
from rgbdseg.io.folders import list_frames
from rgbdseg.io.frames import write_frame
from rgbdseg.registration import Lens

PINHOLE = Camera(230, 232, 161.2, 118.7, 320, 240)
MATRIX = Lens(PINHOLE).matrix
LENSES = {
    "barrel": replace(PINHOLE, distortion=(-0.3, 0.1, 0.002, -0.001)),
    "mild": replace(PINHOLE, distortion=(-0.03, 0, 0.002)),
    "pincushion": replace(PINHOLE, distortion=(0.2,)),
    "rational": replace(PINHOLE, distortion=(0.5, -2.6, 0.0005, -0.0003, 1.5, 0.38, -2.4, 1.45)),
    "fisheye": replace(PINHOLE, distortion=(0.02, -0.01), fisheye=True),
}
every_lens = pytest.mark.parametrize("camera", LENSES.values(), ids=LENSES)


def opencv_pixels(points, camera):
    project, count = (cv2.fisheye.projectPoints, 4) if camera.fisheye else (cv2.projectPoints, 8)
    coefficients = np.pad(camera.distortion, (0, count - len(camera.distortion)))
    return project(points.reshape(-1, 1, 3).astype(float), np.zeros(3), np.zeros(3), MATRIX, coefficients)[0]


def box_in_a_corner(camera):
    """A lid of 120 by 80 mm, 50 mm over a table that is 0.6 m away. Also returns the lid's pixels."""
    rays = camera.unproject(np.arange(320), np.arange(240)[:, None], 1)
    lid = (np.abs(rays[..., :2] * 0.55 - (0.24, 0.16)) < (0.06, 0.04)).all(axis=-1)
    color = np.where(lid[..., None], (200, 40, 40), (150, 150, 140)).astype(np.uint8)
    return Frame(color, np.where(lid, 0.55, 0.6), camera), lid


@every_lens
def test_rays_are_those_of_opencv(camera):
    pixels = np.stack(np.meshgrid(np.linspace(0, 319, 9), np.linspace(0, 239, 7)), axis=-1)
    points = camera.unproject(pixels[..., 0], pixels[..., 1], 2)
    np.testing.assert_allclose(opencv_pixels(points, camera).reshape(pixels.shape), pixels, atol=0.02)
    np.testing.assert_allclose(camera.project(points), pixels, atol=0.02)


@every_lens
def test_a_box_has_its_true_size_and_its_own_pixels(camera):
    frame, lid = box_in_a_corner(camera)
    result = segment(frame)
    (record,) = result.measure()
    assert ((result.objects > 0) != lid).sum() < 0.02 * lid.sum()
    assert record["area_px"] == np.count_nonzero(result.objects)
    sizes = [record[key] for key in ("length_m", "width_m", "height_m", "centroid_x_m", "centroid_y_m")]
    assert sizes == pytest.approx([0.12, 0.08, 0.05, 0.24, 0.16], abs=0.004)
    assert np.ptp(result.points(record["id"])[:, 0]) == pytest.approx(0.12, abs=0.005)


@every_lens
def test_the_view_shows_what_a_pinhole_would(camera):
    def painted(camera):
        rays = camera.unproject(np.arange(camera.width), np.arange(camera.height)[:, None], 1)
        return np.uint8(128 + 100 * np.sin(rays * 9)), 1 / (rays @ np.float32([0.2, 0.3, 1]))

    frame = Frame(*painted(camera), camera)
    view = pinhole_view(frame)
    color, depth = painted(view.camera)
    inner = cv2.erode(np.uint8(np.isfinite(view.depth(frame.depth))), np.ones((5, 5)), borderValue=0) > 0
    assert inner.mean() > 0.5
    np.testing.assert_allclose(view.color(frame.color)[inner], np.float32(color[inner]), atol=2)
    np.testing.assert_allclose(view.depth(frame.depth)[inner], depth[inner], rtol=2e-4)


@every_lens
def test_a_tilted_table_is_flat(camera):
    rays = camera.unproject(np.arange(320), np.arange(240)[:, None], 1)
    result = segment(np.full((240, 320, 3), 150, np.uint8), 0.7 / (rays @ (0, 0.5, 0.866)), camera)
    assert result.support == pytest.approx((0, -0.5, -0.866, 0.7), abs=0.001)
    assert not result.objects.any()


@every_lens
def test_a_mask_holds_to_the_pixel(camera):
    mask = np.random.default_rng(0).random((240, 320)) < 0.7
    labels = segment(box_in_a_corner(camera)[0], mask=mask).labels
    np.testing.assert_array_equal(labels > 0, mask)
    np.testing.assert_array_equal(np.unique(labels), np.arange(labels.max() + 1))


def test_a_polynomial_that_turns_back_still_gives_each_pixel_its_own_ray():
    x = replace(PINHOLE, distortion=(-0.6,)).unproject(np.arange(320), 0, 1)[:, 0]
    assert (np.diff(x) > 0).all()
    assert np.abs(x).max() < 2


@pytest.mark.parametrize("name", ["barrel", "fisheye"])
def test_distortion_is_stored_where_an_older_reader_refuses_it(tmp_path, name):
    frame = box_in_a_corner(LENSES[name])[0]
    result = segment(frame)
    result.save(tmp_path / "result")
    assert Segmentation.load(tmp_path / "result").measure() == result.measure()
    write_frame(tmp_path / "frames", "0", frame)
    assert list_frames(tmp_path / "frames")[0].read().camera == frame.camera
    for path in ("result/result.json", "frames/camera.json"):
        assert json.loads((tmp_path / path).read_text())["version"] > 1


def test_images_named_as_rectified_take_the_projection(tmp_path):
    write_frame(tmp_path, "0", box_in_a_corner(PINHOLE)[0])
    (tmp_path / "color").rename(tmp_path / "image_rect_color")
    fields = {
        "K": MATRIX.tolist(),
        "D": [-0.3, 0.1, 0, 0, 0],
        "P": [200, 0, 160, 0, 0, 200, 120, 0, 0, 0, 1, 0],
    }
    (tmp_path / "camera.json").write_text(json.dumps(fields))
    frame = read_frame(
        tmp_path / "image_rect_color/0.png", tmp_path / "depth/0.png", tmp_path / "camera.json"
    )
    assert frame.camera == Camera(200, 200, 160, 120)


def test_a_lens_takes_over_the_distortion_of_its_camera():
    lens = Lens(LENSES["barrel"])
    assert (lens.camera, lens.distortion) == (PINHOLE, (-0.3, 0.1, 0.002, -0.001, 0))
    assert lens.as_camera() == LENSES["barrel"]
