"""Small things to do with sequences."""

from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def shared_start(sequences: Sequence[Sequence[object]]) -> int:
    """How many items at the start are the same in all."""
    columns = enumerate(zip(*sequences, strict=False))
    return next((index for index, items in columns if len(set(items)) > 1), min(map(len, sequences)))


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """Up to `most` of them, evenly spaced from the first to the last."""
    count = min(most, len(items))
    return [items[step * (len(items) - 1) // max(count - 1, 1)] for step in range(count)]
