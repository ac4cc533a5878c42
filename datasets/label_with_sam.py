"""Turn the prompts in prompts/ into the outlines and support planes in outlines/, with SAM 2."""

import argparse
import json
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from draw_outlines import OUTLINES, UNSCORED, VERSION, Rings, draw_labels, fill, frame_files
from rgbdseg._base.versions import check_version
from rgbdseg.methods import sam

PROMPTS = Path(__file__).parent / "prompts"
SPECK_SHARE = 0.015  # of an object: smaller pieces and holes are noise
TOLERANCE_PIXELS = 0.7
INLIER_METRES = 0.005
EXCESS_GREEN = 30

Json = dict[str, Any]
Image = NDArray[np.uint8]


class Picture:
    """A BGR picture, and SAM's embedding of `crop` (left, top, right, bottom), which is kept in `cache`."""

    def __init__(self, color: Image, crop: list[int] | None, cache: Path) -> None:
        self.color = color
        left, top, right, bottom = crop or (0, 0, color.shape[1], color.shape[0])
        self._window = np.s_[top:bottom, left:right]
        self._origin, self._size = (left, top), (right - left, bottom - top)
        if not cache.exists():
            torch.save(sam.embed(color[self._window][..., ::-1], bfloat16=True), cache)
        self._embedding = torch.load(cache)

    def blank(self) -> Image:
        return np.zeros(self.color.shape[:2], np.uint8)

    def mask(self, part: Json) -> Image:
        """A polygon as it stands, or SAM's mask for a box with points on and off the object."""
        if "polygon" in part:
            return fill(self.blank(), [part["polygon"]], 1)
        on, off = part.get("on", []), part.get("off", [])
        points = (np.reshape(part["box"] + on + off, (1, -1, 2)) - self._origin) / self._size
        kinds = [2, 3] + [1] * (len(on) // 2) + [0] * (len(off) // 2)
        logits = sam.decode(self._embedding, points, [kinds])[0][0, 0]
        left, top, right, bottom = part["box"]
        mask = self.blank()
        mask[self._window] = cv2.resize(logits, self._size) > 0
        return mask & cv2.rectangle(self.blank(), (left - 4, top - 4), (right + 4, bottom + 4), 1, -1)


def without_specks(mask: Image) -> Image:
    least = SPECK_SHARE * mask.sum()
    for _ in ("pieces", "holes"):
        _, pieces, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
        mask = 1 - mask * (stats[:, cv2.CC_STAT_AREA] >= least)[pieces]
    return mask


def leftover_green(color: Image, labels: Image, width: int) -> NDArray[np.bool_]:
    """Green areas, at least `width` pixels across, that no leaf claims: stems, buds and doubtful leaves."""
    blue, green, red = np.moveaxis(color.astype(int), -1, 0)
    leftover = (2 * green - red - blue > EXCESS_GREEN) & (green > np.maximum(red, blue + 20)) & (labels == 0)
    square = np.ones((width, width), np.uint8)
    wide = cv2.morphologyEx(leftover.astype(np.uint8), cv2.MORPH_OPEN, square)
    return (cv2.dilate(wide, square) > 0) & (labels == 0)


def trace(mask: NDArray[np.bool_]) -> Rings:
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    rings = (cv2.approxPolyDP(contour, TOLERANCE_PIXELS, closed=True) for contour in contours)
    return [ring.ravel().tolist() for ring in rings if cv2.contourArea(ring) > 4]


def outline_objects(prompt: Json, picture: Picture) -> Json:
    """Paint the unsure areas, the objects (smaller over larger) and the corrections, and trace them."""
    labels = picture.blank()
    for ring in prompt["unsure"]:
        fill(labels, [ring], UNSCORED)
    masks = [
        without_specks(np.maximum.reduce([picture.mask(part) for part in parts]))
        for parts in prompt["objects"]
    ]
    for number, mask in sorted(enumerate(masks, 1), key=lambda pair: -int(pair[1].sum())):
        labels[mask > 0] = number
    if "green_width" in prompt:
        labels[leftover_green(picture.color, labels, prompt["green_width"])] = UNSCORED
    for correction in prompt["corrections"]:
        labels[picture.mask(correction) > 0] = correction["label"]
    return {
        "height": labels.shape[0],
        "width": labels.shape[1],
        "unscored": trace(labels == UNSCORED),
        "objects": [trace(labels == number) for number in range(1, len(masks) + 1)],
    }


def fit_support(boxes: list[list[int]], depth: NDArray[np.uint16], camera: Json) -> list[float]:
    """The plane (a, b, c, d) through the depth (millimetres) in `boxes`, in metres, facing the camera."""
    chosen = np.zeros(depth.shape, bool)
    for left, top, right, bottom in boxes:
        chosen[top:bottom, left:right] = True
    v, u = np.nonzero(chosen & (depth > 0))
    rays = np.c_[(u - camera["cx"]) / camera["fx"], (v - camera["cy"]) / camera["fy"], np.ones(u.size)]
    z = depth[v, u] / 1000
    inliers = np.ones(z.size, bool)
    for _ in range(10):
        # Inverse depth is linear in the ray, and noise along the ray does not tilt this fit.
        plane = np.linalg.lstsq(rays[inliers], 1 / z[inliers], rcond=None)[0]
        distances = np.abs(z * (rays @ plane) - 1) / np.linalg.norm(plane)
        inliers = distances < max(INLIER_METRES, 2.5 * np.median(distances))
    return (np.r_[-plane, 1] / np.linalg.norm(plane)).round(5).tolist()


def label_frame(prompt: Json, source: Path, stem: str, cache: Path) -> Json:
    """One frame's outlines. Its embedding, and an overlay to check, go to `cache` with a suffix."""
    files = frame_files(source, stem)
    outline: Json = {"support": None}
    if prompt["support"]:
        camera = json.loads(files.get("cameras", source / "camera.json").read_text())
        depth = cv2.imread(str(files["depth"]), cv2.IMREAD_UNCHANGED)
        outline["support"] = fit_support(prompt["support"], depth, camera)
    if prompt["objects"]:
        color = cv2.imread(str(files["color"]))
        outline |= outline_objects(prompt, Picture(color, prompt.get("crop"), Path(f"{cache}.pt")))
        cv2.imwrite(f"{cache}.png", overlay(color, draw_labels(outline)))
    return outline


def overlay(color: Image, labels: Image) -> Image:
    """Objects tinted and edged in white, and unscored pixels striped."""
    tints = np.random.default_rng(1).integers(0, 256, (256, 3))
    picture = np.where(
        ((labels > 0) & (labels < UNSCORED))[..., None], 0.55 * color + 0.45 * tints[labels], color
    )
    picture[(labels == UNSCORED) & (np.indices(labels.shape).sum(0) % 6 == 0)] = (255, 0, 255)
    picture[labels != cv2.erode(labels, np.ones((2, 2), np.uint8))] = 255
    return picture.astype(np.uint8)


def write_set(path: Path, header: Json, frames: Json) -> None:
    """JSON with one frame on each line, so that a change to a frame shows as one line."""
    lines = ",\n".join(
        f"{json.dumps(stem)}:{json.dumps(frames[stem], separators=(',', ':'))}" for stem in frames
    )
    path.write_text(f'{json.dumps(header)[:-1]}, "frames": {{\n{lines}\n}}}}\n')


def write_outlines(name: str, source: str, frames: Json) -> None:
    ours = any("objects" in outline for outline in frames.values())
    credit = f"model-labelled, with {sam.MODEL}" if ours else "the authors'; planes are model-labelled"
    write_set(OUTLINES / f"{name}.json", {"version": VERSION, "source": source, "labels": credit}, frames)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frames", type=Path, help="the folder that holds scenes/, sequences/ and plants/")
    parser.add_argument("cache", type=Path, help="receives the embeddings, and overlays to check")
    parser.add_argument("sets", nargs="+", choices=sorted(path.stem for path in PROMPTS.glob("*.json")))
    args = parser.parse_args()
    sam.download()
    args.cache.mkdir(parents=True, exist_ok=True)
    for name in args.sets:
        prompts = json.loads((PROMPTS / f"{name}.json").read_text())
        check_version(prompts["version"], VERSION)
        frames = {
            stem: label_frame(prompt, args.frames / prompts["source"], stem, args.cache / f"{name}-{stem}")
            for stem, prompt in prompts["frames"].items()
        }
        write_outlines(name, prompts["source"], frames)


if __name__ == "__main__":
    main()
