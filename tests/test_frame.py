import numpy as np
import pytest

from rgbdseg import Camera, Frame

COLOR = np.random.default_rng(0).integers(0, 256, (240, 320, 3), dtype=np.uint8)
MILLIMETRES = np.random.default_rng(1).integers(500, 900, (240, 320)).astype(np.uint16)


def test_missing_depth_becomes_nan_and_the_input_is_untouched():
    given = np.array([[1.5, 0, -1, np.inf, np.nan, 1e300]])
    frame = Frame(np.zeros((1, 6, 3), np.uint8), given)
    assert frame.depth.dtype == np.float32
    np.testing.assert_array_equal(frame.depth, [[1.5] + [np.nan] * 5])
    assert given[0, 1] == 0


@pytest.mark.parametrize(
    ("depth", "scale"),
    [
        (MILLIMETRES.astype(np.int64), None),
        (MILLIMETRES.astype(">u2"), None),
        (MILLIMETRES / 1000, None),
        (MILLIMETRES * 5, 0.0002),
        (MILLIMETRES[..., None], None),
        (np.dstack([MILLIMETRES] * 3), None),
        (np.asfortranarray(MILLIMETRES), None),
    ],
)
def test_forms_of_depth_give_the_same_metres(depth, scale):
    np.testing.assert_array_equal(
        Frame(COLOR, depth, depth_scale=scale).depth, Frame(COLOR, MILLIMETRES).depth
    )


@pytest.mark.parametrize(
    "color",
    [np.dstack([COLOR, COLOR[..., 0]]), COLOR * np.uint16(257), COLOR / 255, COLOR * 1.0, COLOR.astype(int)],
)
def test_forms_of_colour_give_the_same_rgb(color):
    np.testing.assert_array_equal(Frame(color).color, COLOR)


def test_smaller_depth_is_resampled_without_blending():
    small = MILLIMETRES[:120, :160]
    np.testing.assert_array_equal(Frame(COLOR, small).depth[1::2, ::2], Frame(small * 0, small).depth)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((MILLIMETRES, COLOR), "swapped"),
        ((COLOR, COLOR), "colour-mapped"),
        ((COLOR, MILLIMETRES * 1.0), "depth_scale"),
        ((COLOR, MILLIMETRES * 0 + 1), "depth_scale"),
        ((COLOR, MILLIMETRES[:180]), "aspect"),
        ((COLOR, MILLIMETRES, Camera(525, 525, 319.5, 239.5)), "another resolution"),
        ((COLOR, None, Camera(525, 525, 160, 120, 640, 480)), "640x480"),
        ((COLOR[:0],), "non-empty"),
        ((COLOR.transpose(2, 0, 1),), "shape"),
        ((COLOR * np.nan,), "must lie in"),
        ((np.broadcast_to(np.uint8(0), (10_000, 10_000, 3)),), "megapixels"),
    ],
)
def test_mistakes_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        Frame(*arguments)


def test_wrong_types_are_named():
    with pytest.raises(TypeError, match="read_frame"):
        Frame("color.png")
    with pytest.raises(TypeError, match="Camera"):
        Frame(COLOR, None, (525, 525, 160, 120))
    with pytest.raises(ValueError, match="fx must be positive"):
        Camera(0, 525, 160, 120)
