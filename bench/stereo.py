"""Score each stereo matcher on Middlebury scenes, and the default method on the depth that it gives."""

import numpy as np

import rgbdseg
from common import limit_threads
from papers.middlebury import SOURCES, make_parser, read_scenes
from rgbdseg import stereo
from rgbdseg._base.atomic import write_file
from rgbdseg.io.images import encode_color
from rgbdseg.results.drawing import overlay

COLUMNS = ("bad %", "wrong %", "missing %", "Hamming", "segments", "objects")


def main() -> None:
    args = make_parser(__doc__).parse_args()
    limit_threads(1)
    scenes, sheet = read_scenes(args), []
    for source in SOURCES:
        print(f"{source:12}" + "".join(f"{column:>11}" for column in COLUMNS))
        rows, pictures = {}, []
        for scene in scenes:
            bad = stereo.bad_pixels(scene.disparity(source), scene.pair.truth)
            result = rgbdseg.segment(scene.frame(source), threads=1)
            distance = rgbdseg.metrics.hamming(result.labels, scene.outlines())
            shares = 100 * bad.rate, 100 * bad.wrong, 100 * bad.missing
            rows[scene.name] = (*shares, distance, result.labels.max(), result.is_object.sum())
            pictures.append(overlay(scene.pair.left, result.labels, result.objects))
        rows["mean"] = np.mean(list(rows.values()), axis=0)
        for name, row in rows.items():
            print(f"  {name:10}" + "".join(f"{value:11.3g}" for value in row), flush=True)
        sheet.append(np.hstack(pictures))
    write_file(args.output / "stereo.png", encode_color(np.vstack(sheet)))


if __name__ == "__main__":
    main()
