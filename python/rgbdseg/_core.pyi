from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.arrays import Bytes, Doubles, Floats, Indices, Labels, Mask

_Result = TypeVar("_Result")
_Intrinsics = tuple[float, float, float, float]
_Block = tuple[int, float, Floats | None, float, float]

def instruction_set() -> str: ...
def to_metres(raw: Floats | NDArray[np.uint16], metres_per_unit: float, /) -> tuple[Floats, float]: ...
def median_depth(depth: Floats, /) -> float: ...
def register_depth(
    depth: Floats,
    rays: Floats,
    shift: Sequence[float],
    camera: _Intrinsics,
    distortion: Sequence[float],
    widest: float,
    magnification: float,
    width: int,
    height: int,
    threads: int,
    /,
) -> Floats: ...
def unfilter_png(rows: Bytes, pixel_bytes: int, /) -> Bytes: ...
def draw_overlay(color: Bytes, labels: Labels, objects: Labels, tints: Bytes, /) -> Bytes: ...
def relabel(labels: Labels, table: Labels, /) -> Labels: ...
def assign_columns(row: Indices, column: Indices, gain: Doubles, rows: int, columns: int, /) -> Labels: ...
def mark_outlines(labels: NDArray[np.integer], /) -> Bytes: ...

class Survey:
    pixels: int
    with_depth: int
    area: float
    footprint: float
    volume: float
    length: float
    width: float
    top: float
    occluded: float
    bounds: list[int]
    color: list[float]
    centroid: list[float]
    normal: list[float]
    box_axes: list[list[float]]
    box_ends: list[list[float]]

def survey(
    color: Bytes,
    depth: Floats,
    camera: _Intrinsics,
    labels: Labels,
    is_object: Mask,
    support: Sequence[float] | None,
    solid: bool,
    threads: int,
    /,
) -> list[Survey]: ...
def leaf_ellipses(labels: Labels, is_leaf: Mask, /) -> Floats: ...
def group_rosettes(labels: Labels, is_leaf: Mask, /) -> Labels: ...
def find_picks(
    color: Bytes,
    depth: Floats,
    labels: Labels,
    is_object: Mask,
    rays: Floats,
    spacing: int,
    up: Sequence[float],
    radius: float,
    per_object: int,
    threads: int,
    /,
) -> tuple[list[tuple[list[int], list[float]]], list[tuple[list[int], float, float, bool]]]: ...

class Sampling:
    def __init__(
        self, states: int, temperature: float, sweeps: int, aligned_start: bool, majority: bool, seed: int, /
    ) -> None: ...

def potts_distances(
    color: Bytes,
    depth: Floats,
    camera: _Intrinsics,
    mask: Mask,
    blocks: Sequence[_Block],
    max_slope: float,
    smoothing: float,
    /,
) -> tuple[Floats, float]: ...
def potts_sample(couplings: Floats, sampling: Sampling, threads: int, /) -> tuple[Labels, Labels]: ...
def potts_segment(
    color: Bytes,
    depth: Floats,
    camera: _Intrinsics,
    mask: Mask,
    blocks: Sequence[_Block],
    max_slope: float,
    smoothing: float,
    scale: float,
    sampling: Sampling,
    min_size: int,
    threads: int,
    errand: Callable[[], _Result],
    /,
) -> tuple[Labels, _Result]: ...

class Dynamics:
    def __init__(self, tolerance: float, max_iterations: int, seed: int, /) -> None: ...

class GameSettings:
    def __init__(
        self,
        smoothing: float,
        k: float,
        min_size: int,
        depth_variance: float,
        max_macropixels: int,
        depth_radius: int,
        sigma_c: float,
        sigma_z: float,
        dynamics: Dynamics,
        /,
    ) -> None: ...

def game_macropixels(
    color: Bytes, depth: Floats, camera: _Intrinsics, mask: Mask, settings: GameSettings, threads: int, /
) -> Labels: ...
def game_segment(
    color: Bytes,
    depth: Floats,
    camera: _Intrinsics,
    mask: Mask,
    settings: GameSettings,
    threads: int,
    errand: Callable[[], _Result],
    /,
) -> tuple[Labels, _Result]: ...
def game_payoff(
    color: Bytes,
    depth: Floats,
    camera: _Intrinsics,
    mask: Mask,
    settings: GameSettings,
    macropixels: Labels,
    count: int,
    /,
) -> Floats: ...
def minimax_path(depth: Floats, start: int, end: int, /) -> tuple[Labels, int]: ...
def minimax_steps(depth: Floats, pixels: Sequence[int], /) -> Labels: ...
def peel_clusters(payoff: Floats, dynamics: Dynamics, /) -> tuple[Labels, Floats, Bytes]: ...

class MergeModel:
    def __init__(
        self,
        cell: int,
        schedule: Sequence[Sequence[float]],
        second_look: bool,
        guided: bool,
        networks: Sequence[tuple[Sequence[str], Sequence[tuple[Floats, Floats]]]],
        /,
    ) -> None: ...

def merge_features(stage: int, guided: bool, /) -> list[tuple[str, str, float]]: ...
def merge_segment(
    color: Bytes,
    depth: Floats,
    camera: _Intrinsics,
    mask: Bytes,
    model: MergeModel,
    granularity: float,
    working_pixels: int,
    support: Sequence[float] | None,
    up: Sequence[float] | None,
    answers: Floats | None,
    threads: int,
    /,
) -> tuple[Labels, Floats, Floats, list[float] | None]: ...
def merge_trace(
    color: Bytes,
    depth: Floats,
    camera: _Intrinsics,
    mask: Mask,
    model: MergeModel,
    working_pixels: int,
    answers: Floats | None,
    /,
) -> tuple[int, Labels, list[tuple[int, Labels, Labels, Floats, Floats]]]: ...
def rasterize(
    vertices: NDArray[np.floating[Any]],
    triangles: NDArray[np.int32],
    to_camera: NDArray[np.float64],
    intrinsics: tuple[float, float, float, float],
    width: int,
    height: int,
) -> tuple[NDArray[np.float32], NDArray[np.int32]]: ...
def sample_surface(
    vertices: NDArray[np.floating[Any]],
    triangles: NDArray[np.int32],
    uv: NDArray[np.floating[Any]],
    texture_of: NDArray[np.int32],
    textures: Sequence[NDArray[np.uint8]],
    to_camera: NDArray[np.float64],
    intrinsics: tuple[float, float, float, float],
    nearest: NDArray[np.int32],
) -> tuple[NDArray[np.float32], NDArray[np.uint8]]: ...
def lit_share(
    depth: NDArray[np.float32],
    normals: NDArray[np.float32],
    intrinsics: tuple[float, float, float, float],
    shadow_map: NDArray[np.float32],
    source_intrinsics: tuple[float, float, float, float],
    to_source: NDArray[np.float64],
    softness: float,
) -> NDArray[np.float32]: ...

class StillScene:
    def __init__(self, width: int, height: int, /) -> None: ...
    def review(
        self, color: Bytes, depth: Floats, labels: Labels, is_object: Mask, known_to_move: bool, /
    ) -> bool: ...
    def claims(self) -> tuple[Mask, Labels]: ...
    def sight(
        self, color: Bytes, depth: Floats, step: int, most: int, /
    ) -> tuple[Labels, Doubles, Doubles, Labels]: ...
    def held(self) -> tuple[Labels, Labels]: ...
    def paint(self, ids: Labels, /) -> tuple[Labels, Labels]: ...
    def forget(self, ids: Labels, /) -> None: ...

def match_tracks(
    summaries: Doubles,
    offsets: Doubles,
    unseen: Indices,
    sightings: Indices,
    placed: Mask,
    least_likeness: Doubles,
    seen: Doubles,
    rows: Labels,
    /,
) -> tuple[Labels, Doubles]: ...
def fit_box(points: Floats, up: Sequence[float], spacing: float, /) -> Floats: ...
