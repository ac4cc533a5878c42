"""Depth in OpenEXR files, and the colour of a render."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.atomic import PathLike
from rgbdseg.geometry.colors import is_grey
from rgbdseg.geometry.frame import MAX_PIXELS, check_size
from rgbdseg.io.clouds import Parts
from rgbdseg.io.words import COLOR_WORDS, DEPTH_WORDS, words_of

_MOST_VALUES = 8 * MAX_PIXELS
_PICTURE_WORDS = COLOR_WORDS | {"combined", "image", "composite", "beauty"}

Layers = dict[str, dict[str, NDArray[Any]]]


def read_exr(path: PathLike) -> NDArray[Any]:
    """The channel or layer that is named as depth, or else the file's only layer."""
    layers = _read_layers(path)
    depth = _named_depth(layers, path)
    if depth is None:
        (channels, *others) = layers.values()
        names = next((names for names in ("RGB", "XYZ") if set(channels) == set(names)), list(channels))
        if others or (len(names) > 1 and not isinstance(names, str)):
            raise _no_depth(layers, path)
        depth = np.dstack([channels[name] for name in names])
    return depth


def read_render(path: PathLike) -> Parts:
    """The picture, in sRGB, and the depth, as far as the file has them."""
    layers = _read_layers(path)
    for name, channels in layers.items():
        if channels.keys() >= set("RGB") and (not name or _PICTURE_WORDS.intersection(words_of(name))):
            linear = np.dstack([channels[letter] for letter in "RGB"]).astype(np.float32)
            depth = _named_depth(layers, path)
            if depth is not None or not is_grey(linear):
                linear = np.nan_to_num(linear).clip(0, 1)
                return Parts(
                    np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055), depth
                )
    return Parts(depth=read_exr(path))


def _named_depth(layers: Layers, path: PathLike) -> NDArray[Any] | None:
    """A Z beside an X and a Y belongs to a normal or a position."""
    ranked: dict[int, list[NDArray[Any]]] = {}
    for layer, channels in layers.items():
        last = words_of(layer.rpartition(".")[2])
        for name, pixels in channels.items():
            if name == "DEPTH" or (name == "Z" and not channels.keys() >= {"X", "Y"}):
                ranked.setdefault(0 if last in ([], ["depth"]) else 2, []).append(pixels)
        if DEPTH_WORDS.intersection(last) and "Z" not in channels:
            ranked.setdefault(1 if len(last) == 1 else 3, []).append(next(iter(channels.values())))
    if ranked and len(ranked[min(ranked)]) > 1:
        raise _no_depth(layers, path)
    return ranked[min(ranked)][0][..., None] if ranked else None


def _no_depth(layers: Layers, path: PathLike) -> ValueError:
    names = [f"{layer}.{name}".lstrip(".") for layer, channels in layers.items() for name in channels]
    return ValueError(f"{path} has the channels {', '.join(names)}: name one, the depth, Z")


def _read_layers(path: PathLike) -> Layers:
    """Without alpha, and as large as the display window."""
    import OpenEXR

    Path(path).stat()  # the library has one error for absent and damaged files
    try:
        _check_headers([part.header for part in OpenEXR.File(str(path), header_only=True).parts], path)
        parts = OpenEXR.File(str(path), separate_channels=True).parts
    except RuntimeError:
        parts = []
    layers: Layers = {}
    for part in parts:
        for full_name, channel in part.channels.items():
            layer, _, name = full_name.rpartition(".")
            if name != "A":
                layer = layer or (part.name() if len(parts) > 1 else "")
                layers.setdefault(layer, {})[name.upper()] = _displayed(channel.pixels, part.header)
    if not layers:
        raise ValueError(f"{path} is not an EXR image, or is truncated: copy or export it again")
    return layers


def _check_headers(headers: list[dict[str, Any]], path: PathLike) -> None:
    values = 0
    for header in headers:
        for window in ("dataWindow", "displayWindow"):
            _, _, width, height = _box(header[window])
            check_size(width, height, str(path))
            values += width * height * len(header["channels"]) // 2
    if values > _MOST_VALUES:
        raise ValueError(
            f"{path} is over the limit of {_MOST_VALUES // 10**6} million values: save fewer passes"
        )


def _box(window: Any) -> tuple[int, int, int, int]:
    (left, top), (right, bottom) = (map(int, corner) for corner in window)
    return left, top, right - left + 1, bottom - top + 1


def _displayed(pixels: NDArray[Any], header: dict[str, Any]) -> NDArray[Any]:
    """A render may store only a region of the picture, or a margin around it. The rest is 0."""
    (x, y, *stored), (left, top, width, height) = _box(header["dataWindow"]), _box(header["displayWindow"])
    x, y = x - left, y - top
    if (x, y, *stored) == (0, 0, width, height):
        return pixels
    whole = np.zeros((height, width), pixels.dtype)
    shown = pixels[max(-y, 0) : max(height - y, 0), max(-x, 0) : max(width - x, 0)]
    whole[max(y, 0) :, max(x, 0) :][: shown.shape[0], : shown.shape[1]] = shown
    return whole
