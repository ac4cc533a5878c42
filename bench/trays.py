"""Trays tiled from photographs of single plants: the count of plants, and the error of their areas."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

import rgbdseg
from rgbdseg.io.folders import list_frames

ROWS, COLUMNS = 3, 4
MARGINS, TILE_SIDES = (0.04, 0.3), (160, 240, 400)  # around the largest plant, as a share of its span; pixels


def specimens(folder: Path) -> list[tuple[np.ndarray, np.ndarray]]:
    """The colour and foliage of each labelled plant that the picture's edge does not cut."""
    labelled = [files for files in list_frames(folder) if files.labels]
    pairs = [(files.read().color, files.read_truth()[0] > 0) for files in labelled]
    return [(color, mask) for color, mask in pairs if mask[2:-2, 2:-2].sum() == mask.sum() > 0]


def trays(plants: list, count: int, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Colour, and the plant of each pixel. Every other tray mixes ages; the rest hold plants of like size."""
    random = np.random.default_rng(seed)
    plants = sorted(plants, key=lambda plant: plant[1].sum())
    for number in range(count):
        first = 0 if number % 2 else random.integers(len(plants) * 2 // 3 + 1)
        pool = plants[first:] if number % 2 else plants[first : first + len(plants) // 3]
        chosen = [pool[i] for i in random.integers(len(pool), size=ROWS * COLUMNS)]
        boxes = np.array([cv2.boundingRect(mask.view(np.uint8)) for _, mask in chosen])
        span = round(boxes[:, 2:].max() * (1 + random.uniform(*MARGINS)))
        side = min(TILE_SIDES[number % len(TILE_SIDES)], span)
        tiles = []
        for id, ((color, mask), box) in enumerate(zip(chosen, boxes, strict=True), 1):
            both = np.pad(
                np.dstack([color, mask * np.uint8(255)]), ((span, span), (span, span), (0, 0)), "edge"
            )
            left, top = box[:2] + box[2:] // 2 + span - span // 2
            tile = cv2.resize(
                both[top : top + span, left : left + span], (side, side), None, 0, 0, cv2.INTER_AREA
            )
            tile[..., 3] = (tile[..., 3] > 127) * id
            tiles.append(np.rot90(tile, random.integers(4)))
        tray = np.vstack([np.hstack(tiles[row * COLUMNS :][:COLUMNS]) for row in range(ROWS)])
        yield np.ascontiguousarray(tray[..., :3]), tray[..., 3]


def area_errors(found: np.ndarray, truth: np.ndarray) -> list[float]:
    """For each true plant, the relative error in the area of the found plant that covers most of it."""
    errors = []
    for id in range(1, truth.max() + 1):
        shares = np.bincount(found[truth == id], minlength=2)[1:]
        errors.append(
            abs((found == shares.argmax() + 1).sum() / (truth == id).sum() - 1) if shares.any() else 1
        )
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="labelled photographs of one plant each")
    parser.add_argument("--trays", type=int, default=12)
    parser.add_argument("--seed", type=int, default=100, help="seeds under 100 were used for tuning")
    args = parser.parse_args()
    for folder in args.sets:
        counts, errors = [], []
        for color, truth in trays(specimens(folder), args.trays, args.seed):
            result = rgbdseg.segment(color, method="leaves")
            counts.append(len(result.plants()))
            errors += area_errors(result.plant_of[result.labels], truth)
        print(
            f"{folder.name}: {counts.count(ROWS * COLUMNS)} of {len(counts)} trays exact, "
            f"from {min(counts)} to {max(counts)} plants; median area error {np.median(errors):.1%}"
        )


if __name__ == "__main__":
    main()
