"""How many threads to use."""

import os

from rgbdseg._base.checks import check_integer

_PIXELS_PER_THREAD = 60_000  # with fewer, starting a thread costs more than it saves
_MOST_DEFAULT_THREADS = 8


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def choose_threads(threads: int | None, pixels: int) -> int:
    if threads is None:
        return min(available_cores(), _MOST_DEFAULT_THREADS, pixels // _PIXELS_PER_THREAD + 1)
    return check_integer("threads", threads, 1, 1024)
