"""One run over a folder of frames."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from rgbdseg._base import versions
from rgbdseg._base.atomic import PathLike
from rgbdseg._base.checks import check_integer
from rgbdseg._base.errors import one_line
from rgbdseg._base.threads import available_cores
from rgbdseg.batch.pools import dask_pool, thread_pool
from rgbdseg.batch.stamps import digest
from rgbdseg.batch.store import Store, open_store, protect_inputs
from rgbdseg.batch.summary import Summary
from rgbdseg.batch.work import Choices, Task, Work
from rgbdseg.geometry.frame import Frame
from rgbdseg.io.folders import list_frames
from rgbdseg.io.images import read_mask
from rgbdseg.methods import DEFAULT_METHOD, resolve_method
from rgbdseg.methods.base import Method
from rgbdseg.methods.merge.settings import Merge
from rgbdseg.pipeline import prepare
from rgbdseg.results.storing import checked_exports


@dataclass
class Outcome:
    """How many frames were written, how many had a current result already, and why each other failed."""

    written: int = 0
    reused: int = 0
    failures: dict[str, str] = field(default_factory=dict)


def segment_folder(
    folder: PathLike,
    output: PathLike,
    *,
    method: str | Method = DEFAULT_METHOD,
    mask: ArrayLike | PathLike | None = None,
    depth_range: tuple[float, float] | None = None,
    seed: int = 0,
    track: bool = False,
    keep_frames: bool = False,
    export: str | Iterable[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
    **reading: Any,
) -> Outcome:
    """Segment every frame into `output`/<frame>/, and write the tables of the run beside them.

    Results that are still current are kept. A bad frame raises nothing: see `Outcome.failures`.

    Args:
        method: as for `segment`, like `mask` (which may also be an image file), `depth_range` and `seed`.
        track: keep each object's id from frame to frame.
        keep_frames: also write frame.npz, so that `Segmentation.load` needs no frame.
        export: "coco", "ply" or both.
        workers: how many frames to work on at once; by default one a core.
        scheduler: the address of a Dask scheduler, whose workers see the same files by the same paths.
        progress: whether to show a bar; by default, in a terminal.
        reading: `camera`, `depth_scale`, `depth_format` and `calibration`, as for `read_frame`.
    """
    if workers is not None:
        workers = check_integer("workers", workers, 1, 100_000)
    prepare(Frame(np.zeros((1, 1), np.uint8)), depth_range=depth_range, seed=seed)  # fail once, not per frame
    method, root = resolve_method(method), Path(output).absolute()
    frames = list_frames(Path(folder).absolute(), **reading)
    given = (mask, getattr(method, "model", None))
    inputs = {Path(path) for path in given if isinstance(path, str | os.PathLike)}
    protect_inputs(root, (files.name for files in frames), inputs.union(*(files.sources for files in frames)))

    if mask is not None:
        mask = read_mask(mask) if isinstance(mask, str | os.PathLike) else np.asarray(mask)
    model = method.load_model() if isinstance(method, Merge) else None
    if isinstance(method, Merge) and method.model is not None:
        method = replace(method, model=model)  # the file may change during the run
    choices = Choices(method, mask, depth_range, seed, keep_frames, checked_exports(export))
    stamp = digest(versions.__version__, choices, model, track)

    report = Outcome()
    with (
        dask_pool(scheduler, workers) if scheduler else thread_pool(workers or available_cores()) as pool,
        open_store(root) as store,
        Summary(store, of_leaves=method.finds_leaves, with_coco="coco" in choices.export) as summary,
        tqdm(total=len(frames), unit="frame", disable=None if progress is None else not progress) as bar,
    ):
        work = Work(choices, stamp, store)
        for number, task in enumerate((work.tracked if track else work.separately)(pool, frames), 1):
            if task.parts is None:
                report.failures[task.files.name] = _withdraw(store, task)
                bar.set_postfix(failed=len(report.failures), refresh=False)
            else:
                summary.add(number, task.files, task.parts)
                report.reused += task.reused
                report.written += not task.reused
            bar.update()
        summary.publish(asdict(report))
    return report


def _withdraw(store: Store, task: Task) -> str:
    """Remove what an earlier run left for a frame that now fails, and say why it failed."""
    try:
        store.remove(task.files.name)
    except OSError as error:
        return f"{task.error}; its old result could not be removed ({one_line(error)})"
    return str(task.error)
