import numpy as np
import pytest

from rgbdseg import synthetic
from rgbdseg.synthetic import gadgets, materials, packaging, solids, staging

SMALL = {"size": (320, 240)}


def heights(scene):
    rows, columns = np.indices(scene.truth.shape)
    points = scene.frame.camera.unproject(columns, rows, scene.clean_depth)
    return points @ scene.support[:3] + scene.support[3]


@pytest.mark.parametrize("seed", range(3))
def test_all_packed_cartons_are_in_view_and_equally_high(seed):
    scene = synthetic.packed_cartons(seed, **SMALL)
    assert len(scene.objects) == 24
    assert not scene.truth[[0, -1]].any()
    assert not scene.truth[:, [0, -1]].any()
    tops = [np.median(heights(scene)[scene.truth == number]) for number in scene.objects]
    assert np.ptp(tops) < 1e-4
    assert min(abs(tops[0] - side) for side in scene.objects[1].sides) < 1e-4


def test_the_support_of_a_sloping_bin_is_its_floor():
    scene = synthetic.sloping_bin(0, objects=0, slope=30, **SMALL)
    height = heights(scene)
    assert abs(height[120, 160]) < 0.003
    assert height.max() == pytest.approx(0.2, abs=1e-3)
    assert ((height > 0.02) & (height < 0.18)).mean() > 0.25


def test_bridging_hides_the_gaps_between_cartons():
    def holes(bridging):
        scene = synthetic.packed_cartons(0, sensor=synthetic.Sensor(bridging=bridging, dropout=0), **SMALL)
        return np.isnan(scene.frame.depth[80:160, 100:220]).mean()

    assert holes(8) < 0.2 * holes(0)


@pytest.mark.parametrize(
    ("make", "argument"),
    [
        (synthetic.packed_cartons, {"gap": 3}),
        (synthetic.packed_cartons, {"rows": 0}),
        (synthetic.sloping_bin, {"slope": 90}),
    ],
)
def test_bad_arguments_are_named(make, argument):
    with pytest.raises(ValueError, match=next(iter(argument))):
        make(0, **argument)


@pytest.mark.parametrize(
    "layout", [staging.bench, staging.filled_bin, staging.packed_goods, staging.close_up]
)
def test_objects_lie_between_the_support_and_the_camera(layout):
    for seed in range(4):
        things, view = layout(np.random.default_rng(seed))
        points = np.vstack([thing.mesh.vertices for thing in things if thing.facts])
        assert points[:, 2].min() > -1e-3
        assert np.linalg.norm(points - view.pose[:3, 3], axis=1).min() > 0.1


def test_a_cabinet_has_objects_on_two_levels():
    things, _ = staging.stocked_cabinet(np.random.default_rng(0))
    bases = [thing.mesh.vertices[:, 2].min() for thing in things if thing.facts]
    assert min(bases) < -0.2
    assert max(bases) > -1e-3


@pytest.mark.parametrize("kind", gadgets.GADGETS)
def test_a_gadget_is_one_object_of_a_size_to_hold(kind):
    rng = np.random.default_rng(0)
    thing = gadgets.GADGETS[kind][0](rng, packaging.palette(rng, materials.any_color(rng)))
    assert thing.facts is not None
    assert 0.03 < np.ptp(thing.mesh.vertices, axis=0).max() < 0.45


def test_a_bevelled_box_keeps_its_sides_and_loses_its_corners():
    sides = np.array([0.1, 0.2, 0.05])
    vertices = solids.bevelled_box(sides, 0.004).vertices
    np.testing.assert_allclose(np.ptp(vertices, axis=0), sides)
    corner = sides * (0.5, 0.5, 1)
    assert np.linalg.norm(vertices - corner, axis=1).min() == pytest.approx(0.004 * (3**0.5 - 1))
