"""One rendered frame, saved as other tools save it. Every form must give the same frame."""

import json
import pickle

import cv2
import numpy as np
import OpenEXR
import pytest
import scipy.io
from PIL import Image

from rgbdseg import Camera, Frame, read_frame, segment, synthetic
from rgbdseg.io.images import read_image, read_mask

SCENE = synthetic.table(3, size=(160, 120))
COLOR, CAMERA = SCENE.frame.color, SCENE.frame.camera
MILLIMETRES = np.rint(np.nan_to_num(SCENE.frame.depth) * 1000).astype(np.uint16)
MILLIMETRES[:10, :30] = 0
METRES = Frame(COLOR, MILLIMETRES).depth
K = np.array([[CAMERA.fx, 0, CAMERA.cx], [0, CAMERA.fy, CAMERA.cy], [0, 0, 1]])
POINTS = CAMERA.unproject(np.arange(160), np.arange(120)[:, None], METRES)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(COLOR).save("color.png")
    cv2.imwrite("depth.png", MILLIMETRES)
    return tmp_path


def assert_is_the_frame(frame, *, color=True, camera=True):
    np.testing.assert_allclose(frame.depth, METRES, rtol=1e-4)
    if color:
        np.testing.assert_array_equal(frame.color, COLOR)
    if camera:
        assert frame.camera.intrinsics == pytest.approx(CAMERA.intrinsics, abs=0.1)
        assert not frame.camera.distorts


def write_exr(name, channels, **header):
    OpenEXR.File(header, {key: np.ascontiguousarray(value) for key, value in channels.items()}).write(name)


def test_a_matrix_serves_as_the_camera():
    assert_is_the_frame(read_frame("color.png", "depth.png", K))


@pytest.mark.parametrize(
    "arrays",
    [
        {"rgb": COLOR, "depth": METRES, "K": K},
        {"image": COLOR, "depth_image": MILLIMETRES * 4, "intrinsics": K, "depth_scale": 0.00025},
        {"bgr": COLOR[..., ::-1], "xyz": POINTS, "depth_mask": METRES > 0},
    ],
)
def test_archives(arrays):
    np.savez_compressed("scene.npz", **arrays)
    scipy.io.savemat("scene.mat", arrays)
    assert_is_the_frame(read_frame("scene.npz"))
    assert_is_the_frame(read_frame("scene.mat"))
    assert_is_the_frame(read_frame("color.png", "scene.npz"))


def test_an_archive_with_two_readings_names_both():
    np.savez("scene.npz", rgb=COLOR, raw_depth=METRES, filled_depth=METRES)
    with pytest.raises(ValueError, match="raw_depth and filled_depth"):
        read_frame("scene.npz")


def test_depth_of_a_wrong_shape_is_not_passed_over():
    np.savez("scene.npz", rgb=COLOR, depth=METRES[None])
    with pytest.raises(ValueError, match=r"depth in scene\.npz has the shape"):
        read_frame("scene.npz")


def test_a_table_as_pandas_writes_it(folder):
    rows = [["", *range(160)], *([index, *row] for index, row in enumerate(METRES))]
    text = "\n".join(",".join(map(str, row)) for row in rows).replace("nan", "")
    (folder / "grid.csv").write_text(text)
    assert_is_the_frame(read_frame("color.png", "grid.csv"), camera=False)
    (folder / "grid.csv").write_text(text.replace("\n0,", "\n#REF!,"))
    with pytest.raises(ValueError, match="#REF!"):
        read_frame("color.png", "grid.csv")


def test_maps_of_points():
    np.save("map.npy", POINTS)
    assert_is_the_frame(read_frame("color.png", "map.npy"))
    assert_is_the_frame(read_frame("map.npy"), color=False)
    np.save("azure.npy", np.rint(np.nan_to_num(POINTS) * 1000).astype(np.int16))
    assert_is_the_frame(read_frame("color.png", "azure.npy"))


def test_points_seen_through_a_distorting_lens_keep_their_places():
    lens = Camera(*CAMERA.intrinsics, distortion=(-0.1, 0.03, 0.001))
    grid = np.arange(160), np.arange(120)[:, None], METRES
    np.save("map.npy", lens.unproject(*grid))
    fitted = read_frame("color.png", "map.npy").camera
    np.testing.assert_allclose(fitted.unproject(*grid), lens.unproject(*grid), atol=1e-4)


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian", "binary_big_endian"])
def test_organised_ply(folder, encoding):
    header = (
        f"ply\nformat {encoding} 1.0\nobj_info num_cols 160\nobj_info num_rows 120\nelement vertex 19200\n"
    )
    header += "".join(f"property float {axis}\n" for axis in "xyz")
    header += "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
    header += "element camera 1\nproperty float focal\nend_header\n"
    vertices = np.empty(19200, [("at", ">f4" if "big" in encoding else "<f4", 3), ("rgb", "u1", 3)])
    vertices["at"], vertices["rgb"] = POINTS.reshape(-1, 3), COLOR.reshape(-1, 3)
    body = vertices.tobytes()
    if encoding == "ascii":
        body = "".join(" ".join(map(str, [*at, *rgb])) + "\n" for at, rgb in vertices).encode()
    (folder / "cloud.ply").write_bytes(header.encode() + body + b"0.0\n")
    assert_is_the_frame(read_frame("cloud.ply"))
    (folder / "cloud.ply").write_bytes(header.replace("obj_info", "comment no").encode() + body)
    with pytest.raises(ValueError, match="unorganised"):
        read_frame("cloud.ply")


@pytest.mark.parametrize("moved", [False, True])
def test_a_viewpoint_whether_or_not_the_points_were_moved_by_it(folder, moved):
    turn, shift = cv2.Rodrigues(np.array([0.1, 0, 0]))[0], (0.02, 0.01, 0.1)
    points = POINTS @ turn.T + shift if moved else POINTS
    header = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH 160\nHEIGHT 120\n"
    header += f"VIEWPOINT 0.02 0.01 0.1 {np.cos(0.05)} {np.sin(0.05)} 0 0\nDATA binary\n"
    (folder / "cloud.pcd").write_bytes(header.encode() + points.astype("<f4").tobytes())
    assert_is_the_frame(read_frame("color.png", "cloud.pcd"))


def test_a_render_with_many_layers():
    linear = np.float32(np.where(COLOR < 11, COLOR / 255 / 12.92, ((COLOR / 255 + 0.055) / 1.055) ** 2.4))
    channels = {f"ViewLayer.Combined.{name}": linear[..., index] for index, name in enumerate("RGB")}
    channels |= {f"ViewLayer.{name}": METRES * 2 for name in ("Normal.X", "Normal.Y", "Normal.Z", "Mist.Z")}
    channels |= {
        "ViewLayer.Depth.Z": np.nan_to_num(METRES, nan=1e10),
        "ViewLayer.Denoising Depth.Z": METRES * 3,
    }
    write_exr("render.exr", channels)
    assert_is_the_frame(read_frame("color.png", "render.exr", K))
    assert_is_the_frame(read_frame("render.exr", camera=K))


@pytest.mark.parametrize(("left", "top"), [(40, 30), (-8, -6)])
def test_a_data_window_is_placed_in_the_display_window(left, top):
    stored = np.pad(METRES, 10)[top + 10 :, left + 10 :][:60, :80]
    windows = {"dataWindow": ((left, top), (left + 79, top + 59)), "displayWindow": ((0, 0), (159, 119))}
    write_exr("part.exr", {"Z": stored}, **{key: tuple(np.int32(box)) for key, box in windows.items()})
    expected = np.full_like(METRES, np.nan)
    window = np.s_[max(top, 0) : top + 60, max(left, 0) : left + 80]
    expected[window] = METRES[window]
    np.testing.assert_array_equal(read_frame("color.png", "part.exr").depth, expected)


@pytest.mark.parametrize(("between", "mark"), [(",", "."), (";", ","), ("\t", ".")])
@pytest.mark.parametrize("values", [MILLIMETRES, np.nan_to_num(METRES)])
def test_depth_as_a_table(folder, between, mark, values):
    text = "\r\n".join(between.join(map(str, row)) for row in values)
    (folder / "grid.csv").write_text(text.replace(".", mark), "utf-8-sig")
    assert_is_the_frame(read_frame("color.png", "grid.csv"), camera=False)


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (2, 1, 0)])
def test_depth_in_two_bytes(order):
    cv2.imwrite(
        "packed.png", np.uint8(np.dstack([MILLIMETRES & 255, MILLIMETRES >> 8, MILLIMETRES * 0]))[..., order]
    )
    assert_is_the_frame(read_frame("color.png", "packed.png"), camera=False)


def test_a_snapshot_from_the_realsense_viewer(folder):
    def describe(stream, form, fx):
        (folder / f"shot_{stream}_metadata.csv").write_text(
            f"Frame Info: \nType,{stream}\nFormat,{form}\nResolution x,160\nResolution y,120\n\nIntrinsic:,\n"
            f"Fx,{fx}\nFy,{fx}\nPPx,{CAMERA.cx}\nPPy,{CAMERA.cy}\nDistorsion,Brown Conrady\n"
        )

    COLOR.tofile("shot_Color.raw")
    MILLIMETRES.tofile("shot_Depth.raw")
    describe("Color", "RGB8", CAMERA.fx)
    with pytest.raises(ValueError, match=r"put the Viewer's shot_Depth_metadata\.csv"):
        read_frame("shot_Color.raw", "shot_Depth.raw")
    describe("Depth", "Z16", CAMERA.fx)
    assert_is_the_frame(read_frame("shot_Color.raw", "shot_Depth.raw"))
    describe("Depth", "Z16", 82)
    with pytest.raises(ValueError, match="not aligned"):
        read_frame("shot_Color.raw", "shot_Depth.raw")
    assert read_frame("shot_Depth.raw").camera.fx == 82


def test_middlebury_disparity(folder):
    disparity = np.nan_to_num(CAMERA.fx * 0.2 / METRES - 3, nan=np.inf)
    (folder / "disp0.pfm").write_bytes(b"Pf\n160 120\n-0.003922\n" + disparity[::-1].astype("<f4").tobytes())
    with pytest.raises(ValueError, match="is disparity"):
        read_frame("color.png", "disp0.pfm")
    rows = "; ".join(" ".join(map(str, row)) for row in K)
    (folder / "calib.txt").write_text(f"cam0=[{rows}]\ndoffs=3\nbaseline=200\n")
    assert_is_the_frame(read_frame("color.png", "disp0.pfm", "calib.txt"))
    assert_is_the_frame(read_frame("color.png", "disp0.pfm"))


@pytest.mark.parametrize(("values", "stated"), [(METRES * 1000, 1), (METRES * 1e5, 0.01), (METRES, 1)])
def test_a_stated_unit_applies_to_floats_that_cannot_be_metres(folder, values, stated):
    cv2.imwrite("depth.tif", values)
    (folder / "scene_camera.json").write_text(
        json.dumps({"0": {"cam_K": K.ravel().tolist(), "depth_scale": stated}})
    )
    assert_is_the_frame(read_frame("color.png", "depth.tif", "scene_camera.json"))


@pytest.mark.parametrize("name", ["depth.png", "0001.png", "0001.npy"])
def test_depth_alone_is_segmented(name):
    cv2.imwrite("0001.png", MILLIMETRES)
    np.save("0001.npy", METRES)
    frame = read_frame(name, camera=K)
    assert_is_the_frame(frame, color=False)
    found = segment(frame).objects > 0
    assert found[SCENE.truth > 0].mean() > 0.7
    assert found[SCENE.truth == 0].mean() < 0.1


@pytest.mark.parametrize(("name", "gain"), [("0001.png", 257), ("0001.png", 16), ("gray.png", 16)])
def test_a_grey_photograph_of_16_bits_is_no_depth_map(name, gain):
    cv2.imwrite(name, COLOR[..., 1] * np.uint16(gain))
    assert read_frame(name).depth is None


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((255, 255, 255, 0), (255, 255, 255, 255)),
        ((0, 0, 0, 0), (0, 0, 0, 255)),
        ((0, 0, 0, 255), (255, 255, 255, 255)),
        ((255, 0), (255, 255)),
    ],
)
def test_masks_with_alpha(left, right):
    Image.fromarray(np.uint8([[left, right]])).save("mask.png")
    assert read_mask("mask.png").tolist() == [[False, True]]


def test_a_mask_that_leaves_nothing_is_refused():
    cv2.imwrite("mask.png", MILLIMETRES * 0)
    with pytest.raises(ValueError, match="leaves out every pixel"):
        read_mask("mask.png")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0", "Git LFS pointer"),
        (b"\x89HDF\r\n\x1a\n" + bytes(99), "HDF5"),
        (pickle.dumps({"depth": [1] * 99}), "pickle"),
        (b"\0\0\0\x18ftypheic" + bytes(99), "HEIC"),
        (b"\0\0\0\x18ftypisom" + bytes(99), "video"),
        (bytes(range(3, 99)), "not an image in any format"),
    ],
)
def test_what_is_not_read_is_named_and_not_called_truncated(folder, data, cause):
    (folder / "file.png").write_bytes(data)
    with pytest.raises(ValueError, match=cause) as error:
        read_image("file.png")
    assert "truncated" not in str(error.value)


def test_a_pickled_dict_is_explained():
    np.save("scene.npy", {"rgb": COLOR})
    with pytest.raises(ValueError, match=r"dict.*np\.savez"):
        read_frame("scene.npy")


def test_the_command_can_be_told_that_images_are_rectified(command, folder):
    fields = {"K": K.tolist(), "D": [-0.3, 0.1, 0, 0], "P": [120, 0, 80, 0, 0, 120, 60, 0, 0, 0, 1, 0]}
    (folder / "info.json").write_text(json.dumps(fields))
    (folder / "frames").mkdir()
    for name in ("color.png", "depth.png"):
        (folder / "frames" / f"0_{name}").write_bytes((folder / name).read_bytes())
    for index, inputs in enumerate((["color.png", "depth.png"], ["frames"])):
        assert command("segment", *inputs, "--camera", "info.json", "--rectified", "-o", index)[0] == 0
        (result,) = (folder / str(index)).rglob("result.json")
        assert Camera(**json.loads(result.read_text())["camera"]) == Camera(120, 120, 80, 60)
