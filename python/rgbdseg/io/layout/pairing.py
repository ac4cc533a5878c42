"""Which files show the same frame."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence

from rgbdseg._base.sequences import shared_start
from rgbdseg.io.layout.names import ROLE_WORDS, Words, without
from rgbdseg.io.layout.walking import Entry

MOST_SECONDS_APART = 0.02
Partners = dict[int, list[Entry]]
"""By the index of a frame, the files that may be its partner."""


def pair_by_name(frames: Sequence[Entry], others: Sequence[Entry], dropped: Collection[str] = ()) -> Partners:
    """Equal stems, or else equal words once those for roles, and `dropped`, are taken out."""
    partners = _equal([entry.stem for entry in frames], [entry.stem for entry in others], others)
    if len(partners) < len(frames):
        taken = {entry.stem for found in partners.values() for entry in found}
        rest = [entry for entry in others if entry.stem not in taken]
        partners = _equal(_keys(frames, dropped), _keys(rest, dropped), rest) | partners
    return partners


def pair_loosely(frames: Sequence[Entry], others: Sequence[Entry]) -> Partners:
    """As `pair_by_name`. If that pairs nothing, by what the two kinds of name have in common."""
    return pair_by_name(frames, others) or next(filter(None, _looser(frames, others)), {})


def pair_with_parts(frames: Sequence[Entry], others: Sequence[Entry]) -> Partners:
    """The files whose name is a frame's and then a number, as with one mask for each object."""
    numbered = [
        (key[:-1], entry)
        for key, entry in zip(_keys(others), others, strict=True)
        if key and key[-1].isdecimal()
    ]
    return _equal(_keys(frames), [key for key, _ in numbered], [entry for _, entry in numbered])


def pair_by_time(
    first: Sequence[float], second: Sequence[float], farthest: float = MOST_SECONDS_APART
) -> dict[int, int]:
    """Indices into `second` by those into `first`. The closest pair first, and none is used twice."""
    order = sorted(range(len(second)), key=second.__getitem__)
    times = [second[index] for index in order]
    candidates = []
    for i, time in enumerate(first):
        middle = bisect_left(times, time)
        candidates += [(abs(second[j] - time), i, j) for j in order[max(middle - 3, 0) : middle + 3]]
    partners: dict[int, int] = {}
    taken = set()
    for gap, i, j in sorted(candidates):
        if gap <= farthest and i not in partners and j not in taken:
            partners[i] = j
            taken.add(j)
    return partners


def two_readings(what: str, first: object, second: object) -> ValueError:
    return ValueError(
        f"{first} and {second} could both be {what}: remove one, or pass it over with --ignore NAME"
    )


def _looser(frames: Sequence[Entry], others: Sequence[Entry]) -> Iterator[Partners]:
    ours, theirs = _keys(frames), _keys(others)
    shared = {word for key in ours for word in key} & {word for key in theirs for word in key}

    def common(keys: list[Words]) -> list[Words]:
        return [tuple(word for word in key if word in shared or word.isdecimal()) for key in keys]

    # "a" and "b" have nothing in common, which does not make them a pair; "image" and "lidar_depth" are one.
    if any(common(ours)) or not any(ours) or not any(theirs):
        yield _equal(common(ours), common(theirs), others)
    if min(len(ours), len(theirs)) > 1:
        yield _equal(_varying(ours), _varying(theirs), others)


def _varying(keys: list[Words]) -> list[Words]:
    """Without the words at either end that all have."""
    head = shared_start(keys)
    tail = shared_start([key[head:][::-1] for key in keys])
    return [key[head : len(key) - tail] for key in keys]


def _keys(entries: Sequence[Entry], dropped: Collection[str] = ()) -> list[Words]:
    words = ROLE_WORDS.union(dropped)
    return [without(entry.words, words) for entry in entries]


def _equal(ours: Sequence[Hashable], theirs: Sequence[Hashable], others: Sequence[Entry]) -> Partners:
    by_key = defaultdict(list)
    for key, entry in zip(theirs, others, strict=True):
        by_key[key].append(entry)
    counts = Counter(ours)
    return {index: by_key[key] for index, key in enumerate(ours) if key in by_key and counts[key] == 1}
