"""Image files as users save them, through `read_frame`."""

import struct
import subprocess
import sys

import cv2
import numpy as np
import OpenEXR
import pytest
from PIL import Image

from rgbdseg import Camera, read_frame
from rgbdseg.geometry import frame
from rgbdseg.geometry.depth_encodings import kinect_metres
from rgbdseg.io.images import image_shape, read_image
from rgbdseg.io.labels import read_ids

COLOR = np.random.default_rng(0).integers(0, 256, (24, 32, 3), np.uint8)
DEPTH = np.random.default_rng(1).integers(500, 3000, (24, 32), np.uint16)
METRES = (DEPTH / 1000).astype(np.float32)
FORMS = {
    "d.png": DEPTH,
    "d.PNG": np.dstack([DEPTH] * 3),
    "d.tif": DEPTH,
    "d.TIFF": METRES,
    "double.tiff": METRES.astype(np.float64),
    "d.pgm": DEPTH,
    "d.pfm": METRES,
    "three.pfm": np.dstack([METRES] * 3),
    "d.exr": {"Y": METRES},
    "rgb.EXR": dict.fromkeys("RGB", METRES),
    "render.exr": {"R": METRES * 0, "G": METRES * 2, "B": METRES * 3, "Z": METRES},
    "d.npy": METRES[..., None],
    "big.NPY": DEPTH.astype(">u2"),
}
PICTURES = dict.fromkeys(["c.png", "c.jpg", "c.bmp", "c.webp", "c.ppm", "c.tif"], COLOR)


@pytest.fixture
def put(tmp_path):
    def write(name, image):
        path = tmp_path / "scène 1" / name
        path.parent.mkdir(exist_ok=True)
        if path.suffix.lower() == ".exr":
            OpenEXR.File({}, dict(image)).write(str(path))
            return path
        with path.open("wb") as file:
            if path.suffix.lower() == ".npy":
                np.save(file, image)
            else:
                bgr = image[..., [2, 1, 0, 3][: image.shape[2]]] if image.ndim == 3 else image
                file.write(cv2.imencode(path.suffix.lower(), bgr)[1].tobytes())
        return path

    return write


@pytest.mark.parametrize("name", FORMS)
def test_depth_files_give_the_same_metres(put, name):
    depth = read_frame(put("c.png", COLOR), put(name, FORMS[name])).depth
    np.testing.assert_allclose(depth, METRES, rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "image", "expected"),
    [
        ("c.png", np.dstack([COLOR, COLOR[..., 0]]), COLOR),
        ("c.png", COLOR.astype(np.uint16) * 257, COLOR),
        ("c.png", COLOR[..., 0], COLOR[..., [0, 0, 0]]),
        *((name, COLOR, COLOR) for name in ("c.BMP", "c.ppm", "c.tif", "c.npy")),
    ],
)
def test_colour_files_give_the_same_rgb(put, name, image, expected):
    np.testing.assert_array_equal(read_frame(put(name, image), put("d.png", DEPTH)).color, expected)


def test_smaller_depth_is_enlarged(put):
    depth = read_frame(put("c.png", COLOR), put("d.png", DEPTH[:12, :16])).depth
    np.testing.assert_allclose(depth[1::2, ::2], METRES[:12, :16], rtol=1e-6)


@pytest.mark.parametrize("name", [*FORMS, *PICTURES])
@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.95])
def test_truncated_files_are_refused_by_name(put, name, share):
    path = put(name, {**FORMS, **PICTURES}[name])
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(ValueError, match=f"{name} .*truncated"):
        read_image(path)


@pytest.mark.parametrize("name", [*FORMS, *PICTURES])
def test_the_size_limit_holds_for_every_format(put, monkeypatch, name):
    path = put(name, {**FORMS, **PICTURES}[name])
    assert image_shape(path) == (24, 32)
    monkeypatch.setattr(frame, "MAX_PIXELS", 700)
    with pytest.raises(ValueError, match=f"{name} is 32x24, over the limit"):
        read_image(path)


def test_the_size_limit_comes_from_the_header(put):
    path = put("c.png", COLOR)
    data = path.read_bytes()
    path.write_bytes(data[:16] + struct.pack(">II", 30000, 20000) + data[24:])
    with pytest.raises(ValueError, match="30000x20000, over the limit"):
        read_frame(path)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_an_orientation_tag_turns_nothing(tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(COLOR).save(tmp_path / f"plain{suffix}")
    Image.fromarray(COLOR).save(tmp_path / f"tagged{suffix}", exif=exif)
    np.testing.assert_array_equal(
        read_image(tmp_path / f"tagged{suffix}"), read_image(tmp_path / f"plain{suffix}")
    )


def test_depth_that_follows_the_orientation_tag_is_explained(tmp_path, put):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(COLOR).save(tmp_path / "c.jpg", exif=exif)
    with pytest.raises(ValueError, match="EXIF"):
        read_frame(tmp_path / "c.jpg", put("d.png", DEPTH.T.copy()))


@pytest.mark.parametrize("suffix", [".png", ".tif", ".bmp"])
def test_palette_labels_give_their_indices(tmp_path, suffix):
    image = Image.fromarray(COLOR[..., 0])
    image.putpalette(np.random.default_rng(0).bytes(768))
    image.save(tmp_path / f"ids{suffix}")
    np.testing.assert_array_equal(read_ids(tmp_path / f"ids{suffix}"), COLOR[..., 0])


@pytest.mark.parametrize(
    ("name", "depth", "options", "cause"),
    [
        ("d.png", cv2.applyColorMap(COLOR[..., 0], cv2.COLORMAP_JET), {}, "colour-mapped"),
        ("d.npy", METRES * 1000, {}, "depth_scale"),
        ("d.png", DEPTH[:16], {}, "aspect ratios"),
        ("d.png", DEPTH, {"camera": Camera(525, 525, 320, 240, 640, 480)}, "resolution"),
        ("d.npy", METRES[None], {}, r"shape \(1, 24, 32\)"),
        ("d.npy", np.array([[{}]]), {}, "not an array of numbers"),
        ("d.exr", {"U": METRES, "V": METRES}, {}, "channels U, V"),
        ("d.png", DEPTH, {"depth_format": "kinect-raw"}, "over 2047"),
        ("d.npy", METRES, {"depth_format": "sunrgbd"}, "16 bits"),
    ],
)
def test_mistakes_name_the_file_and_the_cause(put, name, depth, options, cause):
    with pytest.raises(ValueError, match=f"{name}.*{cause}"):
        read_frame(put("c.png", COLOR), put(name, depth), **options)


@pytest.mark.parametrize("name", FORMS)
def test_swapped_files_are_named(put, name):
    with pytest.raises(ValueError, match="swapped"):
        read_frame(put(name, FORMS[name]), put("c.png", COLOR))


@pytest.mark.parametrize("order", "<>")
def test_raw_kinect_opens_in_both_byte_orders_but_only_by_name(put, tmp_path, order):
    raw = np.full((24, 32), 759, f"{order}u2")
    raw[:4] = 2047
    files = put("c.png", COLOR), tmp_path / "d.pgm"
    files[1].write_bytes(b"P5 32 24 65535\n" + raw.tobytes())
    depth = read_frame(*files, depth_format="kinect-raw").depth
    assert np.isnan(depth[:4]).all()
    np.testing.assert_allclose(depth[4:], 1, atol=1e-3)
    with pytest.raises(ValueError, match="--depth-format kinect-raw"):
        read_frame(*files)


def test_kinect_metres_is_safe_at_the_pole_and_at_2047():
    np.testing.assert_array_equal(kinect_metres([2, 4, 6], (2, -0.5)), [1, np.nan, np.nan])
    assert np.isnan(kinect_metres([2047], (1, 0.001))).all()


def test_sunrgbd_bits_are_rotated_back(put):
    stored = np.full((24, 32), (9000 << 3 | 9000 >> 13) & 0xFFFF, np.uint16)
    depth = read_frame(put("c.png", COLOR), put("d.png", stored), depth_format="sunrgbd").depth
    np.testing.assert_allclose(depth, 9, rtol=1e-6)


def test_png_needs_none_of_the_format_libraries(put):
    code = "import sys, rgbdseg; rgbdseg.read_frame(*sys.argv[1:]); print(*sys.modules)"
    words = [sys.executable, "-c", code, put("c.png", COLOR), put("d.png", DEPTH)]
    loaded = subprocess.run(words, capture_output=True, text=True, check=True).stdout.split()
    assert not {"PIL", "yaml", "OpenEXR", "lzf"} & set(loaded)
