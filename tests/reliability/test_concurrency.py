import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest

from reliability import awkward
from rgbdseg import Frame, _core, segment
from rgbdseg.methods import METHODS

PATIENCE = 120  # seconds; only a hang gets near it
JOBS = [(method, left) for left in (0, 7, 30) for method in METHODS]


def outcome(method, left):
    """Jobs differ in size, so that shared scratch memory would show."""
    whole = awkward.scene()
    frame = Frame(whole.color[:, left:], whole.depth[:, left:])
    result = segment(frame, method=method, threads=2)
    return result.labels.tobytes(), result.measure(threads=2)


@pytest.fixture(scope="module")
def expected():
    return [outcome(*job) for job in JOBS]


def test_calls_from_several_threads_agree_with_calls_from_one(expected):
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda job: outcome(*job), JOBS * 3)) == expected * 3


def forks(test):
    test = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")(test)
    return pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")(test)


@forks
def test_calls_work_after_a_fork_in_the_middle_of_another(expected):
    forked = Event()

    def keep_busy():
        while not forked.is_set():
            outcome(*JOBS[0])

    with ThreadPoolExecutor(1) as threads:
        busy = threads.submit(keep_busy)
        try:
            children = multiprocessing.get_context("fork").Pool(2)
        finally:
            forked.set()
        with children:
            assert children.starmap_async(outcome, JOBS).get(PATIENCE) == expected
        busy.result()


def count_objects():
    return int(segment(awkward.scene()).objects.max())


@forks
def test_a_fork_while_another_thread_computes_a_cached_property_leaves_no_lock_behind(monkeypatch):
    expected, result = count_objects(), segment(awkward.scene())
    computing, forked, relabel = Event(), Event(), _core.relabel

    def stalled(*arguments):
        monkeypatch.undo()
        computing.set()
        forked.wait(PATIENCE)
        return relabel(*arguments)

    monkeypatch.setattr(_core, "relabel", stalled)
    with ThreadPoolExecutor(1) as threads:
        threads.submit(lambda: result.objects)
        assert computing.wait(PATIENCE)
        with multiprocessing.get_context("fork").Pool(1) as children:
            forked.set()
            assert children.apply_async(count_objects).get(PATIENCE) == expected


@pytest.mark.skipif(sys.platform == "win32", reason="needs interval timers")
@pytest.mark.parametrize("call", [*METHODS, "measure"])
def test_ctrl_c_stops_a_long_call_and_the_next_call_works(call):
    script = Path(__file__).with_name("interrupted.py")
    output = subprocess.check_output([sys.executable, script, call], text=True, timeout=PATIENCE)
    assert output.split() == ["interrupted", "recovered"] * 2
