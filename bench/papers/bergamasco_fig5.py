"""Bergamasco's Fig. 5: the game on three sources of depth, and beside its rivals.

Each frame is scored with the settings that are best on the other frames.
"""

from pathlib import Path

import numpy as np
from bergamasco_trials import ENTRANTS, Case, Entrant
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from middlebury import SOURCES, make_parser, read_scenes
from threadpoolctl import threadpool_limits

from rgbdseg.io.folders import FrameFiles, labelled_frames

Scores = dict[str, list[float]]


def osd_case(files: FrameFiles) -> Case:
    frame, (truth, void) = files.read(), files.read_truth()
    # Floor and walls are cropped out of the depth, and would reward finding that crop.
    return Case(frame, truth, void | np.isnan(frame.depth))


def compare(title: str, names: list[str], trials: dict[str, tuple[Entrant, list[Case]]]) -> Scores:
    print(f"\n{title}\n{'':18}{'mean':>7}" + "".join(f"{name:>11}" for name in names) + "  best on all")
    scores = {}
    for label, (entrant, cases) in trials.items():
        scores[label], best = entrant.left_out(cases)
        figures = "".join(f"{value:11.3f}" for value in scores[label])
        setting = ", ".join(f"{name}={value:g}" for name, value in best.items())
        print(f"{label:18}{np.mean(scores[label]):7.3f}{figures}  {setting}", flush=True)
    return scores


def draw(axes: Axes, title: str, scores: Scores) -> None:
    axes.barh(list(scores), [np.mean(values) for values in scores.values()], color="#9ecae1")
    for row, values in enumerate(scores.values()):
        axes.plot(values, [row] * len(values), ".", color="#08306b")
    axes.invert_yaxis()
    axes.set_title(title, loc="left", size=10)
    axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--osd", type=Path, metavar="DIR", help="repeat the comparison on this labelled set")
    parser.add_argument("--every", type=int, default=10, metavar="N", help="use every Nth of its frames")
    args = parser.parse_args()
    try:
        osd = labelled_frames(args.osd)[:: args.every] if args.osd else []
    except (OSError, ValueError) as error:
        parser.error(str(error))
    if len(osd) == 1:
        parser.error("one frame leaves none to tune on: lower --every")
    scenes = read_scenes(args)
    names = [scene.name for scene in scenes]
    cases = {source: [Case(scene.frame(source), scene.outlines()) for scene in scenes] for source in SOURCES}
    experiments = {
        "The game, by source of depth": (names, {s: (ENTRANTS["game"], cases[s]) for s in SOURCES}),
        "Middlebury, model-labelled": (names, {n: (e, cases["truth"]) for n, e in ENTRANTS.items()}),
    }
    if osd:
        frames = [osd_case(files) for files in osd]
        trials = {name: (entrant, frames) for name, entrant in ENTRANTS.items()}
        experiments["OSD, on which the default method was trained"] = [files.name for files in osd], trials

    heights = [len(trials) for _, trials in experiments.values()]
    figure = Figure(figsize=(7, 1 + 0.32 * sum(heights)), layout="constrained")
    panels = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    for axes, (title, experiment) in zip(panels, experiments.items(), strict=True):
        draw(axes, title, compare(title, *experiment))
    panels[-1].set_xlabel("Hamming distance (lower is better): bars are means, dots are frames")
    figure.savefig(args.output / "bergamasco-fig5.png")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
