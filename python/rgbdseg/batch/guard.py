"""Whether a batch may be written to a folder. All of it is settled before the first frame is segmented."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from rgbdseg._base.overwriting import CURE, check_outputs, identity, refusal
from rgbdseg.batch.manifest import Manifest
from rgbdseg.batch.origins import is_drawn_on
from rgbdseg.batch.stamps import images_digest
from rgbdseg.batch.store import Store, stored_results
from rgbdseg.io.folders import FrameFiles
from rgbdseg.results.inventory import BATCH_FILE, PLANTS_FILE, RUN_PICTURES, TABLES, Inventory


def check_output(
    store: Store,
    manifest: Manifest,
    folder: Path,
    frames: Sequence[FrameFiles],
    result_names: Sequence[str],
    inputs: set[Path],
) -> bool:
    """Raise if the run would lose something. Otherwise, say whether it replaces another folder's batch."""
    is_other_batch = not (manifest.names_folder(folder) or _holds_only_these(store, frames))
    if not store.overwrite:
        _protect_folders_of_inputs(store, frames, inputs)
        if is_other_batch:
            stated = manifest.fields.get("folder")
            source = stated.get("absolute") if isinstance(stated, dict) else "another folder"
            raise refusal(store.root, f"holds the batch of {source}")
    names = [BATCH_FILE, *(name for name in result_names if name in TABLES), *manifest.earlier_files]
    names += RUN_PICTURES if PLANTS_FILE in result_names else ()
    check_outputs(
        [store.root / name for name in names], manifest.is_ours, inputs=inputs, overwrite=store.overwrite
    )
    for files in () if store.overwrite else frames:
        _check_frame_folder(store.folder(files.name), result_names, resumes=bool(manifest.fields))
    return is_other_batch


def _check_frame_folder(folder: Path, names: Sequence[str], *, resumes: bool) -> None:
    """Edits are found later, frame by frame. So is whether a result that has lost its index is ours."""
    saved = Inventory.find(folder)
    if folder.is_dir() and (saved or not resumes):
        listed = saved.names if saved else ()
        check_outputs([folder / name for name in names], lambda path: path.name in listed, overwrite=False)


def _protect_folders_of_inputs(store: Store, frames: Sequence[FrameFiles], inputs: set[Path]) -> None:
    taken = {identity(folder) for files in frames if (folder := store.folder(files.name)).is_dir()}
    homes = {path.parent for path in inputs} | {path.resolve().parent for path in inputs if path.is_symlink()}
    for home in homes:
        if home.exists() and identity(home) in taken:
            raise ValueError(f"{home} holds inputs, which results could replace: {CURE}")


def _holds_only_these(store: Store, frames: Sequence[FrameFiles]) -> bool:
    """Whether the stored results are of these frames, as after the frames were moved or copied."""
    by_folder = {store.folder(files.name): files for files in frames}
    older = []
    for saved in stored_results(store.root):
        files = by_folder.get(saved.folder)
        if "images" not in saved.index:
            older.append(files is not None and _pictures(saved, files))
        elif files is None or saved.index["images"] != images_digest(files):
            return False
    # 0.1.0 did not note its folder, so a few frames that have changed or left must not tell against it.
    return 2 * sum(older) >= len(older)


def _pictures(saved: Inventory, files: FrameFiles) -> bool:
    """Whether the overlay was drawn on this frame."""
    try:
        return is_drawn_on(saved, files.read().color)
    except (OSError, ValueError):
        return True  # a frame that cannot be read replaces nothing
