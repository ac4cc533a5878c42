"""Finding the results that someone has vouched for."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from rgbdseg._base.atomic import PathLike
from rgbdseg.batch import StoredResult, open_results
from rgbdseg.results.inventory import Inventory, read_batch_file


def checked_results(output: PathLike, frames: PathLike | None = None, **reading: Any) -> list[StoredResult]:
    """The results that were checked, or corrected by painting.

    `output` is a batch, a result, or a folder of results. The other arguments are those of `open_results`.
    """
    folders = result_folders(Path(output)) or [Path(output)]  # which `open_results` then refuses
    found = (one for folder in folders for one in open_results(folder, frames, **reading))
    return [one for one in found if one.inventory().is_vouched_for]


def result_folders(folder: Path) -> list[Path]:
    """The folder if it is a batch or a result, or else its subfolders if all of them are."""
    if _is_output(folder):
        return [folder]
    inside = sorted(path for path in folder.glob("[!.]*") if path.is_dir())
    return inside if all(map(_is_output, inside)) else []


def _is_output(folder: Path) -> bool:
    return bool(Inventory.find(folder) or read_batch_file(folder))
