"""Where frames are worked on: threads, since the heavy steps release the GIL, or a Dask cluster."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import cv2

from rgbdseg._base import versions
from rgbdseg._base.extras import require
from rgbdseg._base.memory import keep_freed_memory

Item = TypeVar("Item")
Value = TypeVar("Value")
_THREAD_NAME = "rgbdseg-batch"
_GRACE_SECONDS = 0.5
_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Pool:
    """`crashes` are the errors by which the executor says that a task kept killing its workers."""

    executor: futures.Executor
    workers: int
    crashes: tuple[type[Exception], ...] = ()
    _unfinished: set[futures.Future[Any]] = field(default_factory=set)

    def map(
        self, work: Callable[[Item], Value], items: Iterable[Item], crashed: Callable[[Item], Value]
    ) -> Iterator[Value]:
        """In order, and only a few items ahead of the reader, so that memory stays flat."""
        queue: deque[tuple[Item, futures.Future[Value]]] = deque()

        def oldest() -> Value:
            item, future = queue.popleft()
            while not future.done():  # on Windows, Ctrl-C does not break an endless wait
                futures.wait([future], timeout=0.2)
            self._unfinished.discard(future)
            try:
                return future.result()
            except self.crashes:
                return crashed(item)

        for item in items:
            future = self.executor.submit(work, item)
            self._unfinished.add(future)
            queue.append((item, future))
            if len(queue) >= 3 * self.workers:
                yield oldest()
        while queue:
            yield oldest()

    def close(self) -> None:
        """Drop what has not begun, and wait only briefly for the rest."""
        running = [future for future in self._unfinished if not future.cancel()]
        late = futures.wait(running, timeout=_GRACE_SECONDS).not_done
        self.executor.shutdown(wait=not late)


@contextmanager
def thread_pool(workers: int) -> Iterator[Pool]:
    pool = Pool(futures.ThreadPoolExecutor(workers, _THREAD_NAME), workers)
    keep_freed_memory()
    before = cv2.getNumThreads()
    cv2.setNumThreads(1)  # every core has a frame already
    try:
        yield pool
    finally:
        pool.close()
        if not threads_at_work():  # OpenCV's pool must not be resized while in use
            cv2.setNumThreads(before)


def threads_at_work() -> bool:
    """Whether frames are under way, as long ones still are after Ctrl-C."""
    return any(thread.name.startswith(_THREAD_NAME) for thread in threading.enumerate())


@contextmanager
def dask_pool(address: str, workers: int | None) -> Iterator[Pool]:
    distributed = require("distributed", "a scheduler", extra="dask")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OSError(f"no Dask scheduler answers at {address} ({error}): check the address") from None
    with client:
        for worker, version in client.run(_prepare_worker, on_error="return").items():
            if not isinstance(version, OSError) and version != versions.__version__:
                raise ValueError(
                    f"worker {worker} needs rgbdseg {versions.__version__}, but reports: {version}"
                )
        workers = workers or max(sum(client.nthreads().values()), 4)
        pool = Pool(client.get_executor(pure=False), workers, (distributed.KilledWorker,))
        try:
            yield pool
        except futures.CancelledError:
            raise OSError(f"the scheduler at {address} went away: start it, and run this again") from None
        finally:
            pool.close()


def _prepare_worker() -> str:
    cv2.setNumThreads(1)
    return versions.__version__
