"""A window for pictures. It is Tk's, so that it works with any build of OpenCV, the headless one included."""

from __future__ import annotations

import os
import time

import cv2
from PIL import Image

from rgbdseg._base.arrays import Bytes

_CLOSING_KEYS = ("q", "Q", "Escape")
_LARGEST = (1280, 800)  # at first; the user may resize it


class Window:
    """Use it in a `with` block, on the main thread."""

    def __init__(self, title: str) -> None:
        try:
            import tkinter as tk
        except ImportError as error:
            raise ImportError(
                f"the window needs Python's tkinter ({error}): install python3-tk with apt, "
                "python3-tkinter with dnf, or python-tk with Homebrew"
            ) from error
        try:
            self._root = root = tk.Tk(className=title)
        except tk.TclError as error:
            raise OSError(_why_no_window(error)) from error
        root.title(title)
        root.withdraw()  # until the first picture gives it a size
        self._caption = tk.Label(root, anchor="w")
        self._caption.pack(side="bottom", fill="x")
        self._canvas = tk.Canvas(root, background="black", highlightthickness=0)
        self._canvas.pack(fill="both", expand=True)
        self._item = self._canvas.create_image(0, 0)
        # The handlers are Tcl scripts, because Tk would swallow a Ctrl-C that came inside a Python one.
        self._closed = tk.BooleanVar(root, False)
        close = f"set {self._closed} 1"
        root.protocol("WM_DELETE_WINDOW", close)
        for key in _CLOSING_KEYS:
            root.bind(f"<KeyPress-{key}>", close)
        self._rgb: Bytes | None = None
        self._drawn_size = (0, 0)

    def __enter__(self) -> Window:
        return self

    def __exit__(self, *_: object) -> None:
        self._root.destroy()

    def show(self, rgb: Bytes, caption: str) -> None:
        """Show an (H, W, 3) picture, as large as fits, with a line of text under it."""
        if self._rgb is None:
            width, height = rgb.shape[1::-1]
            shrink = min(1, _LARGEST[0] / width, _LARGEST[1] / height)
            self._canvas.configure(width=round(width * shrink), height=round(height * shrink))
            self._root.deiconify()
            self._root.update()
        self._rgb = rgb
        self._caption.configure(text=caption)
        self._draw(rgb)

    def is_open(self, milliseconds: int = 0) -> bool:
        """Wait this long, then handle events. False after q, Esc or the window's button."""
        time.sleep(milliseconds / 1000)
        if self._rgb is not None and self._canvas_size() != self._drawn_size:
            self._draw(self._rgb)
        self._root.update()
        return not self._closed.get()

    def _canvas_size(self) -> tuple[int, int]:
        return self._canvas.winfo_width(), self._canvas.winfo_height()

    def _draw(self, rgb: Bytes) -> None:
        from PIL import ImageTk

        self._drawn_size = width, height = self._canvas_size()
        scale = min(width / rgb.shape[1], height / rgb.shape[0])
        size = max(round(rgb.shape[1] * scale), 1), max(round(rgb.shape[0] * scale), 1)
        picture = ImageTk.PhotoImage(Image.fromarray(cv2.resize(rgb, size)), master=self._root)
        self._canvas.itemconfigure(self._item, image=picture)
        self._canvas.coords(self._item, width // 2, height // 2)
        self._picture = picture  # Tk shows it only as long as Python holds it


def _why_no_window(error: Exception) -> str:
    if display := os.environ.get("DISPLAY"):
        return f"no window opens on the display {display!r} ({error}): check DISPLAY"
    return "there is no display for the window: use a desktop or ssh -X, or write files with rgbdseg segment"
