"""Hypothesis strategies for valid input that no sensor would give."""

from functools import cache

import numpy as np
from hypothesis import strategies as st

from rgbdseg import Camera, Frame, Segmentation, synthetic
from rgbdseg.geometry.frame import LEAST_FOCAL_PER_SIDE

FLOAT = np.finfo(np.float32)
EXTREMES = [
    np.nan,
    np.inf,
    -np.inf,
    0,
    -1,
    FLOAT.smallest_subnormal,
    FLOAT.tiny,
    1e-20,
    1,
    9e8,
    1e20,
    FLOAT.max,
]

generators = st.integers(0, 2**16).map(np.random.default_rng)
shapes = st.one_of(
    st.tuples(st.integers(20, 90), st.integers(20, 120)),
    st.tuples(st.integers(1, 12), st.integers(1, 12)),
    st.sampled_from([(1, 1), (1, 2), (2, 1), (1, 67), (67, 1), (1, 5003), (5003, 1), (2, 1500), (1500, 3)]),
)


@cache
def scene():
    return synthetic.table(3, size=(160, 120)).frame


def _stretched(image, shape):
    rows, columns = (np.arange(new) * old // new for new, old in zip(shape, image.shape, strict=False))
    return image[rows][:, columns]


def _blocks(rng, shape, count):
    return _stretched(rng.integers(0, count, (5, 6)), shape)


def _chessboard(shape):
    return np.indices(shape).sum(axis=0) % 2


COLORS = {
    "scene": lambda rng, shape: _stretched(scene().color, shape),
    "constant": lambda rng, shape: np.full((*shape, 3), rng.choice([0, 128, 255])),
    "noise": lambda rng, shape: rng.integers(0, 256, (*shape, 3)),
    "blocks": lambda rng, shape: rng.integers(0, 256, (9, 3))[_blocks(rng, shape, 9)],
    "chessboard": lambda rng, shape: np.dstack([255 * _chessboard(shape)] * 3),
}
DEPTHS = {
    "scene": lambda rng, shape: _stretched(scene().depth, shape),
    "missing": lambda rng, shape: np.zeros(shape),
    "constant": lambda rng, shape: np.full(shape, rng.choice(EXTREMES[6:])),
    "noise": lambda rng, shape: rng.uniform(0.3, 5, shape),
    "one value": lambda rng, shape: MASKS["one pixel"](rng, shape),
    "any magnitude": lambda rng, shape: 10 ** rng.uniform(-38, 38, shape),
    "extreme pixels": lambda rng, shape: rng.choice(EXTREMES, shape),
    "extreme blocks": lambda rng, shape: np.take(EXTREMES, _blocks(rng, shape, len(EXTREMES))),
    "scaled scene": lambda rng, shape: _stretched(scene().depth, shape) * 10.0 ** rng.integers(-37, 38),
    "spoilt scene": lambda rng, shape: np.where(
        rng.random(shape) < 0.05, rng.choice(EXTREMES, shape), _stretched(scene().depth, shape)
    ),
}
MASKS = {
    "full": lambda rng, shape: np.ones(shape),
    "empty": lambda rng, shape: np.zeros(shape),
    "one pixel": lambda rng, shape: np.arange(np.prod(shape)).reshape(shape) == rng.integers(np.prod(shape)),
    "chessboard": lambda rng, shape: _chessboard(shape),
    "noise": lambda rng, shape: rng.random(shape) < rng.random(),
    "blocks": lambda rng, shape: _blocks(rng, shape, 3),
}
LABELS = {
    "blocks": lambda rng, shape: _blocks(rng, shape, 20),
    "one": lambda rng, shape: np.zeros(shape, int),
    "noise": lambda rng, shape: rng.integers(0, 30, shape),
    "chessboard": lambda rng, shape: _chessboard(shape),
    "diagonals": lambda rng, shape: np.indices(shape).sum(axis=0) % 40,
    "specks": lambda rng, shape: rng.integers(0, 30, shape) * (rng.random(shape) < 0.01),
}
LAYOUTS = {
    "plain": np.array,
    "fortran": np.asfortranarray,
    "backwards": lambda array: array[::-1, ::-1].copy()[::-1, ::-1],
    "spaced": lambda array: array.repeat(2, axis=1)[:, ::2],
    "unaligned": lambda array: np.ndarray(array.shape, array.dtype, b"\0" + array.tobytes(), 1),
}


@st.composite
def images(draw, kinds, dtype, shape):
    """Read-only, in any memory layout."""
    values = kinds[draw(st.sampled_from(list(kinds)))](draw(generators), shape)
    array = LAYOUTS[draw(st.sampled_from(list(LAYOUTS)))](values.astype(dtype))
    array.flags.writeable = False
    return array


def cameras(shape):
    focals, centres = (
        st.sampled_from([525, LEAST_FOCAL_PER_SIDE * min(shape), min(shape), 1e7]),
        st.sampled_from([0, -1e7, 1e7]),
    )
    size = map(st.just, shape[::-1])
    lenses = st.sampled_from([(), (), (-0.3, 0.1), (5, -40, 0.3, -0.3, 100)])
    odd = st.builds(Camera, focals, focals, centres, centres, *size, lenses)
    return st.just(Camera.typical(*shape[::-1])) | odd


@st.composite
def inputs(draw, shapes=shapes):
    """Colour, depth in metres or None, and a camera or None."""
    shape = draw(shapes)
    color, depth = draw(images(COLORS, np.uint8, shape)), draw(images(DEPTHS, np.float32, shape))
    camera, lacking = draw(cameras(shape)), draw(st.integers(0, 9))
    return color, None if lacking == 8 else depth, None if lacking == 9 else camera


def frames(shapes=shapes):
    return inputs(shapes).map(lambda parts: Frame(*parts, depth_scale=1))


def masks(shape):
    return images(MASKS, bool, shape)


@st.composite
def segmentations(draw, of_leaves=False, shapes=shapes):
    """Objects of any shape, which no method need ever give."""
    frame = draw(frames(shapes))
    values = draw(images(LABELS, np.int32, frame.shape))
    labels = np.unique(values, return_inverse=True)[1].reshape(frame.shape).astype(np.int32) + 1
    is_object = draw(generators).random(labels.max() + 1) < 0.8
    is_object[0] = False
    support = draw(st.sampled_from([None, (0, -0.6, -0.8, 1), (0, 0, -1, 1e30), (1, 0, 0, 0)]))
    return Segmentation(frame, labels, is_object, np.ones(is_object.size, np.float32), support, of_leaves)
