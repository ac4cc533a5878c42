"""One run of teaching. Trials leave frames out and are scored on them, while the model learns from all."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from statistics import fmean

from rgbdseg._base.atomic import PathLike
from rgbdseg._base.checks import check_choice, check_integer
from rgbdseg._base.progress import progress_bar
from rgbdseg._base.threads import available_cores
from rgbdseg.batch import StoredResult
from rgbdseg.learning.pytorch import on_one_thread, require_libraries
from rgbdseg.learning.teaching.checked_frames import CheckedFrame, Scores, as_checked_frames
from rgbdseg.learning.teaching.finding import checked_results
from rgbdseg.learning.teaching.learner import Learner
from rgbdseg.learning.training import starting_model
from rgbdseg.methods.leaves.model import LeafModel
from rgbdseg.methods.model_files import KINDS
from rgbdseg.methods.models import AnyModel
from rgbdseg.metrics.summary import mean_scores
from rgbdseg.results.segmentation import Segmentation

TEACHING_SCENES = 400
_MOST_TRIALS = 5
# One leaf in five frames moves the mean score by about this, and a trial learns less than the model does.
NOISE = 0.01


@dataclass(frozen=True)
class Teaching:
    """What `teach` found.

    Attributes:
        model: taught with all the frames; None if it seems worse than the starting model.
        method: "objects" or "leaves".
        names: the frames, or the two halves of a lone one.
        before: for each name, the starting model's `overlap_f` and `symmetric_best_dice`, from 0 to 1.
        after: the same for a model that was taught without that frame.
    """

    model: AnyModel | None
    method: str
    names: list[str]
    before: list[Scores]
    after: list[Scores]

    @property
    def gain(self) -> float:
        """The rise of the two scores' mean over all frames. Up to 0.01 either way is noise."""
        return _merit(self.after) - _merit(self.before)


def teach(
    results: PathLike | Iterable[StoredResult | Segmentation],
    *,
    method: str | None = None,
    start: PathLike | AnyModel = "shipped",
    scenes: int = TEACHING_SCENES,
    seed: int = 0,
    progress: bool = False,
) -> Teaching:
    """Teach a model from a few corrected frames, and score it on frames that were left out.

    Args:
        results: an output folder, of which the `checked_results` are used; or results, all taken as right.
        method: "objects" or "leaves". By default it is that of the results.
        start: the model to go on from: "shipped" or a file.
        scenes: the size of the run, to which its time is proportional.
        progress: show a progress bar.
    """
    check_integer("scenes", scenes, 10, 10_000)
    check_integer("seed", seed, 0, 2**31)
    checked_frames = as_checked_frames(
        checked_results(results) if isinstance(results, str | os.PathLike) else list(results)
    )
    if not checked_frames:
        raise ValueError(
            "no frame is checked yet: correct a few with `rgbdseg review`, or paint their objects.png"
        )
    method = method or _common_method(checked_frames)
    check_choice("method", method, KINDS)
    first = starting_model(method, start)
    if first is None:
        raise ValueError('checked frames are too few to start from "scratch": start from a model')
    require_libraries(method)
    checked_frames = checked_frames if len(checked_frames) > 1 else checked_frames[0].halves()
    before = [checked.score(first, method) for checked in checked_frames]
    if _merit(before) == 1:
        raise ValueError(
            "the starting model already agrees with every checked frame: correct some that it gets wrong"
        )
    with on_one_thread():
        learner = _learner(first, checked_frames, scenes, seed)
        model, after = _learn_and_try(learner, checked_frames, method, scenes, progress)
    teaching = Teaching(model, method, [checked.name for checked in checked_frames], before, after)
    # The trials vouch for the recipe, but the run that gave the model may still have gone wrong.
    has_learned = _merit([checked.score(model, method) for checked in checked_frames]) > _merit(before)
    return teaching if has_learned and teaching.gain > -NOISE else replace(teaching, model=None)


def _common_method(checked_frames: Sequence[CheckedFrame]) -> str:
    examples = {checked.method: checked.name for checked in checked_frames}
    if len(examples) > 1:
        raise ValueError(
            f"{examples['leaves']} is a result of leaves and {examples['objects']} one of objects: "
            "a model learns one of the two, so give results of one kind"
        )
    return checked_frames[0].method


def _learner(start: AnyModel, checked_frames: Sequence[CheckedFrame], scenes: int, seed: int) -> Learner:
    if isinstance(start, LeafModel):
        from rgbdseg.learning.teaching.leaves import LeafLearner

        return LeafLearner(start, checked_frames, seed)
    from rgbdseg.learning.teaching.objects import ObjectLearner

    return ObjectLearner(start, checked_frames, scenes, seed)


def _learn_and_try(
    learner: Learner, checked_frames: Sequence[CheckedFrame], method: str, scenes: int, progress: bool
) -> tuple[AnyModel, list[Scores]]:
    """The trials share as much work as the model gets, so that two cores end together."""
    numbers, trials = range(len(checked_frames)), min(len(checked_frames), _MOST_TRIALS)
    after: dict[int, Scores] = {}
    stopped = threading.Event()

    def tick() -> None:
        if stopped.is_set():
            raise CancelledError
        bar.update()

    def run_trial(trial: int) -> AnyModel:
        # Neighbours are left out together, since they tend to show nearly the same.
        left_out = [number for number in numbers if number * trials // len(numbers) == trial]
        model = learner.learn(
            [number for number in numbers if number not in left_out], scenes // trials, tick
        )
        after.update({number: checked_frames[number].score(model, method) for number in left_out})
        return model

    with (
        progress_bar(
            learner.ticks(scenes) + trials * learner.ticks(scenes // trials), "step", shown=progress
        ) as bar,
        ThreadPoolExecutor(available_cores()) as pool,
    ):
        try:
            whole = pool.submit(learner.learn, numbers, scenes, tick)
            for run in as_completed([whole, *(pool.submit(run_trial, trial) for trial in range(trials))]):
                run.result()
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)
    return whole.result(), [after[number] for number in numbers]


def _merit(frames: Sequence[Scores]) -> float:
    return fmean(mean_scores(frames).values())
