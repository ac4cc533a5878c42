"""Files that hold several parts of a frame: clouds, renders, and archives of arrays."""

from collections.abc import Callable, Collection
from pathlib import Path

from rgbdseg._base.atomic import PathLike
from rgbdseg.io.array_files import Archive
from rgbdseg.io.camera_fields import find_unit, holds_camera
from rgbdseg.io.camera_keys import Keys
from rgbdseg.io.cameras import stated_camera
from rgbdseg.io.clouds import Parts
from rgbdseg.io.pcd import read_pcd
from rgbdseg.io.ply import read_ply
from rgbdseg.io.words import COLOR_WORDS, DEPTH_WORDS, words_of

_PICTURE_WORDS = {"image", "img", "im"}
_POINT_WORDS = {"xyz", "points", "cloud", "pc", "pointcloud"}
_OTHER_WORDS = {"mask", "label", "labels", "seg", "normal", "normals", "confidence"}
_LEAST_SIDE = 5  # more than any matrix has


def read_archive(path: PathLike) -> Parts:
    """Arrays are known by their names. One that is alone in the file needs none."""
    archive = Archive(path)
    # One of a wrong shape stays in, to be refused and not passed over.
    shapes = [
        name for name, shape in archive.shapes.items() if sum(side >= _LEAST_SIDE for side in shape) > 1
    ]

    def named(words: Collection[str], but: Collection[str] = ()) -> str | None:
        names = [
            name
            for name in shapes
            if set(words_of(name)).intersection(words)
            and set(words_of(name)).isdisjoint([*but, *_OTHER_WORDS])
        ]
        names = [name for name in names if len(words_of(name)) == 1] or names
        if len(names) > 1:
            raise ValueError(f"{path} holds both {names[0]} and {names[1]}: keep only one of them")
        return names[0] if names else None

    depth = named(DEPTH_WORDS) or named(_POINT_WORDS, COLOR_WORDS)
    color = named(COLOR_WORDS, DEPTH_WORDS) or named(_PICTURE_WORDS, DEPTH_WORDS | _POINT_WORDS)
    if depth is None and color is None and len(shapes) == 1:
        (depth,) = shapes
    if depth is None and color is None:
        held = ", ".join(archive.shapes) or "no plain arrays"
        raise ValueError(f"{path} holds {held}: it needs one image each, named color and depth, and K")
    image = None if color is None else archive[color]
    if image is not None and image.ndim == 3 and "bgr" in words_of(color or ""):
        image = image[..., 2::-1]
    fields = archive.small_values()
    try:
        keys = Keys(fields)
        stated = stated_camera(fields) if holds_camera(keys) else (None, find_unit(keys, is_bop=False))
    except (TypeError, ValueError) as error:
        raise ValueError(f"the camera in {path} is not usable: {error}") from None
    return Parts(image, None if depth is None else archive[depth], *stated)


_READERS: dict[str, Callable[[PathLike], Parts]] = {
    ".pcd": read_pcd, ".ply": read_ply, ".npz": read_archive, ".mat": read_archive,
}  # fmt: skip


def read_bundle(path: PathLike) -> Parts | None:
    """None for a file of any other kind."""
    reader = _READERS.get(Path(path).suffix.lower())
    return reader(path) if reader else None
