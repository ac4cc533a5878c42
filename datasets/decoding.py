"""From the sources' files to RGB, depth in whole millimetres, labels and poses."""

import io
import json
import pickle
import struct
from typing import Any

import cv2
import lzf
import numpy as np
import OpenEXR
from numpy.typing import NDArray
from PIL import Image

from rgbdseg.geometry.depth_encodings import sunrgbd_millimetres

UNSCORED = 255
_UNITS_PER_MILLIMETRE = (1, 8, 10)
_MOSD_HEADER = b"FIELDS label x y z rgba\nSIZE 4 4 4 4 4\n"


def color(data: bytes, suffix: str) -> NDArray[np.uint8]:
    if suffix == ".pcd":
        return _mosd_fields(data)[4, ..., None].view(np.uint8)[..., 2::-1]
    if suffix == ".npy":
        return np.asarray(_pickled_arrays(data)["image"], np.uint8)
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))


def depth(data: bytes, suffix: str, median: float) -> NDArray[np.uint16]:
    """A PNG does not state its unit, so it is read in the way that comes nearest to the known `median`."""
    if suffix == ".pcd":
        return _whole(_mosd_fields(data)[3].view(np.float32) * 1000)
    if suffix == ".npy":
        return _whole(_pickled_arrays(data)["depth"] * 1000)
    if suffix == ".npz":
        return _whole(np.load(io.BytesIO(data))["arr_0"] * 1000)
    if suffix == ".exr":
        metres = next(iter(OpenEXR.File(io.BytesIO(data), separate_channels=True).channels().values())).pixels
        return _whole(metres.astype(np.float32) * 1000)
    values = np.asarray(Image.open(io.BytesIO(data)), np.uint16)
    readings = [
        _whole(stored / units)
        for stored in (values, sunrgbd_millimetres(values))
        for units in _UNITS_PER_MILLIMETRE
    ]
    return min(readings, key=lambda reading: abs(median_depth(reading) - median))


def median_depth(millimetres: NDArray[np.uint16]) -> int:
    return int(np.median(millimetres[millimetres > 0])) if millimetres.any() else 0


def labels(data: bytes, suffix: str, shape: tuple[int, int], palette: dict[int, int]) -> NDArray[np.uint8]:
    """`palette` gathers the id of each colour over a set, so that a leaf keeps its id from day to day."""
    if suffix == ".pcd":
        fields = _mosd_fields(data)
        ids = np.where(fields[0] >= 20, fields[0] // 10 - 1, 0)
        return np.where(fields[3].view(np.float32) > 0, ids, UNSCORED).astype(np.uint8)
    if suffix == ".json":
        return _darwin_polygons(json.loads(data), shape)
    packed = color(data, suffix).astype(np.int32) @ (1 << 16, 1 << 8, 1)
    colors, indices = np.unique(packed, return_inverse=True)
    palette.setdefault(0, 0)
    if len(colors) > 2:  # in a plain mask, white is the object
        palette.setdefault(0xFFFFFF, UNSCORED)
    if len(palette.keys() | set(colors.tolist())) >= UNSCORED:
        raise ValueError("it has too many colours to be labels")
    ids = [palette.setdefault(value, len(palette)) for value in colors.tolist()]
    return np.array(ids, np.uint8)[indices].reshape(packed.shape)


def pose(data: bytes, name: str) -> NDArray[np.float64]:
    """A 4×4 matrix alone, or the frame's own from the list in a `cam.info.txt`."""
    text = data.decode().rpartition(f"for frame-{name}")[2]
    return np.array(text.split()[:16], float).reshape(4, 4)


def _whole(millimetres: NDArray[Any]) -> NDArray[np.uint16]:
    return np.where((millimetres > 0) & (millimetres <= 65535), np.rint(millimetres), 0).astype(np.uint16)


def _mosd_fields(data: bytes) -> NDArray[np.uint32]:
    """(5, 480, 640): the bits of label, x, y, z and rgba."""
    header, _, body = data.partition(b"DATA binary_compressed\n")
    if _MOSD_HEADER not in header or not body:
        raise ValueError("it is not a compressed cloud of label, x, y, z and rgba")
    packed_size, size = struct.unpack_from("<II", body)
    return np.frombuffer(lzf.decompress(body[8 : 8 + packed_size], size), "<u4").reshape(5, 480, 640)


def _darwin_polygons(document: dict[str, Any], shape: tuple[int, int]) -> NDArray[np.uint8]:
    ids = np.zeros(shape, np.uint8)
    outlines = [one["polygon"]["path"] for one in document["annotations"] if "polygon" in one]
    for number, outline in enumerate(outlines, 1):
        cv2.fillPoly(ids, [np.rint([(point["x"], point["y"]) for point in outline]).astype(np.int32)], number)
    return ids


class _ArraysOnly(pickle.Unpickler):
    """A pickle can run any code. This one can only make arrays."""

    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] != "numpy" or name not in ("_reconstruct", "ndarray", "dtype", "scalar"):
            raise ValueError(f"it holds {module}.{name}, which is not an array")
        return super().find_class(module, name)


def _pickled_arrays(data: bytes) -> Any:
    file = io.BytesIO(data)
    np.lib.format.read_magic(file)
    np.lib.format.read_array_header_1_0(file)
    return _ArraysOnly(file, encoding="latin1").load().item()
