"""How many leaves are found and keep their id from one day to the next, and how well plants keep theirs."""

import argparse
import time
from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path

import cv2
import numpy as np

import rgbdseg
from rgbdseg import Frame, Segmentation
from rgbdseg.io.folders import list_frames
from rgbdseg.io.layout.dating import in_series

SMALL = 0.1  # of the day's largest leaf
ROWS, COLUMNS, SHRINK = 3, 4, 0.5
SPACING = 0.75  # of the median span of the plants on the last day, so that they grow into each other


def series_of(folder: Path) -> list[list[tuple[Frame, np.ndarray | None, np.ndarray | None]]]:
    """Each day's frame, true leaves and unscored pixels."""
    return [
        [(files.read(), *(files.read_truth() if files.labels else (None, None))) for files in own]
        for _, own in groupby(in_series(list_frames(folder)), key=lambda files: files.series)
    ]


def as_result(frame: Frame, truth: np.ndarray) -> Segmentation:
    """The true leaves, under ids that say nothing."""
    ids, labels = np.unique(truth, return_inverse=True)
    table = np.append(1, np.random.default_rng(ids.size).permutation(ids.size - 1) + 2).astype(np.int32)
    is_object = np.arange(ids.size + 1) > 1
    return Segmentation(
        frame, table[labels].reshape(truth.shape), is_object, is_object * np.float32(1), None, True
    )


def track(results: list[Segmentation], seconds: list[float], **options) -> list[Segmentation]:
    tracker, tracked = rgbdseg.Tracker("leaves", **options), []
    for result in results:
        start = time.process_time()
        tracked.append(tracker.follow(result))
        seconds.append(time.process_time() - start)
    return tracked


def matches(truth: np.ndarray, found: np.ndarray) -> dict[int, tuple[int, float, int]]:
    """For each true id: the found one that covers most of it, their intersection over union, and its area."""
    areas, best = np.bincount(found.ravel(), minlength=2), {}
    for id in np.unique(truth[truth > 0]).tolist():
        shares = np.bincount(found[truth == id], minlength=2)
        other = shares[1:].argmax() + 1
        best[id] = other, shares[other] / (shares.sum() + areas[other] - shares[other]), shares.sum()
    return best


def steps(truths: list[np.ndarray], founds: list[np.ndarray]) -> Iterator[tuple[bool, bool, bool]]:
    """For each leaf on two days in a row: is it found on both, with one id, and is it small on either?"""
    for days in pairwise(map(matches, truths, founds)):
        largest = [max((area for *_, area in day.values()), default=1) for day in days]
        for id in days[0].keys() & days[1].keys():
            ids, overlaps, areas = zip(*(day[id] for day in days), strict=True)
            yield min(overlaps) > 0.5, ids[0] == ids[1], min(np.divide(areas, largest)) < SMALL


def describe(rows: list[tuple[bool, bool, bool]]) -> str:
    found, same, small = np.array(rows).T
    kept = found & same
    return (
        f"{kept.mean():.1%} of {kept.size} found and kept, {kept[~small].mean():.1%} of the "
        f"{sum(~small)} that are not small; {found.mean():.1%} found, of which {same[found].mean():.1%} kept"
    )


def score_leaves(name: str, series: list) -> None:
    for given in (True, False):
        rows, seconds = [], []
        for days in series:
            results = [
                as_result(*day[:2]) if given else rgbdseg.segment(day[0], method="leaves") for day in days
            ]
            founds = [
                result.objects * ~day[2] for result, day in zip(track(results, seconds), days, strict=True)
            ]
            rows += steps([truth for _, truth, _ in days], founds)
        print(
            f"{name}, {'true masks' if given else 'end to end'}: "
            f"{describe(rows)}; {1000 * np.median(seconds):.0f} ms"
        )


def score_unlabelled(name: str, series: list) -> None:
    """Without truth, an id that goes on is not known to be the right one."""
    for days in series:
        tracked = track([rgbdseg.segment(frame, method="leaves") for frame, *_ in days], [])
        plants = [{plant["plant_id"] for plant in result.plants()} for result in tracked]
        leaves = [set(np.flatnonzero(result.is_object)) for result in tracked]
        going_on = sum(len(a & b) for a, b in pairwise(leaves)) / sum(map(len, leaves[:-1]))
        print(
            f"{name}: {' '.join(str(len(day)) for day in plants)} plants, "
            f"{len(set.intersection(*plants))} with one id on every day; "
            f"{going_on:.1%} of the leaves' ids go on to the next day"
        )


def tray_days(series: list, seed: int) -> list[tuple[Frame, np.ndarray]]:
    """Plants pasted into a tray that is put back up to a fifth of a pot off, and turned by up to 4 degrees.

    In the true ids, the hundreds are the pot's number. One pot is empty.
    """
    random = np.random.default_rng(seed)
    count = min(map(len, series))
    pitch = (
        SHRINK
        * SPACING
        * np.median([max(cv2.boundingRect(np.uint8(own[count - 1][1] > 0))[2:]) for own in series])
    )
    size = round((COLUMNS + 1) * pitch), round((ROWS + 1) * pitch)
    pots = random.permutation(ROWS * COLUMNS)[1:]
    planted = [
        (pot, series[random.integers(len(series))], np.exp(2j * np.pi * random.random())) for pot in pots
    ]
    days = []
    for day in range(count):
        ground = np.median(series[0][day][0].color.reshape(-1, 3), axis=0)
        color, truth = np.full((*size[::-1], 3), ground, np.uint8), np.zeros(size[::-1], np.int32)
        turn, shift = np.exp(1j * np.radians(random.uniform(-4, 4))), complex(*random.uniform(-0.2, 0.2, 2))
        for pot, own, spin in planted:
            place = complex(pot % COLUMNS - (COLUMNS - 1) / 2, pot // COLUMNS - (ROWS - 1) / 2) * turn + shift
            factor, heart = SHRINK * spin * turn, complex(*np.argwhere(own[0][1] > 0).mean(axis=0)[::-1])
            offset = complex(*size) / 2 + pitch * place - factor * heart
            matrix = np.array(
                [[factor.real, -factor.imag, offset.real], [factor.imag, factor.real, offset.imag]]
            )
            leaves = cv2.warpAffine(np.uint8(own[day][1]), matrix, size, flags=cv2.INTER_NEAREST)
            color[leaves > 0] = cv2.warpAffine(own[day][0].color, matrix, size)[leaves > 0]
            truth[leaves > 0] = 100 * (pot + 1) + leaves[leaves > 0].astype(np.int32)
        days.append((Frame(color), truth))
    return days


def score_trays(name: str, series: list, seeds: range) -> None:
    trays = [tray_days(series, seed) for seed in seeds]
    for given in (True, False):
        plain = [
            [as_result(*day) if given else rgbdseg.segment(day[0], method="leaves") for day in days]
            for days in trays
        ]
        for label, options in (
            ("each day alone", None),
            ("tracked", {}),
            ("with a grid", {"grid": (ROWS, COLUMNS)}),
        ):
            exact, overlaps, steady, rows = [], [], [], []
            for days, results in zip(trays, plain, strict=True):
                results = results if options is None else track(results, [], **options)
                truths = [truth for _, truth in days]
                found = [
                    matches(t // 100, r.plant_of[r.labels]) for t, r in zip(truths, results, strict=True)
                ]
                exact += [len(result.plants()) == len(found[0]) for result in results]
                overlaps += [overlap for _, overlap, _ in found[-1].values()]
                steady += [len({day[pot][0] for day in found}) == 1 for pot in found[0]]
                rows += steps(truths, [result.objects for result in results])
            ids = f"; {np.mean(steady):.1%} of plants have one id throughout; leaves: {describe(rows)}"
            print(
                f"trays of {name}, {'true masks' if given else 'end to end'}, {label}: "
                f"exact count on {np.mean(exact):.0%} of days; "
                f"a plant's IoU on the last is {np.mean(overlaps):.1%}{'' if options is None else ids}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path, help="series of days; any labels must keep their ids")
    parser.add_argument("--trays", type=Path, metavar="SET", help="also paste these single plants into trays")
    parser.add_argument("--seed", type=int, default=100, help="seeds under 100 were used for tuning")
    args = parser.parse_args()
    for folder in args.sets:
        series = series_of(folder)
        (score_unlabelled if series[0][0][1] is None else score_leaves)(folder.name, series)
    if args.trays:
        score_trays(args.trays.name, series_of(args.trays), range(args.seed, args.seed + 4))


if __name__ == "__main__":
    main()
