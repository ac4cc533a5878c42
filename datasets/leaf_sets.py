"""Write the sets that the leaf model is trained on besides the published ones.

    python datasets/leaf_sets.py DATA OUT

DATA is what rebuild.py wrote. OUT gains:

    fluorescence  Only blades of the middle plant are labelled there. Whatever else glows, such as stalks
                  and neighbours, becomes unscored, or it would be taught as background.
    scans         Every third one, since these are drawings and should not outweigh the photographs.
    lettuce       Heads found by their colour, and cut into arbitrary pieces of a leaf's size. They teach what
                  red and crinkled foliage looks like. One day is left out, for the tests.
    plantless     Rooms and tables, with labels that say that there is no leaf.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from rgbdseg import Frame
from rgbdseg.io.folders import labelled_frames, list_frames
from rgbdseg.io.frames import write_frame

UNSCORED = 255
GLOW = 0.55  # of the labelled leaves' median brightness
TRAY_ROWS = np.s_[74:410]
SENSOR = np.s_[242:270, 395:445]  # a coloured thing that lies on the trays
LEAST_HEAD_AREA, PIECE_AREA = 170, 220  # in pixels
LETTUCE_TEST_DAY = "2024-03-16"
# Each folder, and the step between the frames taken from it.
PLANTLESS = {
    "osd": 4,
    "scenes/nyu_rooms": 1,
    "scenes/arc_totes": 1,
    "scenes/cleargrasp": 2,
    "scenes/icbin": 2,
    "scenes/linemod": 1,
    "scenes/metal_and_glass": 1,
    "scenes/single_objects": 2,
    "scenes/ycbv": 1,
    "scenes/desk": 1,
    "scenes/floor": 1,
    "scenes/jsk_shelf": 1,
    "scenes/packed_cartons": 1,
    "scenes/packed_tote": 1,
    "scenes/rutgers_table": 1,
}


def write(folder: Path, name: str, color: np.ndarray, depth: np.ndarray | None, labels: np.ndarray) -> None:
    """Without a camera, since the frames of one folder come from many."""
    write_frame(folder, name, Frame(color, depth, depth_scale=1))
    (folder / "labels").mkdir(exist_ok=True)
    cv2.imwrite(str(folder / "labels" / f"{name}.png"), labels.astype(np.uint8))  # 255 is unscored in 8 bits


def lettuce_labels(color: np.ndarray) -> np.ndarray:
    """The trays are pale and bluish, and have small round holes."""
    smooth = cv2.GaussianBlur(color, (3, 3), 0).astype(int)
    pale = np.quantile(smooth[..., 2], 0.9)
    coloured = (smooth[..., 2] < 0.62 * pale) & (smooth[..., :2].max(axis=2) > 1.25 * smooth[..., 2])
    coloured[SENSOR] = False
    opened = cv2.morphologyEx(coloured.view(np.uint8), cv2.MORPH_OPEN, np.ones((4, 4)))
    _, parts, stats, _ = cv2.connectedComponentsWithStats(
        cv2.morphologyEx(opened, cv2.MORPH_CLOSE, np.ones((3, 3)))
    )
    heads = (parts > 0) & (stats[parts, cv2.CC_STAT_AREA] > LEAST_HEAD_AREA)
    seeds = np.random.default_rng(0).random(heads.shape) > 1 / PIECE_AREA
    pieces = cv2.distanceTransformWithLabels(
        seeds.view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )[1]
    return pieces * heads


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    for number, files in enumerate(labelled_frames(args.data / "plants/fluorescence")):
        color, (truth, _) = files.read().color, files.read_truth()
        light = cv2.GaussianBlur(color[..., 1], (3, 3), 0)
        labels = np.where((truth == 0) & (light > GLOW * np.median(light[truth > 0])), UNSCORED, truth)
        write(args.out / "fluorescence", f"{number:03}", color, None, labels)
    for files in labelled_frames(args.data / "plants/scans")[::3]:
        frame, (truth, void) = files.read(), files.read_truth()
        write(args.out / "scans", files.name, frame.color, frame.depth, np.where(void, UNSCORED, truth))
    for files in list_frames(args.data / "plants/lettuce"):
        if not files.name.startswith(LETTUCE_TEST_DAY):
            whole = files.read()
            frame = Frame(whole.color[TRAY_ROWS], whole.depth[TRAY_ROWS])
            write_frame(args.out / "lettuce", files.name, frame, lettuce_labels(frame.color))
    frames = (
        files.read() for name, step in PLANTLESS.items() for files in list_frames(args.data / name)[::step]
    )
    for number, frame in enumerate(frames):
        write(args.out / "plantless", f"{number:03}", frame.color, frame.depth, np.zeros(frame.shape))


if __name__ == "__main__":
    main()
