"""The results in an output folder, each with the frame that it was made from."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rgbdseg._base.atomic import PathLike
from rgbdseg._base.errors import one_line
from rgbdseg.batch.origins import check_origin
from rgbdseg.batch.reading import decode_reading, follow_paths
from rgbdseg.batch.store import frame_folder, results_in
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.io.cameras import StatedCamera
from rgbdseg.io.folders import FrameFiles, list_frames
from rgbdseg.io.layout.dating import in_series
from rgbdseg.io.layout.names import natural_order
from rgbdseg.results.inventory import FRAME_FILE, INDEX_FILE, Inventory, read_batch_file
from rgbdseg.results.segmentation import Segmentation

_CURE = "give the folder of frames with --frames (frames=...)"


@dataclass(frozen=True)
class StoredResult:
    """One frame's result on disk. Nothing is read until it is asked for.

    Attributes:
        name: the frame's.
        folder: where the result is.
        source: the frame's files, if they are known.
        batch: the output folder of the batch that it belongs to, if any.
    """

    name: str
    folder: Path
    source: FrameFiles | None
    batch: Path | None

    def inventory(self) -> Inventory:
        """What the folder holds now, and whether it is `checked`."""
        return Inventory.read(self.folder)

    def load(self) -> Segmentation:
        """The result. Its `frame` is read as the batch last read it, or failing that is the kept one."""
        saved = self.inventory()
        try:
            frame = self._read_frame(saved)
        except (OSError, ValueError):
            if FRAME_FILE not in saved.files:
                raise
            frame = None
        return Segmentation.load(self.folder, frame)

    def _read_frame(self, saved: Inventory) -> Frame:
        if self.source is None:
            raise ValueError(f"the frame of {self.folder} is not kept, and not among the frames: {_CURE}")
        frame = self.source.read()
        check_origin(saved, self.source, frame)
        return frame


def open_results(output: PathLike, frames: PathLike | None = None, **reading: Any) -> list[StoredResult]:
    """The results of a batch in the order of its frames, or the one result in a folder.

    Args:
        output: what `segment_folder` or `Segmentation.save` wrote, or one frame's folder in a batch.
        frames: the batch's input, if it has been moved, or if version 0.1.0 made the batch.
        reading: as for `list_frames`, in place of the options that the batch noted.
    """
    root = Path(output).absolute()
    if (root / INDEX_FILE).exists():
        found = [Inventory.find(root) or _unreadable(root)]
        root = root.resolve().parent
    else:
        found = list(results_in(root)) if read_batch_file(root) else []
    if not found:
        raise ValueError(f"{output} holds no result: give the output folder of `rgbdseg segment`")
    batch = read_batch_file(root)
    needs_frames = any(FRAME_FILE not in saved.files for saved in found)
    try:
        listed = _list_input(root, batch, frames, reading)
    except (OSError, ValueError):
        if needs_frames or frames is not None:
            raise
        listed = []
    by_folder = {saved.folder.name if batch else saved.index.get("name") or "": saved for saved in found}
    results = []
    for files in in_series(listed) if found[0].index["of_leaves"] else listed:
        if saved := by_folder.pop(frame_folder(root, files.name).name, None):
            files = files if "reading" in batch else _with_stored_camera(files, saved)
            results.append(StoredResult(files.name, saved.folder, files, root if batch else None))
    if needs_frames and not results:
        raise ValueError(f"none of the frames has the name of a result in {output}: {_CURE}")
    for name in sorted(by_folder, key=natural_order):
        saved = by_folder[name]
        if FRAME_FILE in saved.files:  # the others have left the input, and so the batch
            results.append(
                StoredResult(
                    saved.index.get("name") or saved.folder.name, saved.folder, None, root if batch else None
                )
            )
    return results


def _list_input(
    root: Path, batch: dict[str, Any], frames: PathLike | None, reading: dict[str, Any]
) -> list[FrameFiles]:
    if frames is None and "folder" not in batch:
        raise ValueError(f"the results do not say where their frames are: {_CURE}")
    try:
        folder = follow_paths(batch["folder"], root) if frames is None else Path(frames).absolute()
        noted = decode_reading(batch.get("reading", {}), root)
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"the batch in {root} is damaged: {error!r}") from None
    if frames is None and not folder.exists():
        raise FileNotFoundError(f"the batch's frames are no longer in {folder}: {_CURE}")
    return list_frames(folder, **noted | {name: value for name, value in reading.items() if _is_set(value)})


def _is_set(option: object) -> bool:
    return (
        option is not None and option is not False and not (isinstance(option, list | tuple) and not option)
    )


def _with_stored_camera(files: FrameFiles, saved: Inventory) -> FrameFiles:
    """0.1.0 noted no options, but a result has the camera that it was made with."""
    if files.calibration is not None or not saved.index.get("camera"):
        return files
    return replace(files, stated=StatedCamera(Camera(**saved.index["camera"]), files.stated.depth_scale))


def _unreadable(folder: Path) -> Inventory:
    try:
        return Inventory.read(folder)
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"the result in {folder} cannot be loaded: {one_line(error)}") from None
