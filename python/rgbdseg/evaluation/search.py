"""Searching for the best settings of a method, with Optuna."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rgbdseg._base.extras import require
from rgbdseg._base.progress import progress_bar
from rgbdseg.methods.base import Method, Span
from rgbdseg.methods.settings_files import settings_of


def changed(method: Method, settings: Mapping[str, object]) -> Method:
    return type(method)(**{**settings_of(method), **settings})


def load_optuna() -> Any:
    return require("optuna", "tuning", extra="tune")


def search(
    start: Method,
    spans: Mapping[str, Span],
    objective: Callable[[Method], float],
    *,
    trials: int,
    seed: int = 0,
    progress: bool = False,
) -> Method:
    """The trial with the highest `objective`. The first is `start`, which wins ties; NaN fails a trial."""

    optuna = load_optuna()
    space = {name: _distribution(optuna, span) for name, span in spans.items()}
    with _quiet(optuna), progress_bar(trials, "trial", shown=progress) as bar:
        # NumPy's legacy generator, which Optuna uses, takes only 32 bits.
        study = optuna.create_study(
            direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed % 2**32)
        )
        best, highest = start, objective(start)
        first = {name: getattr(start, name) for name in spans}
        if math.isnan(highest):
            highest = -math.inf
        elif all(
            first[name] is not None and low <= first[name] <= high for name, (low, high, _) in spans.items()
        ):
            study.add_trial(optuna.trial.create_trial(params=first, distributions=space, value=highest))
        bar.update()
        for _ in range(trials - 1):
            trial = study.ask(space)
            candidate = changed(start, trial.params)
            value = objective(candidate)
            study.tell(trial, -math.inf if math.isnan(value) else value)
            if value > highest:
                best, highest = candidate, value
            bar.update()
    return best


def _distribution(optuna: Any, span: Span) -> Any:
    whole = isinstance(span.low, int) and isinstance(span.high, int)
    kind = optuna.distributions.IntDistribution if whole else optuna.distributions.FloatDistribution
    return kind(span.low, span.high, log=span.log)


@contextmanager
def _quiet(optuna: Any) -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(verbosity)
