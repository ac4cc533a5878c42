"""Fig. 4 of Wallenberg et al. 2011: five features, tuned on two frames and scored on the others.

It runs on rendered plants, and on OSD if its folder is given, with fragments kept and absorbed.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from rgbdseg import Potts, synthetic
from rgbdseg._base.arrays import Labels
from rgbdseg.evaluation.search import search
from rgbdseg.io.folders import labelled_frames
from rgbdseg.methods.base import Job, Method
from rgbdseg.metrics import consensus
from rgbdseg.pipeline import prepare

FEATURES = ("color", "depth", "gradient", "stacked", "channels")
FUSED = ("stacked", "channels")
FRAGMENTS = {"kept": 0, "absorbed": Potts().min_size}
PLANTS, TUNING_PLANTS = 14, (0, 2)  # the paper tunes on its first and third
TUNING_OSD = ("learn10", "learn40")
TRIALS_PER_SETTING = 20

Example = tuple[Job, Labels]


class Split(NamedTuple):
    tuning: list[Example]
    others: list[Example]


class Outcome(NamedTuple):
    method: Method
    tuning: np.ndarray
    others: np.ndarray


def plants(threads: int) -> Split:
    scenes = (synthetic.plant(seed) for seed in range(PLANTS))
    examples = [(prepare(scene.frame, threads=threads), scene.truth) for scene in scenes]
    others = [example for seed, example in enumerate(examples) if seed not in TUNING_PLANTS]
    return Split([examples[seed] for seed in TUNING_PLANTS], others)


def osd(folder: Path, threads: int) -> Split:
    frames = labelled_frames(folder)
    parts = [f for f in frames if f.name in TUNING_OSD], [f for f in frames if f.name.startswith("test")]
    if not all(parts):
        raise ValueError(f"{folder} is not OSD: it needs the frames {' and '.join(TUNING_OSD)}, and test*")
    # Unscored pixels have id 0, which consensus leaves out.
    return Split(*([(prepare(f.read(), threads=threads), f.read_truth()[0]) for f in part] for part in parts))


def scores(method: Method, examples: list[Example]) -> np.ndarray:
    return np.array([100 * consensus(method.run(job).labels, truth) for job, truth in examples])


def undivided(examples: list[Example]) -> float:
    """The score to beat: only objects are scored, so merging them with the background costs nothing."""
    return float(np.mean([100 * consensus(np.ones_like(truth), truth) for _, truth in examples]))


def run(split: Split, features: str, min_size: int, seed: int) -> Outcome:
    """As in the paper, h is tuned, and λ too where there is one."""
    names = ("scale", "depth_weight") if features in FUSED else ("scale",)
    best = search(
        Potts(features=features, min_size=min_size),
        {name: Potts.tunable[name] for name in names},
        lambda method: float(scores(method, split.tuning).mean()),
        trials=TRIALS_PER_SETTING * len(names),
        seed=seed,
    )
    return Outcome(best, scores(best, split.tuning), scores(best, split.others))


def report(title: str, outcomes: dict[str, Outcome]) -> None:
    print(f"\n{title}\n{'features':10}{'h':>7}{'lambda':>8}{'tuned on':>10}{'others':>8}")
    for features, (method, tuning, others) in outcomes.items():
        weight = f"{method.depth_weight:.2f}" if features in FUSED else "-"
        print(f"{features:10}{method.scale:7.2f}{weight:>8}{tuning.mean():10.1f}{others.mean():8.1f}")
    lead = outcomes["channels"].others - outcomes["stacked"].others
    print(
        f"channels beats stacked on {(lead > 0).sum()} of {lead.size} other frames; mean lead "
        f"{lead.mean():.1f}, standard error {lead.std(ddof=1) / lead.size**0.5:.1f}",
        flush=True,
    )


def plot(panels: dict[str, dict[str, Outcome]], path: Path) -> None:
    rows = len(panels) // len(FRAGMENTS)
    figure = Figure(figsize=(9, 3 * rows + 0.4), layout="constrained")
    grid = figure.subplots(rows, len(FRAGMENTS), sharey=True, squeeze=False)
    for axes, (title, outcomes) in zip(grid.flat, panels.items(), strict=True):
        for x, (_, tuning, others) in enumerate(outcomes.values()):
            marks = [
                axes.bar(x, others.mean(), color="#b9d3ea"),
                axes.scatter(x + np.linspace(-0.3, 0.3, others.size), others, s=8, color="#1f4e79"),
                axes.scatter([x] * tuning.size, tuning, marker="*", s=60, color="#d95f02"),
            ]
        axes.set(title=title, xticks=range(len(outcomes)), xticklabels=list(outcomes))
    for axes in grid[:, 0]:
        axes.set_ylabel("consensus (%)")
    names = "mean of the other frames", "each other frame", "frames tuned on"
    figure.legend(marks, names, loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--osd", type=Path, metavar="SET", help="the folder of the OSD frames")
    parser.add_argument("-o", "--output", type=Path, default="out/wallenberg.png", help="the plot to write")
    parser.add_argument("--seed", type=int, default=0, help="of the search")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    try:
        real = {"OSD": osd(args.osd, args.threads)} if args.osd else {}
        splits = {"rendered plants": plants(args.threads), **real}
        args.output.parent.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        raise SystemExit(str(error)) from None
    panels = {}
    for name, split in splits.items():
        print(f"\n{name}: one segment for the whole image scores {undivided(split.others):.1f} on the others")
        for fate, min_size in FRAGMENTS.items():
            title = f"{name}, fragments {fate}"
            panels[title] = {features: run(split, features, min_size, args.seed) for features in FEATURES}
            report(title, panels[title])
    plot(panels, args.output)
    print(f"\nwrote: {args.output}")


if __name__ == "__main__":
    main()
