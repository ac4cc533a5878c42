"""A look at the start of a file, for when its name does not say what it is."""

from pathlib import Path
from tokenize import TokenError

import numpy as np

_SNIFFED_BYTES = 1 << 16


def holds_distances(path: Path) -> bool:
    """Whether this could be depth: a photograph, or a picture of depth, has 8 bits or several channels."""
    from PIL import Image

    suffix = path.suffix.lower()
    if suffix == ".npy":
        array = _mapped(path)
        return array is None or (array.dtype != np.uint8 and (array.ndim == 2 or array.dtype.kind == "f"))
    if suffix in (".exr", ".pfm", ".raw", ".npz", ".pcd", ".ply") or not path.is_file():
        return path.is_file()
    try:
        with Image.open(path) as image:
            return image.mode.startswith(("I", "F"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return False


def holds_matrices(path: Path) -> bool:
    """Whether a .npy file holds intrinsics, poses or a list, and so no image."""
    array = _mapped(path)
    if array is None:
        return False
    return array.ndim < 2 or array.shape[-2:] in ((3, 3), (3, 4), (4, 4)) or array.shape[1:] in ((7,), (16,))


def mentions(path: Path, *keys: str) -> bool:
    """Whether one of these keys stands near the start of a JSON file."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(_SNIFFED_BYTES)
    return any(f'"{key}"'.encode() in start for key in keys)


def _mapped(path: Path) -> np.ndarray | None:
    try:
        return np.lib.format.open_memmap(path, "r") if path.is_file() else None
    except (OSError, ValueError, SyntaxError, TokenError):
        return None
