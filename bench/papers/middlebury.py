"""The seven outlined Middlebury scenes, with depth from each source."""

import argparse
import hashlib
import json
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np

from rgbdseg import Frame, stereo
from rgbdseg._base.arrays import Floats, Labels
from rgbdseg._base.atomic import write_file

OUTLINES = json.loads(Path(__file__).with_name("middlebury_outlines.json").read_bytes())["scenes"]
SOURCES = ("truth", *stereo.MATCHERS)


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("middlebury", type=Path, help=f"a folder of third-size scenes: {', '.join(OUTLINES)}")
    parser.add_argument("-o", "--output", type=Path, default=Path("out"), help="for plots and cached matches")
    return parser


class Scene:
    def __init__(self, folder: Path, cache: Path) -> None:
        self.name, self.pair, self._cache = folder.name, stereo.read_middlebury(folder), cache
        if self.pair.truth is None or len(self.pair.left) != 370:
            raise ValueError(f"{folder} must be the third-size scene, with its disp1.png")

    def outlines(self) -> Labels:
        labels = np.zeros(self.pair.left.shape[:2], np.int32)
        for index, polygon in enumerate(OUTLINES[self.name].values(), 1):
            cv2.fillPoly(labels, [np.array(polygon, np.int32)], index)
        return labels

    def disparity(self, source: str) -> Floats:
        pair = self.pair
        if source == "truth":
            return pair.truth
        path = self._cache / f"{self.name}-{source}-{_matcher_version()}.npy"
        if not path.exists():
            data = BytesIO()
            np.save(data, stereo.match(pair.left, pair.right, source, max_disparity=pair.max_disparity))
            write_file(path, data.getvalue())
        return np.load(path)

    def frame(self, source: str) -> Frame:
        return stereo.to_frame(self.pair.left, self.disparity(source), self.pair.rig)


def read_scenes(args: argparse.Namespace) -> list[Scene]:
    try:
        return [Scene(args.middlebury / name, args.output / "cache") for name in OUTLINES]
    except (OSError, ValueError) as error:
        raise SystemExit(str(error)) from None


def _matcher_version() -> str:
    """So that a change to a matcher is never scored from the cache."""
    files = (
        Path(stereo.__file__).with_name(f"{name}.py") for name in ("matching", "costs", *stereo.MATCHERS)
    )
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:8]
