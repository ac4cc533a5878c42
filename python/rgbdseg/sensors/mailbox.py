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

    def put(self, item: Item, *, wait: bool = False) -> None:
        """With `wait`, nothing is forgotten: this returns when there is room, or at the end."""
        with self._changed:
            if wait:
                self._changed.wait_for(lambda: len(self._items) != self._items.maxlen or self._end)
            self._items.append(item)
            self._changed.notify_all()

    def end(self, reason: BaseException) -> None:
        """Have `get` raise `reason` once the items have run out."""
        with self._changed:
            self._end = reason
            self._changed.notify_all()

    def get(self, timeout: float) -> Item | None:
        """The oldest item, or None if none came in time."""
        with self._changed:
            self._changed.wait_for(lambda: self._items or self._end, timeout)
            if self._items:
                self._changed.notify_all()
                return self._items.popleft()
            if self._end is not None:
                raise self._end
            return None
