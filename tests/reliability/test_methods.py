import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from reliability import awkward
from rgbdseg import Frame, segment
from rgbdseg.methods import METHODS, build_method

MERGE = {"granularity": [1, 0, 0.5, 2], "working_pixels": [76_800, 1000, 4_000_000]}
SETTINGS = {
    "objects": MERGE,
    "leaves": MERGE,
    "potts": {
        "features": ["channels", "stacked", "color", "depth", "gradient"],
        "depth_weight": [0, 1],
        "scale": [1e-9, 1e9],
        "color_coding": ["rgb"],
        "color_channels": [3, 64],
        "gradient_channels": [3, 64],
        "max_slope": [1e-9, 1e9],
        "smoothing": [0, 1e-30, 1e6],
        "states": [2, 1_000_000],
        "temperature": [1e-9, 1e9],
        "sweeps": [1, 2, 300],
        "start": ["random"],
        "segments": ["last"],
        "min_size": [0, 10**9],
    },
    "game": {
        "sigma_c": [1e-9, 1e12],
        "sigma_z": [1e-9, 1e12],
        "sigma_t": [1e-9, 1e12],
        "smoothing": [0, 1e-30, 10],
        "k": [0, 1e9],
        "min_size": [0, 10**6],
        "max_macropixels": [1, 2, 40],
        "depth_radius": [0, 20],
        "tolerance": [1e-6, 0.1],
        "max_iterations": [1, 50],
    },
}
every_method = pytest.mark.parametrize("name", METHODS)


@st.composite
def cases(draw, name):
    """The arrays and camera, and the options of `segment`."""
    color, depth, camera = draw(awkward.inputs())
    # A method with no extremes listed above is tried at the ends of its tunable ranges.
    extremes = SETTINGS.get(name) or {key: span[:2] for key, span in build_method(name, {}).tunable.items()}
    choices = {setting: st.sampled_from(values) for setting, values in extremes.items()}
    settings = draw(st.just({}) | st.fixed_dictionaries({}, optional=choices))
    mask = draw(awkward.masks(color.shape[:2]))
    if settings.get("features") in ("depth", "gradient"):
        assume(depth is not None and np.isfinite(Frame(color, depth, depth_scale=1).depth[mask]).any())
        assume(camera is None or not camera.distorts)  # an absurd lens may show none of that depth
    seed = draw(st.sampled_from([0, 2**63 + 1]))
    options = {"method": build_method(name, settings), "mask": mask, "seed": seed, "depth_scale": 1}
    return (color, depth, camera), options


def assert_same(first, second):
    for field in ("labels", "is_object", "confidence", "support"):
        np.testing.assert_array_equal(getattr(first, field), getattr(second, field), field)


@every_method
@given(data=st.data())
def test_results_are_well_formed_and_inputs_unchanged(name, data):
    arguments, options = data.draw(cases(name))
    arrays = [array for array in (*arguments[:2], options["mask"]) if array is not None]
    before = [array.tobytes() for array in arrays]
    result = segment(*arguments, **options)
    assert [array.tobytes() for array in arrays] == before
    np.testing.assert_array_equal(result.frame.color, arguments[0])

    labels, count = result.labels, result.labels.max()
    assert labels.dtype == result.objects.dtype == np.int32
    np.testing.assert_array_equal(labels != 0, options["mask"])
    np.testing.assert_array_equal(np.unique(labels[labels != 0]), np.arange(1, count + 1))
    assert result.is_object.shape == result.confidence.shape == (count + 1,)
    assert not result.is_object[0]
    np.testing.assert_array_equal(result.objects, labels * result.is_object[labels])
    assert ((result.confidence >= 0) & (result.confidence <= 1)).all()
    assert result.support is None or np.isfinite(result.support).all()


@every_method
@given(data=st.data(), threads=st.integers(2, 5))
def test_the_thread_count_affects_nothing(name, data, threads):
    arguments, options = data.draw(cases(name))
    assert_same(segment(*arguments, **options, threads=1), segment(*arguments, **options, threads=threads))


@every_method
@given(data=st.data())
def test_masked_pixels_affect_nothing(name, data):
    (color, depth, camera), options = data.draw(cases(name))
    mask = options["mask"]
    other_color = np.where(mask[..., None], color, ~color)
    other_depth = None if depth is None else np.where(mask, depth, 7)
    assert_same(
        segment(color, depth, camera, **options), segment(other_color, other_depth, camera, **options)
    )
