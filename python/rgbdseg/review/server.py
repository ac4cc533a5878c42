"""Serving the page to this machine alone."""

from __future__ import annotations

import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FrameType

import cv2
import numpy as np
import uvicorn
from fastapi import FastAPI, HTTPException, Response
from nicegui import ui

from rgbdseg.geometry.frame import Frame
from rgbdseg.results.seams import part_between
from rgbdseg.review.desk import Desk
from rgbdseg.review.guard import guarded
from rgbdseg.review.page import Page

_LOOPBACK = "127.0.0.1"
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 95]


def serve(
    desk: Desk, *, port: int, first: int, by_confidence: bool, on_ready: Callable[[str], object]
) -> None:
    """Until Ctrl-C. Port 0 is any free one. `on_ready` gets the page's address."""
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise OSError(f"port {port} cannot be used ({error.strerror}): give another, or none") from None
    # Accepted sockets inherit this. Without it, each small answer can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    _warm_up()
    app = guarded(_make_app(desk, first, by_confidence))
    config = uvicorn.Config(
        app, log_level="warning", ws_per_message_deflate=False, timeout_graceful_shutdown=2
    )
    with listener, suppress(KeyboardInterrupt):
        on_ready(f"http://{_LOOPBACK}:{listener.getsockname()[1]}/")
        _Server(config, desk).run([listener])


def _warm_up() -> None:
    """The first seam loads SciPy and builds OpenCV's colour tables, which no click should wait for."""
    part_between(Frame(np.zeros((4, 4), np.uint8)), np.ones((4, 4), bool), (0, 0), (3, 3))


def _make_app(desk: Desk, first: int, by_confidence: bool) -> FastAPI:
    app, numbers = FastAPI(openapi_url=None), range(len(desk.results))

    @app.get("/photo/{number}")
    def photo(number: int) -> Response:
        if (draft := desk.in_use(number)) is None:
            raise HTTPException(404)
        jpeg = cv2.imencode(".jpg", draft.current.result.frame.color[..., ::-1], _JPEG)[1]
        return Response(jpeg.tobytes(), media_type="image/jpeg", headers={"Cache-Control": "no-store"})

    @ui.page("/", response_timeout=60)
    async def page(frame: int = first) -> None:
        Page(desk, frame if frame in numbers else first, by_confidence=by_confidence)

    ui.run_with(
        app, title="rgbdseg review", dark=True, tailwind=False, reconnect_timeout=30,
        binding_refresh_interval=None, gzip_middleware_factory=None, show_welcome_message=False,
    )  # fmt: skip
    return app


class _Server(uvicorn.Server):
    """Ctrl-C drops unsaved corrections only after it has warned of those very ones."""

    def __init__(self, config: uvicorn.Config, desk: Desk) -> None:
        super().__init__(config)
        self._desk = desk
        self._warned_of: list[object] = []

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        unsaved: list[object] = [draft.current for draft in self._desk.unsaved.values()]
        names = ", ".join(self._desk.names[number] for number in self._desk.unsaved)
        if unsaved and sig == signal.SIGINT and unsaved != self._warned_of:
            self._warned_of = unsaved
            print(
                f"\nunsaved: {names}. Save in the page, or press Ctrl-C again to drop them.", file=sys.stderr
            )
            return
        if unsaved:
            print(f"\ndropped: the unsaved corrections of {names}", file=sys.stderr)
        super().handle_exit(sig, frame)
