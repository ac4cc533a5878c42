"""An Xvfb of our own, with what a user would do and see on it."""

import ctypes
import os
import shutil
import struct
import subprocess

import numpy as np
import pytest

from sensors.needs import need


class Screen:
    def __init__(self, folder):
        need(shutil.which("Xvfb") and shutil.which("xdotool"), "Xvfb and xdotool")
        pytest.importorskip("tkinter", exc_type=ImportError)
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "800x600x24", "-fbdir", folder, "-noreset"]
        self.server = subprocess.Popen([*command, "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True)
        self.display = f":{int(self.server.stdout.readline())}"
        self.environment = {**os.environ, "DISPLAY": self.display}
        self.dump = folder / "Xvfb_screen0"

    def close(self):
        self.server.terminate()
        self.server.communicate(timeout=10)

    def picture(self):
        return np.frombuffer(self.dump.read_bytes()[-800 * 600 * 4 :], np.uint8).reshape(600, 800, 4)[
            ..., 2::-1
        ]

    def xdotool(self, *words):
        return subprocess.check_output(["xdotool", *words], env=self.environment, text=True, timeout=20)

    def window(self):
        return self.xdotool("search", "--sync", "--onlyvisible", "--name", "^rgbdseg$").split()[0]

    def press(self, key):
        self.xdotool("windowfocus", "--sync", self.window(), "key", key)

    def click_close_button(self):
        """Send what a window manager would."""
        x11, window = ctypes.CDLL("libX11.so.6"), int(self.window())
        x11.XOpenDisplay.restype = ctypes.c_void_p
        display = ctypes.c_void_p(x11.XOpenDisplay(self.display.encode()))
        protocols, delete = (
            x11.XInternAtom(display, name, 0) for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW")
        )
        client_message = struct.pack("iLiPLLil", 33, 0, 1, display.value, window, protocols, 32, delete)
        x11.XSendEvent(display, ctypes.c_ulong(window), 0, ctypes.c_long(0), client_message.ljust(192, b"\0"))
        x11.XCloseDisplay(display)
