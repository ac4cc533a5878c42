"""Putting a result's files into a folder, under the rule of what may be replaced."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from rgbdseg._base.atomic import PathLike, locked, make_folder, replacing
from rgbdseg._base.overwriting import check_outputs, holds, protect_inputs, refusal
from rgbdseg.results.inventory import (
    BATCH_FILE,
    COCO_FILE,
    FRAME_FILE,
    INDEX_FILE,
    PICKS_FILE,
    PLANTS_FILE,
    PLANTS_PICTURE,
    PLY_FILE,
    RESULT_FILES,
    Inventory,
    read_batch_file,
)

_INDEX_OPENING = b'{\n  "version": 1,\n  "files": [\n    "labels.'


def result_names(*, of_leaves: bool, export: Iterable[str], keep_frame: bool) -> list[str]:
    """The files that a result will have, as far as that is known before it is made."""
    wanted = {
        PLANTS_FILE: of_leaves,
        PLANTS_PICTURE: of_leaves,
        PICKS_FILE: not of_leaves,
        COCO_FILE: "coco" in export,
        PLY_FILE: "ply" in export,
        FRAME_FILE: keep_frame,
    }
    return [name for name in (*RESULT_FILES, INDEX_FILE) if wanted.get(name, not name.endswith(".tiff"))]


def check_result_folder(
    folder: Path,
    files: Mapping[str, bytes | None],
    *,
    inputs: Iterable[PathLike | None] = (),
    overwrite: bool,
) -> tuple[str, ...]:
    """Raise if a result may not be saved here, or else give the names of the one that it will replace.

    `files` are the new result's, with their contents where those are known yet.
    """
    earlier = Inventory.find(folder)
    listed = earlier.names if earlier else ()
    batch = read_batch_file(folder)
    if not overwrite:
        protect_inputs(inputs, [folder / name for name in (*files, *listed)])
        if batch:
            raise refusal(folder, "holds the batch of a folder of frames")
        if earlier and earlier.edited_files:
            raise refusal(folder / earlier.edited_files[0], "was edited after rgbdseg wrote it")
        if earlier and earlier.checked and not _corrects_same_frame(files.get(INDEX_FILE), earlier):
            raise refusal(folder, "holds a result that is marked as checked")

    def is_ours(path: Path) -> bool:
        data = files[path.name]
        return path.name in listed or _is_cut_index(path) or (data is not None and holds(path, data))

    check_outputs([folder / name for name in files], is_ours, overwrite=overwrite)
    return (*listed, *batch["files"], BATCH_FILE) if batch else listed


def write_result(folder: PathLike, files: Mapping[str, bytes], *, overwrite: bool) -> None:
    """The earlier result stays until this one is whole, and then all of it goes."""
    root = Path(folder)
    make_folder(root)
    with locked(root, wait=True):
        earlier = check_result_folder(root, files, overwrite=overwrite)
        with replacing(root, obsolete=earlier) as draft:
            for name, data in files.items():
                (draft / name).write_bytes(data)


def _corrects_same_frame(index: bytes | None, earlier: Inventory) -> bool:
    """Only checked results have this checksum."""
    checksum = index and json.loads(index).get("color_crc32")
    return checksum is not None and checksum == earlier.index.get("color_crc32")


def _is_cut_index(path: Path) -> bool:
    """Whether this is the start of an index of ours, as an unfinished copy or a power cut leaves."""
    if path.name != INDEX_FILE or not path.is_file():
        return False
    with path.open("rb") as file:
        opening = file.read(len(_INDEX_OPENING))
        file.seek(max(path.stat().st_size - 3, 0))
        return _INDEX_OPENING.startswith(opening) and file.read() != b"\n}\n"
