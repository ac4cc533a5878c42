import struct

import cv2
import lzf
import numpy as np
import pytest

from rgbdseg import Camera, read_frame
from rgbdseg.geometry import frame

CAMERA = Camera(20, 21, 7.25, 5.5)
COLOR = np.random.default_rng(0).integers(0, 256, (12, 16, 3), np.uint8)
DEPTH = np.random.default_rng(1).uniform(0.5, 2, (12, 16)).astype(np.float32)
DEPTH[3, 4] = np.nan
POINTS = CAMERA.unproject(np.arange(16), np.arange(12)[:, None], DEPTH).reshape(-1, 3)
PACKED = (COLOR.reshape(-1, 3) @ [65536, 256, 1]).astype("<u4")
ENCODINGS = ["ascii", "binary", "binary_compressed"]


def write(folder, encoding="binary", points=POINTS, size=(16, 12), field="rgb", packed=PACKED):
    columns = [*points.T.astype("<f4"), np.zeros((len(points), 2), "u1"), packed]
    rows = list(zip(*columns, strict=True))
    if encoding == "ascii":
        body = "".join(f"{x} {y} {z} 0 0 {rgb}\n" for x, y, z, _, rgb in rows).encode()
    elif encoding == "binary":
        body = b"".join(value.tobytes() for row in rows for value in row)
    else:
        plain = b"".join(column.tobytes() for column in columns)
        body = lzf.compress(plain, 2 * len(plain))
        body = struct.pack("<II", len(body), len(plain)) + body
    header = (
        f"# .PCD v0.7\nFIELDS x y z _ {field}\nSIZE 4 4 4 1 4\nTYPE F F F U F\nCOUNT 1 1 1 2 1\n"
        f"WIDTH {size[0]}\nHEIGHT {size[1]}\nPOINTS {len(points)}\nDATA {encoding}\n"
    )
    (folder / "cloud.PCD").write_bytes(header.encode() + body)
    return folder / "cloud.PCD"


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("packed", [PACKED, PACKED | 0xFF000000, PACKED.view("<f4")])
def test_a_cloud_gives_colour_depth_and_camera(tmp_path, encoding, packed):
    result = read_frame(write(tmp_path, encoding, packed=packed))
    np.testing.assert_array_equal(result.color, COLOR)
    np.testing.assert_array_equal(result.depth, DEPTH)
    assert result.camera.intrinsics == pytest.approx(CAMERA.intrinsics, abs=1e-4)


def test_a_cloud_without_colour_serves_as_depth(tmp_path):
    cloud = write(tmp_path, field="intensity")
    np.testing.assert_array_equal(read_frame(cloud).depth, DEPTH)
    cv2.imwrite(str(tmp_path / "c.png"), np.zeros((24, 32, 3), np.uint8))
    assert read_frame(tmp_path / "c.png", cloud).camera.intrinsics == pytest.approx((40, 42, 15, 11.5))
    with pytest.raises(ValueError, match="swapped"):
        read_frame(cloud, tmp_path / "c.png")


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("length", [0, 60, 140, 1500])
def test_a_truncated_cloud_is_refused(tmp_path, encoding, length):
    path = write(tmp_path, encoding)
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(ValueError, match=r"cloud\.PCD.*truncated"):
        read_frame(path)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"size": (192, 1)}, "unorganised"),
        ({"size": (frame.MAX_PIXELS, 2)}, "over the limit"),
        ({"points": POINTS[:, [2, 0, 1]]}, "camera's axes"),
        ({"points": POINTS * [1, -1, -1]}, "camera's axes"),
        ({"points": POINTS * 1000}, "depth_scale"),
    ],
)
def test_bad_clouds_are_refused(tmp_path, options, cause):
    with pytest.raises(ValueError, match=cause):
        read_frame(write(tmp_path, **options))
