"""Tuning, with a method whose best setting is known."""

from dataclasses import dataclass
from itertools import groupby
from typing import ClassVar

import numpy as np
import pytest

import rgbdseg
from rgbdseg.evaluation.search import search
from rgbdseg.evaluation.tuning import split_in_blocks
from rgbdseg.io.frames import write_frame
from rgbdseg.methods.base import Judgement, Method, Partition, Span

pytest.importorskip("optuna")


@dataclass(frozen=True)
class Cut(Method):
    """Two objects, left and right of a column. Bright frames fail beyond column 20."""

    column: int = 10
    idle: float = 0.5
    tunable: ClassVar = {"column": Span(1, 39), "idle": Span(0.0, 1.0)}

    def run(self, job):
        if job.color.any() and self.column > 20:
            raise ValueError("too far")
        return Partition(halves(self.column), Judgement(*np.float32([[0, 1, 1]] * 2), None))


def halves(column):
    return np.tile(np.where(np.arange(40) < column, 1, 2), (8, 1)).astype(np.int32)


def make_set(folder, columns, bright=()):
    for index, column in enumerate(columns):
        color = np.full((8, 40, 3), 200 * (index in bright), np.uint8)
        write_frame(folder, str(index), rgbdseg.Frame(color), halves(column))
    return folder


@pytest.mark.parametrize("score", ["overlap_f", "hamming"])
def test_the_best_setting_is_found_and_fixed_ones_stay(tmp_path, score):
    result = rgbdseg.tune(make_set(tmp_path, [30] * 3), Cut(), fixed={"idle": 0.25}, score=score)
    assert result.method == Cut(30, 0.25)
    assert (result.tuned_on.frames, result.held_out.frames) == (["0", "1"], ["2"])
    assert (result.held_out.start["overlap_f"], result.held_out.best["overlap_f"]) == (0.5, 1)


@pytest.mark.parametrize(("columns", "bright"), [([30, 30, 10], []), ([30, 30, 30], [2])])
def test_a_trial_that_is_worse_or_fails_on_frames_left_out_is_rejected(tmp_path, columns, bright):
    result = rgbdseg.tune(make_set(tmp_path, columns, bright), Cut(), trials=12)
    assert result.best.column > 20
    assert result.rejected and result.method == Cut()


def test_a_trial_cannot_win_by_failing_on_a_frame(tmp_path):
    result = rgbdseg.tune(make_set(tmp_path, [30] * 3, bright=[0]), Cut(), trials=20)
    assert result.best.column <= 20 and not result.rejected


def test_the_start_comes_first_even_outside_the_range_and_a_seed_repeats():
    def tried(seed):
        calls = []
        best = search(Cut(99), Cut.tunable, lambda method: calls.append(method) or 0, trials=5, seed=seed)
        assert best == calls[0] == Cut(99) and len(calls) == 5
        return calls

    assert tried(1) == tried(1) != tried(2)


@pytest.mark.parametrize("share", [0.01, 0.3, 0.9])
def test_frames_are_left_out_in_a_few_runs(share):
    for size in range(2, 100):
        seen, unseen = split_in_blocks(list(range(size)), share)
        assert seen and unseen and sorted(seen + unseen) == list(range(size))
        assert abs(len(unseen) - share * size) < 1
        assert sum(held for held, _ in groupby(index in unseen for index in range(size))) <= 3
    assert split_in_blocks(list(range(50)), 0.2)[1] == (*range(20, 25), *range(45, 50))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "none to hold out"),
        ({"fixed": {"column": 3, "idle": 0}}, "nothing is left"),
        ({"fixed": {"colum": 3}}, "'column'"),
        ({"score": "best"}, "'overlap_f'"),
        ({"trials": 0}, "at least 1"),
    ],
)
def test_bad_arguments(tmp_path, arguments, message):
    with pytest.raises(ValueError, match=message):
        rgbdseg.tune(make_set(tmp_path, [30]), Cut(), **arguments)
