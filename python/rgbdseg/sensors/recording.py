"""Saving a stream of frames as a folder that `list_frames` reads back."""

from __future__ import annotations

import csv
import shutil
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from rgbdseg._base.atomic import PathLike, blamed_on, check_writable, make_folder, write_files
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.io.frame_writing import CAMERA_FILE
from rgbdseg.io.frames import write_frame
from rgbdseg.io.timestamps import TIMESTAMPS_FILE

_WRITERS = 3  # one thread cannot count on encoding PNGs at a camera's rate
_MOST_PENDING = 60


class Recording:
    """Writes frames to a new or empty folder, in the background. Use it in a `with` block.

    Leaving the block, for any reason, finishes the frames that were added. Ctrl-C cannot cut one short,
    since the main thread writes none.
    """

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)
        self.saved = 0
        self._is_new = not self.folder.exists()
        if not self._is_new and (not self.folder.is_dir() or any(self.folder.iterdir())):
            raise FileExistsError(
                f"{folder} exists and is not an empty folder: record into a new one, or give --overwrite"
            )
        check_writable(self.folder / TIMESTAMPS_FILE)
        self.folder.mkdir(parents=True, exist_ok=True)
        self._write_row("x", "name", "timestamp")  # of two recorders that start together, one fails here
        self._pool = ThreadPoolExecutor(_WRITERS)
        self._pending: deque[Future[None]] = deque()
        self._camera: Camera | None = None

    def add(self, frame: Frame) -> None:
        """Waits if the disk is far behind, and raises if an earlier frame could not be written."""
        if frame.name is None or frame.timestamp is None:
            raise ValueError("a frame needs a name and a timestamp to be recorded: give them to Frame")
        previous = self._pending[-1] if self._pending else None
        if previous is not None and frame.camera != self._camera:
            raise ValueError(f"the camera changes at frame {frame.name}, but a recording holds only one")
        self._camera = frame.camera
        self._pending.append(self._pool.submit(self._write, frame.name, frame, previous))
        while len(self._pending) > _MOST_PENDING or (len(self._pending) > 1 and self._pending[0].done()):
            self._pending.popleft().result()

    def move_to(self, folder: Path) -> None:
        """Once finished, take the place of the recording in `folder`, whose other files stay."""
        times = folder / TIMESTAMPS_FILE
        lines = times.read_text("utf-8", "replace").splitlines() if times.exists() else []
        earlier = {row[0] for row in csv.reader(lines[1:]) if row}
        new = [path.relative_to(self.folder) for path in self.folder.rglob("*") if path.is_file()]
        for name in new:
            make_folder((folder / name).parent)
            shutil.move(self.folder / name, folder / name)
        old = [
            path
            for part in ("color", "depth", "poses")
            for path in folder.glob(f"{part}/*")
            if path.stem in earlier
        ]
        for path in {*old, folder / CAMERA_FILE}.difference(folder / name for name in new):
            path.unlink(missing_ok=True)
        shutil.rmtree(self.folder)
        self.folder = folder

    def __enter__(self) -> Recording:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown()
        if not self.saved and not any(self.folder.glob("*/*")):  # nothing is left in the way of another try
            for part in filter(Path.is_dir, self.folder.iterdir()):
                part.rmdir()
            (self.folder / TIMESTAMPS_FILE).unlink()
            if self._is_new:
                self.folder.rmdir()
        for future in self._pending:
            future.result()

    def _write(self, name: str, frame: Frame, previous: Future[None] | None) -> None:
        if frame.pose is not None:
            rows = "".join(" ".join(map(repr, row)) + "\n" for row in frame.pose.tolist())
            write_files(self.folder, {f"poses/{name}.txt": rows.encode()})
        write_frame(self.folder, name, frame, exact=True)
        if previous is not None:
            previous.exception()  # waits, to keep the rows in order
        self._write_row("a", name, f"{frame.timestamp:.6f}")
        self.saved += 1

    def _write_row(self, mode: str, *cells: str) -> None:
        path = self.folder / TIMESTAMPS_FILE
        with blamed_on(path), path.open(mode, encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerow(cells)
