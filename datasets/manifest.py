"""Record the frames, cameras and checksums of finished sets in manifest.json, for rebuild.py to aim at."""

import argparse
import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import decoding
from rgbdseg._base.versions import check_version
from sources import SETS

MANIFEST = Path(__file__).with_name("manifest.json")
VERSION = 1


def checksum(part: str, content: bytes | NDArray[Any]) -> str:
    """Of a JPEG's bytes, since decoders differ, and else of the pixels. Labels may be numbered in any way."""
    if not isinstance(content, bytes):
        if part == "labels":
            ids, first, indices = np.unique(content, return_index=True, return_inverse=True)
            content = np.where(np.isin(ids, (0, decoding.UNSCORED)), ids, 256 + first)[indices]
        content = content.astype("<u4").tobytes()
    return hashlib.sha256(content).hexdigest()[:10]


def describe(folder: Path) -> dict[str, Any]:
    """A set's entry: its camera files, and for each frame the checksums and the median depth."""
    frames: dict[str, dict[str, Any]] = {}
    for path in sorted(folder.glob("color/*")):
        data = path.read_bytes()
        pixels = data if path.suffix == ".jpg" else decoding.color(data, path.suffix)
        frame = frames[path.stem] = {"color": checksum("color", pixels)}
        for part in ("depth", "labels"):
            if (other := folder / part / f"{path.stem}.png").exists():
                pixels = np.asarray(Image.open(other))
                frame[part] = checksum(part, pixels)
                if part == "depth":
                    frame["median_mm"] = decoding.median_depth(pixels)
    cameras = [*folder.glob("camera.json"), *sorted(folder.glob("cameras/*.json"))]
    stated = {path.relative_to(folder).as_posix(): json.loads(path.read_bytes()) for path in cameras}
    return {"cameras": stated, "frames": frames}


def read_manifest() -> dict[str, Any]:
    document = json.loads(MANIFEST.read_bytes())
    check_version(document["version"], VERSION)
    return document["sets"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of sets; those that it lacks keep their entries")
    data = parser.parse_args().data
    sets = read_manifest() | {name: describe(data / name) for name in SETS if (data / name).is_dir()}
    text = json.dumps({"version": VERSION, "sets": sets})
    MANIFEST.write_text(text.replace("}, ", "},\n") + "\n", encoding="utf-8")  # a frame a line


if __name__ == "__main__":
    main()
