import numpy as np
import pytest

from rgbdseg import synthetic

SMALL = {"size": (320, 240)}


@pytest.mark.parametrize("make", [synthetic.table, synthetic.plant])
def test_a_seed_fixes_the_scene(make):
    first, again, other = (make(seed, **SMALL) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first.frame.depth, again.frame.depth)
    np.testing.assert_array_equal(first.frame.color, again.frame.color)
    assert (first.truth != other.truth).any()


@pytest.mark.parametrize("make", [synthetic.varied_table, synthetic.varied_plant])
def test_every_id_is_visible_and_has_facts(make):
    for scene in map(make, range(8)):
        assert set(np.unique(scene.truth)) - {0} == set(scene.objects)
        assert (scene.surfaces > 0).all()
        np.testing.assert_array_equal(scene.surfaces[scene.truth > 0], scene.truth[scene.truth > 0])


def test_objects_stand_on_the_support():
    scene = synthetic.table(3, sensor="perfect", **SMALL)
    rows, columns = np.indices(scene.truth.shape)
    height = scene.frame.camera.unproject(columns, rows, scene.frame.depth) @ scene.support[:3]
    height += scene.support[3]
    assert height[scene.truth > 0].min() > -1e-3
    assert np.median(np.abs(height[scene.truth == 0])) < 1e-3


def test_a_kinect_quantises_disparity_and_casts_shadows():
    scene = synthetic.plant(0)
    depth = scene.frame.depth[40:-40, 40:-40]
    assert 0.02 < np.isnan(depth).mean() < 0.3
    assert np.nanmedian(np.abs(scene.frame.depth - scene.clean_depth)) < 0.005
    levels = np.unique(depth[(depth > 1) & (depth < 1.1)])
    assert np.median(np.diff(levels)) == pytest.approx(0.003, abs=6e-4)


def test_the_sensor_changes_depth_alone():
    scenes = [synthetic.table(5, sensor=name, **SMALL) for name in ("none", "sparse", "stereo")]
    assert scenes[0].frame.depth is None
    assert np.isfinite(scenes[1].frame.depth).mean() < 0.3 < np.isfinite(scenes[2].frame.depth).mean()
    np.testing.assert_array_equal(scenes[0].frame.color, scenes[2].frame.color)


def test_a_sequence_moves_the_camera_and_keeps_the_ids():
    first, second = synthetic.table_sequence(0, 2, **SMALL)
    assert not np.allclose(first.pose, second.pose)
    assert (first.truth == second.truth)[first.truth > 0].mean() > 0.9


@pytest.mark.parametrize("argument", [{"sensor": "lidar"}, {"support": "bed"}, {"objects": -1}])
def test_bad_arguments_are_named(argument):
    with pytest.raises(ValueError, match=next(iter(argument))):
        synthetic.table(0, **argument)
