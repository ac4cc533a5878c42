"""Rebuild the benchmark and training sets from clones of their public sources.

For a source that is not there, it prints the command that clones it. docs/datasets.md has the details.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image

import decoding
from checkout import Checkout
from manifest import checksum, read_manifest
from sources import SETS, Origin

_MOST_DEPTH_ERROR = 0.02  # of the median: room for another rounding, but not for another unit
_open_checkout = cache(Checkout)


class Found(NamedTuple):
    path: str
    content: Any  # an array, or the bytes of a JPEG
    exact: bool


def find(
    checkout: Checkout, paths: Iterable[str], part: str, wanted: str, decode: Callable[[bytes, str], Any]
) -> list[Found]:
    """The one version that has the `wanted` checksum, or else the newest readable one of each path."""
    others: dict[str, Found] = {}
    for path in paths:
        for data in checkout.versions(path):
            try:
                content = decode(data, Path(path).suffix)
            except (OSError, ValueError, KeyError) as error:
                print(f"  cannot read a version of {path}: {error}")
                continue
            if checksum(part, content) == wanted:
                return [Found(path, content, True)]
            others.setdefault(path, Found(path, content, False))
    return list(others.values())


def only(found: list[Found], part: str) -> Found:
    if not found:
        raise LookupError(f"no {part} file was found")
    if len(found) > 1:
        raise LookupError(f"{len(found)} files could be its {part}, and none has the checksum")
    return found[0]


def gather(
    name: str, wanted: dict[str, Any], origin: Origin, checkout: Checkout, palette: dict[int, int]
) -> dict[str, Found]:
    """One frame's parts, by the name of their folder."""

    def decode_color(data: bytes, suffix: str) -> Any:
        if suffix == ".jpg":
            return data
        pixels = decoding.color(data, suffix)
        return cv2.resize(pixels, origin.size, interpolation=cv2.INTER_AREA) if origin.size else pixels

    pattern = origin.color_pattern(name)
    color = only(
        find(checkout, filter(pattern.fullmatch, checkout.paths), "color", wanted["color"], decode_color),
        "color",
    )
    shape = (
        decoding.color(color.content, ".jpg") if isinstance(color.content, bytes) else color.content
    ).shape[:2]
    decoders = {
        "depth": lambda data, suffix: decoding.depth(data, suffix, wanted["median_mm"]),
        "labels": lambda data, suffix: decoding.labels(data, suffix, shape, palette),
        "poses": lambda data, _: decoding.pose(data, name),
    }
    parts = {"color": color}
    for part, decode in decoders.items():
        if template := getattr(origin, part):
            glob = pattern.sub(template, color.path)
            paths = [path for path in checkout.paths if fnmatchcase(path, glob)]
            parts[part] = only(find(checkout, paths, part, wanted.get(part, ""), decode), part)
    if "depth" in parts:
        median, expected = decoding.median_depth(parts["depth"].content), wanted["median_mm"]
        if abs(median - expected) > _MOST_DEPTH_ERROR * expected:
            raise LookupError(f"its median depth is {median} mm, not {expected} mm")
    return parts


def write(folder: Path, name: str, parts: dict[str, Found]) -> None:
    for part, found in parts.items():
        (folder / part).mkdir(exist_ok=True)
        if part == "poses":
            np.savetxt(folder / part / f"{name}.txt", found.content, "%.8f")
        elif isinstance(found.content, bytes):
            (folder / part / f"{name}.jpg").write_bytes(found.content)
        else:
            Image.fromarray(found.content).save(folder / part / f"{name}.png")


def rebuild(entry: dict[str, Any], origins: list[Origin], clones: Path, target: Path) -> bool:
    """Write the frames of a manifest's `entry` to `target`, and print a report. True if none is missing."""
    if target.exists():
        raise FileExistsError(f"{target} exists: delete it to build it again")
    if absent := [origin.repository for origin in origins if not (clones / origin.repository).is_dir()]:
        commands = (f'git clone https://github.com/{name} "{clones / name}"' for name in absent)
        raise FileNotFoundError(f"run {' and '.join(commands)}")
    target.parent.mkdir(parents=True, exist_ok=True)
    written, differing, palette = 0, Counter[str](), dict[int, int]()
    with tempfile.TemporaryDirectory(dir=target.parent) as work:
        (folder := Path(work, "set")).mkdir()
        for name, wanted in entry["frames"].items():
            versions, causes = [], []
            for origin in origins:
                try:
                    versions.append(
                        gather(name, wanted, origin, _open_checkout(clones / origin.repository), palette)
                    )
                except LookupError as error:
                    causes.append(str(error))
            if not versions:
                print(f"  left out {name}: {'; '.join(causes)}")
                continue
            parts = max(versions, key=lambda parts: parts["color"].exact)
            write(folder, name, parts)
            written += 1
            differing.update(part for part, found in parts.items() if part in wanted and not found.exact)
        for path, camera in entry["cameras"].items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text(json.dumps(camera) + "\n", encoding="utf-8")
        if written:
            folder.rename(target)
    notes = [f"{part} differs from the checksum in {count}" for part, count in differing.items()]
    print(f"  {written} of {len(entry['frames'])} frames", *notes, sep="; ")
    return written == len(entry["frames"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"sets: {', '.join(SETS)}")
    parser.add_argument("clones", type=Path, help="the folder that holds each source as OWNER/NAME")
    parser.add_argument("output", type=Path, help="receives one folder for each set")
    parser.add_argument("sets", nargs="*", help="by default, all")
    args = parser.parse_args()
    if unknown := set(args.sets) - SETS.keys():
        parser.error(f"there is no set {min(unknown)}: choose from {', '.join(SETS)}")
    manifest, whole = read_manifest(), True
    for name in args.sets or SETS:
        print(name, flush=True)
        try:
            whole &= rebuild(manifest[name], SETS[name], args.clones, args.output / name)
        except OSError as error:
            print(f"  not built: {error}")
            whole = False
    return 0 if whole else 1


if __name__ == "__main__":
    raise SystemExit(main())
