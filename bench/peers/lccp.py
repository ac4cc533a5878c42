"""PCL's LCCP (Stein et al. 2014), through the library built from lccp.cpp."""

import ctypes
from dataclasses import astuple, dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np

from peers.cloud import camera_of
from rgbdseg import Frame
from rgbdseg._base.arrays import Labels

LIBRARY = Path(__file__).resolve().parents[2] / "build" / "peers" / "lccp.so"


@dataclass(frozen=True)
class Lccp:
    """Lengths are in metres and `tolerance` in degrees. The defaults are the reference for speed."""

    voxel: float = 0.0075
    seed: float = 0.03
    color_weight: float = 0.0
    space_weight: float = 1.0
    normal_weight: float = 4.0
    tolerance: float = 10.0
    sanity: bool = True
    smoothness: bool = True
    k_factor: int = 0
    min_segment: int = 3
    camera_transform: bool = False

    def __call__(self, frame: Frame) -> Labels:
        labels = np.zeros(frame.shape, np.int32)
        if frame.depth is not None:
            intrinsics = np.array(camera_of(frame).intrinsics, np.float32)
            settings = ctypes.byref(_Settings(*astuple(self)))
            _library().lccp_segment(frame.color, frame.depth, *frame.shape, intrinsics, settings, labels)
        return labels


class _Settings(ctypes.Structure):
    _fields_ = tuple((f.name, ctypes.c_float if f.type is float else ctypes.c_int32) for f in fields(Lccp))


@cache
def _library() -> ctypes.CDLL:
    if not LIBRARY.exists():
        raise SystemExit(
            "LCCP is not built: cmake -S bench/peers -B build/peers && cmake --build build/peers"
        )
    library = ctypes.CDLL(str(LIBRARY))
    uint8, float32, int32 = (np.ctypeslib.ndpointer(t, flags="C") for t in (np.uint8, np.float32, np.int32))
    size = ctypes.c_int
    library.lccp_segment.argtypes = uint8, float32, size, size, float32, ctypes.POINTER(_Settings), int32
    library.lccp_segment.restype = None
    return library
