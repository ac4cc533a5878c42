"""Make labelled sets from the outlines in outlines/ and the frames that they describe."""

import argparse
import json
import shutil
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.versions import check_version

OUTLINES = Path(__file__).parent / "outlines"
VERSION = 1
UNSCORED = 255

Rings = list[list[int]]  # each is x0, y0, x1, y1, ... in pixels; a ring inside another is a hole


def fill(labels: NDArray[np.uint8], rings: Rings, value: int) -> NDArray[np.uint8]:
    """Paint `rings` onto the (H, W) `labels` in place, and return them."""
    return cv2.fillPoly(labels, [np.array(ring, np.int32).reshape(-1, 2) for ring in rings], value)


def draw_labels(outline: dict[str, Any]) -> NDArray[np.uint8]:
    """The (H, W) labels of one frame: 0 is background, 255 is unscored, and objects count from 1."""
    labels = fill(np.zeros((outline["height"], outline["width"]), np.uint8), outline["unscored"], UNSCORED)
    for number, rings in enumerate(outline["objects"], 1):
        fill(labels, rings, number)
    return labels


def frame_files(source: Path, stem: str) -> dict[str, Path]:
    """The files of one frame, by the name of their folder."""
    return {path.parent.name: path for path in source.glob(f"*/{stem}.*")}


def draw_set(outlines: Path, frames: Path, target: Path) -> None:
    """Write the set that the file `outlines` describes into `target`, from its source under `frames`."""
    document = json.loads(outlines.read_text())
    check_version(document["version"], VERSION)
    source = frames / document["source"]
    files = {stem: frame_files(source, stem) for stem in document["frames"]}
    if missing := [stem for stem in files if "color" not in files[stem]]:
        raise FileNotFoundError(f"{source / 'color'} lacks {', '.join(missing)}")
    (target / "labels").mkdir(parents=True, exist_ok=True)
    for stem, outline in document["frames"].items():
        for folder in files[stem].keys() & {"color", "depth", "cameras"}:
            (target / folder).mkdir(exist_ok=True)
            shutil.copyfile(files[stem][folder], target / folder / files[stem][folder].name)
        if "objects" in outline:
            cv2.imwrite(str(target / "labels" / f"{stem}.png"), draw_labels(outline))
        else:  # the set's authors labelled it
            shutil.copyfile(files[stem]["labels"], target / "labels" / f"{stem}.png")
    if (source / "camera.json").exists():
        shutil.copyfile(source / "camera.json", target / "camera.json")
    supports = {stem: outline["support"] for stem, outline in document["frames"].items()}
    (target / "supports.json").write_text(json.dumps(supports) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frames", type=Path, help="the folder that holds scenes/, sequences/ and plants/")
    parser.add_argument("output", type=Path, help="receives one folder for each set")
    parser.add_argument("sets", nargs="*", help="names in outlines/ (default: all)")
    args = parser.parse_args()
    for name in args.sets or sorted(path.stem for path in OUTLINES.glob("*.json")):
        try:
            draw_set(OUTLINES / f"{name}.json", args.frames, args.output / name)
        except (OSError, ValueError) as error:
            raise SystemExit(f"{name}: {error}") from None


if __name__ == "__main__":
    main()
