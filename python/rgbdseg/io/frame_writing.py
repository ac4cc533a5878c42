"""Adding encoded frames to a folder of color/, depth/, labels/ and camera.json, without losing anything."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from rgbdseg._base.atomic import PathLike, check_place, write_files
from rgbdseg._base.overwriting import check_outputs, holds, holds_data, refusal
from rgbdseg._base.seals import is_sealed_image, read_unedited, seal_document, seal_image
from rgbdseg.geometry.camera import Camera
from rgbdseg.io.cameras import FORMAT_VERSION, encode_camera, read_camera_file

CAMERA_FILE = "camera.json"


def check_frame_place(
    folder: Path,
    name: str,
    camera: Camera | None,
    images: Mapping[str, bytes | None],
    *,
    inputs: Iterable[PathLike | None] = (),
    overwrite: bool,
) -> list[Path]:
    """Raise if the frame may not be added, or else give the files of its name that it makes obsolete.

    `images` are keyed by their paths in the folder, with their contents where those are known yet.
    """
    new = {folder / path: data for path, data in images.items()}
    color = folder / "color" / f"{name}.png"

    def is_same(path: Path) -> bool:
        data = new.get(path)
        return data is not None and (holds(path, data) or holds(path, seal_image(data)))

    # Labels and depth of a picture that is replaced would pass for those of the new one.
    is_replaced = color.exists() and not is_same(color)
    parts = {path.parent.name for path in new} | ({"depth", "labels"} if is_replaced else set())
    twins = [
        folder / part / f"{name}{suffix}" for part in sorted(parts) for suffix in (".png", ".tiff", ".jpg")
    ]
    obsolete = [path for path in twins if path not in new and path.is_file()]
    check_outputs(
        [*new, *obsolete],
        lambda path: is_same(path) or is_sealed_image(path),
        inputs=inputs,
        overwrite=overwrite,
    )
    camera_file = folder / CAMERA_FILE
    if camera is not None:
        check_place(camera_file)
    # In this order, since another writer may add the file, with the same camera, at any moment.
    if camera is not None and holds_data(camera_file) and not _states(camera_file, camera, name):
        check_outputs(
            [camera_file], lambda path: bool(read_unedited(path)), inputs=inputs, overwrite=overwrite
        )
        if not overwrite and set(color.parent.glob("[!.]*")) - {color}:
            raise refusal(camera_file, "holds another camera, which the folder's other frames need")
    return obsolete


def add_frame(
    folder: Path, name: str, camera: Camera | None, images: Mapping[str, bytes], *, overwrite: bool
) -> None:
    """The colour image goes last in `images`, since it is what makes a frame count as present."""
    obsolete = check_frame_place(folder, name, camera, images, overwrite=overwrite)
    files = {path: seal_image(data) for path, data in images.items()}
    if camera is not None and not _states(folder / CAMERA_FILE, camera, name):
        fields = json.loads(encode_camera(camera))
        files = {CAMERA_FILE: seal_document(FORMAT_VERSION, fields), **files}
    write_files(folder, files)
    for path in obsolete:
        path.unlink(missing_ok=True)


def _states(path: Path, camera: Camera, name: str) -> bool:
    """Whether the file is right for the frame as it is, whoever wrote it."""
    try:
        stated = read_camera_file(path).view(name)
    except (OSError, ValueError):
        return False
    return stated.camera == camera and stated.depth_scale in (None, 0.001)
