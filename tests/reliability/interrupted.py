"""Presses Ctrl-C in the middle of a long call of the core, with one thread and then with two.

Python would raise KeyboardInterrupt after the call anyway. So the key is pressed only once signal
handlers have run twice at one call of the core, which shows that it lets them run before it returns.
"""

import linecache
import signal
import sys

import numpy as np

import rgbdseg
from rgbdseg.methods import build_method
from rgbdseg.methods.background import judged_meanwhile

LONG = {
    "objects": {"working_pixels": 4_000_000},
    "leaves": {"working_pixels": 4_000_000},
    "potts": {"sweeps": 1_000_000, "temperature": 0.5},
    "game": {"max_macropixels": 4000, "min_size": 0, "k": 0, "tolerance": 1e-6, "max_iterations": 1_000_000},
}


def calls_the_core(frame):
    line = linecache.getline(frame.f_code.co_filename, frame.f_lineno)
    return "_core." in line or frame.f_code is judged_meanwhile.__code__


def press_inside_the_core():
    last = None

    def look(_, frame):
        nonlocal last
        here = frame.f_code, frame.f_lasti
        if here == last and calls_the_core(frame):
            signal.raise_signal(signal.SIGINT)
        last = here
        signal.setitimer(signal.ITIMER_REAL, 0.01)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, 0.01)


def noise(side):
    rng = np.random.default_rng(0)
    return rgbdseg.Frame(
        rng.integers(0, 256, (side, side, 3), np.uint8), 1 + rng.random((side, side), np.float32)
    )


def long_call(name):
    if name == "leaves":  # the core has nothing to do unless the network sees foliage
        plants = np.tile(rgbdseg.synthetic.plant(0).frame.color[60:420, 140:500], (6, 6, 1))
        return lambda threads: rgbdseg.segment(plants, method=build_method(name, LONG[name]), threads=threads)
    if name != "measure":
        frame, method = noise(2000 if name == "objects" else 500), build_method(name, LONG[name])
        return lambda threads: rgbdseg.segment(frame, method=method, threads=threads)
    # Each object is scattered over the whole image, which is searched for it.
    labels = np.random.default_rng(0).integers(1, 20_000, (500, 500), np.int32)
    result = rgbdseg.Segmentation(
        noise(500), labels, np.arange(20_000) > 0, np.ones(20_000, np.float32), None
    )
    return lambda threads: result.measure(threads=threads)


if __name__ == "__main__":
    call, small = long_call(sys.argv[1]), noise(50)
    expected = rgbdseg.segment(small).labels
    for threads in (1, 2):
        press_inside_the_core()
        try:
            call(threads)
        except KeyboardInterrupt:
            print("interrupted")
        signal.setitimer(signal.ITIMER_REAL, 0)
        if np.array_equal(rgbdseg.segment(small).labels, expected):
            print("recovered")
