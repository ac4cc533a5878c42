"""Write the sets that the leaf model is trained on besides the published ones.

    python datasets/leaf_sets.py DATA OUT

DATA is what rebuild.py wrote. OUT gains:

    fluorescence  Only blades of the middle plant are labelled there. Whatever else glows, such as stalks
                  and neighbours, becomes unscored, or it would be taught as background.
    scans         Every third one, since these are drawings and should not outweigh the photographs.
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
    frames = (
        files.read() for name, step in PLANTLESS.items() for files in list_frames(args.data / name)[::step]
    )
    for number, frame in enumerate(frames):
        write(args.out / "plantless", f"{number:03}", frame.color, frame.depth, np.zeros(frame.shape))


if __name__ == "__main__":
    main()
