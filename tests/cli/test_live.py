import os
import re
import signal
import sys
import time

import numpy as np
import pytest

from rgbdseg import Camera, Frame, Tracker
from rgbdseg.io.frames import write_frame
from sensors.processes import start_command
from sensors.screen import Screen

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs X11")


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    screen = Screen(tmp_path_factory.mktemp("screen"))
    yield screen
    screen.close()


@pytest.fixture(scope="module")
def frame():
    color, depth = np.full((240, 320, 3), (200, 120, 40), np.uint8), np.full((240, 320), 1000, np.uint16)
    color[90:150, 130:190], depth[90:150, 130:190] = (30, 60, 220), 900
    return Frame(color, depth, Camera.typical(320, 240))


@pytest.fixture
def live(tmp_path, frame):
    """Starts the command on a folder of frames with the given times."""
    started = []

    def start(environment, times, *options):
        for number in range(len(times)):
            write_frame(tmp_path, str(number), frame)
        rows = "".join(f"{number},{seconds}\n" for number, seconds in enumerate(times))
        (tmp_path / "timestamps.csv").write_text(f"name,timestamp\n{rows}")
        started.append(start_command(["live", tmp_path, "--threads", "1", *options], environment))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def counts(process):
    output, errors = process.communicate(timeout=30)
    assert process.returncode == 0, errors
    return tuple(map(int, re.search(r"shown: (\d+) frames, (\d+) dropped", output).groups()))


def wait_for_overlay(screen, process, frame, pixels):
    """Until the colours of the object and of the background each cover this many pixels."""
    expected = Tracker().update(frame).overlay()[[98, 200], [138, 30]]  # clear of the pick in the middle
    deadline = time.monotonic() + 30
    while not all((screen.picture() == color).all(axis=2).sum() > pixels for color in expected):
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.2)


def test_the_picture_grows_with_the_window(screen, live, frame):
    process = live(screen.environment, [0], "--hold")
    wait_for_overlay(screen, process, frame, 2000)
    screen.xdotool("windowsize", screen.window(), "700", "560")
    wait_for_overlay(screen, process, frame, 8000)


def test_without_tkinter_it_says_what_to_install(command, frame, tmp_path, monkeypatch):
    write_frame(tmp_path, "0", frame)
    monkeypatch.setitem(sys.modules, "tkinter", None)
    status, _, errors = command("live", tmp_path)
    assert status == 1
    assert "python3-tk" in errors


@pytest.mark.parametrize("way", ["q", "Escape", "button", "Ctrl-C"])
def test_it_shows_the_overlay_until_it_is_closed(screen, live, frame, way):
    # It closes alike while it holds the last frame, and while it waits for the next.
    process = live(screen.environment, [0], "--hold") if way == "q" else live(screen.environment, [0, 1000])
    wait_for_overlay(screen, process, frame, 2000)
    if way == "button":
        screen.click_close_button()
    elif way == "Ctrl-C":
        process.send_signal(signal.SIGINT)
    else:
        screen.press(way)
    assert counts(process) == (1, 0)


def test_it_drops_frames_that_come_too_fast_and_ends_with_the_folder(screen, live):
    shown, dropped = counts(live(screen.environment, np.arange(20) * 1e-6))
    assert 0 < shown < dropped
    assert shown + dropped == 20


@pytest.mark.parametrize(("display", "message"), [("", "there is no display"), ("junk", "check DISPLAY")])
def test_without_a_display_it_says_so_in_one_line(live, display, message):
    process = live({**os.environ, "DISPLAY": display}, [0])
    errors = process.communicate(timeout=30)[1]
    assert (process.returncode, errors.count("\n")) == (1, 1)
    assert message in errors
