"""One run over a folder of frames."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rgbdseg._base import versions
from rgbdseg._base.atomic import PathLike, blamed_on
from rgbdseg._base.checks import check_integer
from rgbdseg._base.progress import progress_bar
from rgbdseg._base.threads import available_cores
from rgbdseg.batch.experiment import Experiment
from rgbdseg.batch.following import Following
from rgbdseg.batch.guard import check_output
from rgbdseg.batch.manifest import Manifest
from rgbdseg.batch.pools import dask_pool, thread_pool
from rgbdseg.batch.stamps import digest
from rgbdseg.batch.store import Store, open_store, remove_result, stored_results
from rgbdseg.batch.summary import Summary
from rgbdseg.batch.work import Choices, Task, Work
from rgbdseg.geometry.frame import Frame
from rgbdseg.geometry.pots import PotGrid, as_grid
from rgbdseg.geometry.workspace import Workspace, as_workspace
from rgbdseg.io.folders import FrameFiles, list_frames
from rgbdseg.io.images import read_mask
from rgbdseg.io.layout.dating import in_series
from rgbdseg.io.layout.shots import Notes
from rgbdseg.io.plant_names import NO_NAMES, read_plant_names
from rgbdseg.methods import DEFAULT_METHOD, resolve_method
from rgbdseg.methods.base import Method
from rgbdseg.methods.learned import Learned
from rgbdseg.pipeline import prepare
from rgbdseg.results.inventory import Inventory
from rgbdseg.results.picks import CUP_DIAMETER, checked_cup
from rgbdseg.results.saving import result_names
from rgbdseg.results.storing import checked_exports


@dataclass
class Outcome:
    """What became of the frames.

    Attributes:
        written, reused: how many were segmented, and how many had a current result already.
        failures: why each frame failed, by its name.
        edited: the frames whose results someone had changed, and how. They were kept, and are in the tables.
        stale: the failed frames that still have a result from an earlier run.
    """

    written: int = 0
    reused: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    edited: dict[str, str] = field(default_factory=dict)
    stale: list[str] = field(default_factory=list)


def segment_folder(
    folder: PathLike,
    output: PathLike,
    *,
    method: str | Method = DEFAULT_METHOD,
    mask: ArrayLike | PathLike | None = None,
    depth_range: tuple[float, float] | None = None,
    workspace: Workspace | PathLike | None = None,
    cup_diameter: float = CUP_DIAMETER,
    seed: int = 0,
    track: bool = False,
    grid: PotGrid | str | tuple[int, int] | None = None,
    names: PathLike | None = None,
    keep_frames: bool = False,
    export: str | Iterable[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
    overwrite: bool = False,
    **reading: Any,
) -> Outcome:
    """Segment every frame into `output`/<frame>/, and write the tables of the run beside them.

    Results that are still current, or were edited, are kept. A bad frame raises nothing: see `Outcome`.

    Args:
        method: as for `segment`, like `mask` (which may also be an image file), `depth_range` and `seed`.
        workspace: as for `segment`. One in world axes takes the poses that the folder gives.
        cup_diameter: in metres, for picks.csv and the overlays.
        track: keep each object's id from frame to frame, and for leaves each plant's from day to day.
        grid: the tray's pots, as for `Tracker`. It implies `track`.
        names: a CSV file of names or treatments for the pots, plants or series, to join into the tables.
        keep_frames: also write frame.npz, so that `Segmentation.load` needs no frame.
        export: "coco", "ply" or both.
        workers: how many frames to work on at once; by default one a core.
        scheduler: the address of a Dask scheduler, whose workers see the same files by the same paths.
        progress: False hides the bar that a terminal shows.
        overwrite: also replace edited results, files that are not ours, and the batch of another folder.
        reading: `camera`, `depth_scale`, `depth_format`, `calibration` and `mm_per_pixel`, as for
            `read_frame`.
    """
    if workers is not None:
        workers = check_integer("workers", workers, 1, 100_000)
    prepare(Frame(np.zeros((1, 1), np.uint8)), depth_range=depth_range, seed=seed)  # fail once, not per frame
    method, root = resolve_method(method), Path(output).absolute()
    grid = as_grid(grid, of_leaves=method.finds_leaves)
    track = track or grid is not None
    listing = list_frames(Path(folder).absolute(), **reading)
    frames, experiment = list(listing), None
    if method.finds_leaves:
        frames = in_series(listing)
        experiment = _experiment(frames, listing.notes, track, grid, names)
    elif names is not None:
        raise ValueError('a table of names is for plants: give --method leaves (method="leaves")')
    given = (mask, workspace, names, getattr(method, "model", None))
    inputs = {Path(path) for path in given if isinstance(path, str | os.PathLike)}
    inputs.update(*(files.sources for files in frames))

    if mask is not None:
        mask = read_mask(mask) if isinstance(mask, str | os.PathLike) else np.asarray(mask)
    model = method.load_model() if isinstance(method, Learned) else None
    if isinstance(method, Learned) and method.model is not None:
        method = replace(method, model=model)  # the file may change during the run
    exports, cup = checked_exports(export), checked_cup(cup_diameter)
    choices = Choices(method, mask, depth_range, seed, keep_frames, exports, as_workspace(workspace), cup)
    stamp = digest(versions.__version__, choices, model, track, grid)

    outputs = result_names(of_leaves=method.finds_leaves, export=choices.export, keep_frame=keep_frames)

    report = Outcome()
    with (
        dask_pool(scheduler, workers) if scheduler else thread_pool(workers or available_cores()) as pool,
        open_store(root, overwrite=overwrite) as store,
    ):
        manifest = Manifest.read(root)
        is_other_batch = check_output(store, manifest, Path(folder), frames, outputs, inputs)
        source = manifest.describe_input(Path(folder), reading)
        with (
            manifest.running({} if is_other_batch else source),
            blamed_on(root),
            Summary(store, experiment, with_coco="coco" in choices.export) as summary,
            progress_bar(len(frames), "frame", shown=progress is not False) as bar,
        ):
            work = Work(choices, stamp, store, resumes=bool(manifest.fields))
            process = Following(work, grid).tracked if track else work.separately
            for number, task in enumerate(process(pool, frames), 1):
                _count(report, task, store)
                if task.parts is None:
                    bar.set_postfix(failed=len(report.failures), refresh=False)
                else:
                    summary.add(number, task.files, task.parts, checked=task.edit is not None)
                bar.update()
            if len(report.failures) == len(frames) and manifest.has_tables:
                manifest.note_failure(asdict(report))
                return report
            if is_other_batch:
                _remove_others(store, frames)
            source |= {"experiment": experiment.fields()} if experiment else {}
            manifest.publish(source, summary.finish(), {"cup_diameter": cup, **asdict(report)})
    return report


def _experiment(
    frames: Sequence[FrameFiles], notes: Notes, track: bool, grid: PotGrid | None, names: PathLike | None
) -> Experiment:
    if track and notes.unclear_date:
        raise ValueError(f"the order of the days is not known, since {notes.unclear_date}")
    table = (
        NO_NAMES if names is None else read_plant_names(Path(names), grid, {files.series for files in frames})
    )
    if not track and any(plant for _, plant in table.cells):
        raise ValueError(f"{names} names plants by their ids, which hold over days only with --track")
    return Experiment.of(frames, tracked=track, grid=grid, names=table)


def _count(report: Outcome, task: Task, store: Store) -> None:
    name = task.files.name
    if task.parts is None:
        report.failures[name] = str(task.error)
        if Inventory.find(store.folder(name)):
            report.stale.append(name)
    elif task.edit:
        report.edited[name] = task.edit
    else:
        report.reused += task.reused
        report.written += not task.reused


def _remove_others(store: Store, frames: Sequence[FrameFiles]) -> None:
    """What is left of another folder's batch would pass for a part of this one. Edited results stay."""
    ours = {store.folder(files.name) for files in frames}
    for saved in stored_results(store.root):
        if saved.folder not in ours and not saved.edited:
            remove_result(saved)
