"""Tuning a method on labelled frames, and checking the result on frames left out."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cache

from rgbdseg._base.atomic import PathLike
from rgbdseg._base.checks import check_choice, check_integer, check_number
from rgbdseg.evaluation.scoring import Evaluation, evaluate, frame_list
from rgbdseg.evaluation.search import changed, load_optuna, search
from rgbdseg.io.folders import FrameFiles
from rgbdseg.methods import DEFAULT_METHOD, resolve_method
from rgbdseg.methods.base import Method
from rgbdseg.methods.settings_files import settings_of, write_settings
from rgbdseg.metrics.summary import DEFAULT_SCORE, SCORES, mean_scores, merit

DEFAULT_TRIALS = 40
DEFAULT_HOLD_OUT = 0.3
_MOST_BLOCKS, _SHORTEST_BLOCK = 3, 5


@dataclass(frozen=True)
class Comparison:
    """The mean scores of the starting settings and of the best trial, on the same frames."""

    frames: list[str]
    start: dict[str, float]
    best: dict[str, float]


@dataclass(frozen=True)
class Tuning:
    """What `tune` found. Use `method`: `best` may have fitted only the frames that it was tuned on."""

    start: Method
    best: Method
    varied: list[str]
    score: str
    trials: int
    seed: int
    tuned_on: Comparison
    held_out: Comparison | None
    failures: dict[str, str]

    @property
    def rejected(self) -> bool:
        """Whether the best trial did worse than the start on the frames left out, or failed on one."""
        held = self.held_out
        return held is not None and not merit(held.best, self.score) >= merit(held.start, self.score)

    @property
    def method(self) -> Method:
        """The settings to use: the best trial's, unless they lost on the frames that were left out."""
        return self.start if self.rejected else self.best

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write `method` as a settings file, with a record of the tuning. See `write_settings`."""
        record = {
            "score": self.score,
            "trials": self.trials,
            "seed": self.seed,
            "best_trial": {name: getattr(self.best, name) for name in self.varied},
            "rejected": self.rejected,
            "tuned_on": asdict(self.tuned_on),
            "held_out": asdict(self.held_out) if self.held_out else None,
            "failures": self.failures,
        }
        write_settings(path, self.method, tuning=record, overwrite=overwrite)


def tune(
    frames: PathLike | Iterable[FrameFiles],
    method: str | Method = DEFAULT_METHOD,
    *,
    fixed: Mapping[str, object] | None = None,
    score: str = DEFAULT_SCORE,
    trials: int = DEFAULT_TRIALS,
    hold_out: float = DEFAULT_HOLD_OUT,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = False,
) -> Tuning:
    """Search the ranges of `method.tunable` for the best mean `score`. Needs the "tune" extra.

    Args:
        frames: as for `evaluate`. Bad frames are left out, and listed in the result's `failures`.
        method: a name, or the settings to start from. They are the first trial.
        fixed: settings to hold at these values.
        hold_out: the share of the frames that is kept from the search, to check its result.
        seed: for the search and for the method.
    """
    start, fixed = resolve_method(method), fixed or {}
    for name in fixed:
        check_choice("a fixed setting", name, settings_of(start))
    start = changed(start, fixed)
    spans = {name: span for name, span in start.tunable.items() if name not in fixed}
    if not spans:
        raise ValueError(f"nothing is left to tune: leave one of {', '.join(start.tunable)} unset")
    check_choice("score", score, SCORES)
    trials, hold_out = check_integer("trials", trials, 1), check_number("hold_out", hold_out, 0, 0.9)
    load_optuna()  # before the long work

    files = {frame.name: frame for frame in frame_list(frames)}
    baseline = evaluate(files.values(), start, seed=seed, threads=threads, progress=progress)
    seen, unseen = split_in_blocks(_usable(baseline, score), hold_out)

    @cache
    def mean(candidate: Method, names: tuple[str, ...]) -> dict[str, float]:
        if candidate == start:
            return mean_scores([baseline.scores[name] for name in names])
        result = evaluate([files[name] for name in names], candidate, seed=seed, threads=threads)
        # Settings must not win by failing on the hard frames.
        return dict.fromkeys(SCORES, math.nan) if result.failures else result.mean

    def compare(names: tuple[str, ...]) -> Comparison:
        return Comparison(list(names), mean(start, names), mean(best, names))

    best = search(
        start,
        spans,
        lambda trial: merit(mean(trial, seen), score),
        trials=trials,
        seed=seed,
        progress=progress,
    )
    held_out = compare(unseen) if unseen else None
    return Tuning(start, best, list(spans), score, trials, seed, compare(seen), held_out, baseline.failures)


def split_in_blocks(names: list[str], share: float) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names to tune on, and a `share` to leave out.

    Neighbours are often near-duplicates, so those left out are a few long runs, spread over the set.

    >>> split_in_blocks(list("abcdef"), 0.3)
    (('a', 'b', 'c', 'd'), ('e', 'f'))
    """
    if not share:
        return tuple(names), ()
    if len(names) < 2:
        raise ValueError(
            "one usable frame leaves none to hold out: add frames, or give --hold-out (hold_out) 0"
        )
    count = min(max(round(share * len(names)), 1), len(names) - 1)
    blocks = min(max(count // _SHORTEST_BLOCK, 1), _MOST_BLOCKS)
    seen: list[str] = []
    unseen: list[str] = []
    for block in range(1, blocks + 1):
        seen += names[len(seen) + len(unseen) : (len(names) - count) * block // blocks + len(unseen)]
        unseen += names[len(seen) + len(unseen) : len(seen) + count * block // blocks]
    return tuple(seen), tuple(unseen)


def _usable(baseline: Evaluation, score: str) -> list[str]:
    if not baseline.scores:
        raise ValueError(f"no frame could be scored: {next(iter(baseline.failures.values()))}")
    names = [name for name, scores in baseline.scores.items() if not math.isnan(scores[score])]
    if not names:
        raise ValueError(
            f"no frame has pixels that {score} counts: check the labels, or choose another score"
        )
    return names
