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
        ((COLOR, MILLIMETRES, Camera(3.6, 3.6, 160, 120)), "in millimetres"),
        ((COLOR, MILLIMETRES, Camera(0.8, 1.1, 0.5, 0.5, 320, 240)), "fractions of the image"),
        ((COLOR / 127.5 - 1,), "must lie in"),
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


@pytest.mark.parametrize(
    ("depth", "marker"),
    [
        (MILLIMETRES, 65535),
        (MILLIMETRES.astype(np.int16), 32767),
        (MILLIMETRES.astype(np.uint32), 2**32 - 1),
        (np.float16(MILLIMETRES / 1000), 65504),
        *((np.float32(MILLIMETRES / 1000), marker) for marker in (65.535, 1000, 1e10, 3e38)),
    ],
)
def test_markers_of_no_depth_are_missing_even_where_they_are_most(depth, marker):
    marked, zeroed = depth.copy(), depth.copy()
    marked[:200], zeroed[:200] = marker, 0
    np.testing.assert_array_equal(Frame(COLOR, marked).depth, Frame(COLOR, zeroed).depth)


@pytest.mark.parametrize(("white", "stray"), [(1, 1.02), (1, 40), (1, -0.03), (255, 270)])
def test_float_colour_past_its_range_is_clipped(white, stray):
    color, expected = COLOR / 255 * white, COLOR.copy()
    color[:9], expected[:9] = stray, 255 * (stray > 0)
    np.testing.assert_array_equal(Frame(color).color, expected)


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_colour_that_fills_only_some_of_16_bits(bits):
    np.testing.assert_array_equal(Frame(np.rint(COLOR / 255 * (2**bits - 1)).astype(np.uint16)).color, COLOR)


@pytest.mark.parametrize(
    ("depth", "scale"), [(MILLIMETRES, 1000), (MILLIMETRES, 1), (MILLIMETRES / 1000, 0.001)]
)
def test_an_absurd_unit_is_refused(depth, scale):
    with pytest.raises(ValueError, match=r"median depth .*0\.001 for millimetres"):
        Frame(COLOR, depth, depth_scale=scale)


def test_floats_that_are_said_to_be_metres_may_be_of_any_size():
    np.testing.assert_array_equal(Frame(COLOR, MILLIMETRES * 1.0, depth_scale=1).depth, MILLIMETRES)


def test_a_frame_carries_its_pose():
    frame, pose = Frame(np.zeros((2, 2), np.uint8)), np.eye(4)
    pose[:3, 3] = 1, 2, 3
    assert np.array_equal(frame.with_pose(pose[:3]).pose, pose)
    assert np.array_equal(Frame(frame.color, pose=pose).pose, pose)
    assert frame.pose is None
    with pytest.raises(ValueError, match="pose must be a rotation"):
        frame.with_pose(2 * pose)
