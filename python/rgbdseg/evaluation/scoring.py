"""Scoring a method on labelled frames."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from rgbdseg._base.arrays import Labels
from rgbdseg._base.atomic import PathLike
from rgbdseg._base.checks import check_choice
from rgbdseg._base.progress import progress_bar
from rgbdseg.geometry.frame import Frame
from rgbdseg.geometry.workspace import Workspace, as_workspace
from rgbdseg.io.folders import FrameFiles, labelled_frames
from rgbdseg.methods import DEFAULT_METHOD, resolve_method
from rgbdseg.methods.base import Method
from rgbdseg.metrics.summary import DEFAULT_SCORE, SCORES, mean_scores, merit, score_frame
from rgbdseg.pipeline import prepare, segment

Segmenter = Callable[[Frame], tuple[Labels, Labels]]
FRAME_ERRORS = (ValueError, TypeError, OSError, MemoryError, cv2.error)


@dataclass(frozen=True)
class Evaluation:
    """By frame name: the `scores` of those that were scored, and the cause of the `failures`."""

    scores: dict[str, dict[str, float]]
    failures: dict[str, str]

    @property
    def mean(self) -> dict[str, float]:
        """Each score's mean over the frames that have it, or NaN if none has."""
        return mean_scores(list(self.scores.values())) if self.scores else dict.fromkeys(SCORES, math.nan)

    def worst_first(self, score: str = DEFAULT_SCORE) -> list[str]:
        """The names of the scored frames. Those in which `score` is NaN come last."""
        check_choice("score", score, SCORES)
        merits = {name: merit(scores, score) for name, scores in self.scores.items()}
        return sorted(merits, key=lambda name: math.inf if math.isnan(merits[name]) else merits[name])


def evaluate(
    frames: PathLike | Iterable[FrameFiles],
    method: str | Method | Segmenter = DEFAULT_METHOD,
    *,
    workspace: Workspace | PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    strict: bool = False,
    progress: bool = False,
) -> Evaluation:
    """Segment and score labelled frames, holding one in memory at a time.

    Args:
        frames: a folder of color/, depth/, labels/ and camera.json, or some of its `labelled_frames`.
        method: as for `segment`, or any function from a `Frame` to its labels and objects.
        workspace: as for `segment`; not for a function.
        strict: raise a bad frame's error, where the default is to list it in `failures` and go on.
        progress: show a bar, if standard error is a terminal.
    """
    if callable(method) and workspace is not None:
        raise TypeError("a function takes no workspace from evaluate: let it pass its own to segment")
    run = method if callable(method) else segmenter(method, workspace=workspace, seed=seed, threads=threads)
    listed, scores, failures = frame_list(frames), {}, {}
    with progress_bar(len(listed), "frame", shown=progress, leave=False) as bar:
        for files in listed:
            try:
                truth, void = files.read_truth()
                scores[files.name] = score_frame(*run(files.read()), truth, void)
            except FRAME_ERRORS as error:
                if strict:
                    raise
                failures[files.name] = " ".join(str(error).split()) or type(error).__name__
            bar.update()
    return Evaluation(scores, failures)


def segmenter(
    method: str | Method,
    *,
    workspace: Workspace | PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Segmenter:
    settings, cell = resolve_method(method), as_workspace(workspace)
    # A bad seed or thread count is refused here, once, and not blamed on every frame.
    prepare(Frame(np.zeros((8, 8, 3), np.uint8)), seed=seed, threads=threads)

    def run(frame: Frame) -> tuple[Labels, Labels]:
        result = segment(frame, method=settings, workspace=cell, seed=seed, threads=threads)
        return result.labels, result.objects

    return run


def frame_list(frames: PathLike | Iterable[FrameFiles]) -> list[FrameFiles]:
    listed = labelled_frames(frames) if isinstance(frames, str | os.PathLike) else list(frames)
    if not all(isinstance(files, FrameFiles) for files in listed):
        raise TypeError("frames must be a folder, or a list from rgbdseg.io.folders.labelled_frames")
    if not listed:
        raise ValueError("there are no frames: give at least one")
    [(name, count)] = Counter(files.name for files in listed).most_common(1)
    if count > 1:
        raise ValueError(f"{count} frames are named {name!r}: rename them, or take one set at a time")
    return listed
