"""A window of OpenCV's that fails with a message, and that knows when it has been closed."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import cv2

from rgbdseg._base.arrays import Bytes

_CLOSING_KEYS = (ord("q"), ord("Q"), 27)
_LARGEST = (1280, 800)  # at first; the user may resize it
_PROBE = (
    "import cv2; cv2.namedWindow('probe'); cv2.destroyAllWindows(); cv2.waitKey(1); "
    "print('opened', flush=True); input()"
)
_PROBE_SECONDS = 20


class Window:
    """Use it in a `with` block, on the main thread."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._sized = self._was_visible = False
        with _working_display():
            cv2.namedWindow(title, cv2.WINDOW_NORMAL | cv2.WINDOW_KEEPRATIO | cv2.WINDOW_GUI_NORMAL)

    def __enter__(self) -> Window:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(cv2.error):  # its button may have closed it
            cv2.destroyWindow(self._title)

    def show(self, rgb: Bytes, caption: str) -> None:
        picture = rgb[..., ::-1].copy()
        height, width = rgb.shape[:2]
        size = max(width / 640, 0.5)
        font = (cv2.FONT_HERSHEY_SIMPLEX, 0.55 * size)
        (right, bottom), _ = cv2.getTextSize(caption, *font, 1)
        margin = round(7 * size)
        picture[: bottom + 2 * margin, : right + 2 * margin] //= 4
        cv2.putText(picture, caption, (margin, bottom + margin), *font, (255, 255, 255), 1, cv2.LINE_AA)
        if not self._sized:
            shrink = min(1, _LARGEST[0] / width, _LARGEST[1] / height)
            cv2.resizeWindow(self._title, round(width * shrink), round(height * shrink))
            self._sized = True
        cv2.imshow(self._title, picture)

    def is_open(self, milliseconds: int = 1) -> bool:
        """Handle events for this long. False after q, Esc or the window's button."""
        if cv2.waitKey(milliseconds) in _CLOSING_KEYS:
            return False
        try:
            visible = cv2.getWindowProperty(self._title, cv2.WND_PROP_VISIBLE) >= 1
        except cv2.error:
            return False
        self._was_visible |= visible
        return visible or not self._was_visible  # some toolkits never report a window as visible


@contextmanager
def _working_display() -> Iterator[None]:
    """Try a window in another process first, because Qt aborts when it cannot open one.

    That process lives through the block: an X server may reset when its only client leaves.
    """
    if sys.platform != "linux":
        yield
        return
    pipe = subprocess.PIPE
    command = [sys.executable, "-c", _PROBE]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True) as probe:
        limit = threading.Timer(_PROBE_SECONDS, probe.kill)
        limit.start()
        try:
            output = ""
            for line in probe.stdout or ():
                if line.strip() == "opened":
                    break
                output += line
            else:
                raise OSError(_why_no_window(output))
            yield
        finally:
            limit.cancel()
            probe.kill()


def _why_no_window(output: str) -> str:
    if "not implemented" in output:
        return "this OpenCV has no windows: replace opencv-python-headless with opencv-python"
    if display := os.environ.get("DISPLAY"):
        return f"no window opens on the display {display!r}: check DISPLAY, and install libsm6 and libxext6"
    return "there is no display for the window: use a desktop or ssh -X, or write files with rgbdseg segment"
