"""Handing items from a thread that cannot wait to one that may be slow."""

from __future__ import annotations

import threading
from collections import deque
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Mailbox(Generic[Item]):
    """A queue that forgets its oldest items when full, and that can end with an exception."""

    def __init__(self, size: int) -> None:
        self._items: deque[Item] = deque(maxlen=size)
        self._end: BaseException | None = None
        self._changed = threading.Condition()

    def put(self, item: Item) -> None:
        with self._changed:
            self._items.append(item)
            self._changed.notify()

    def end(self, reason: BaseException) -> None:
        """Have `get` raise `reason` once the items have run out."""
        with self._changed:
            self._end = reason
            self._changed.notify()

    def get(self, timeout: float) -> Item | None:
        """The oldest item, or None if none came in time."""
        with self._changed:
            self._changed.wait_for(lambda: self._items or self._end, timeout)
            if self._items:
                return self._items.popleft()
            if self._end is not None:
                raise self._end
            return None
