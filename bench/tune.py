"""Search a small grid for the settings and background rule that give a peer its best overlap F."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from common import chosen_frames, limit_threads, make_parser
from peers.background import GreenRule, PlaneRule
from peers.base import Peer, Rule, Segmenter
from peers.dbscan import PlaneDbscan
from peers.graph import Graph
from peers.lccp import Lccp
from rgbdseg import Frame
from rgbdseg._base.arrays import Labels, Mask
from rgbdseg.metrics import overlap

Grid = dict[str, Sequence[object]]
Example = tuple[Frame, Labels, Mask]

PLANE_RULES: Grid = {"height": (0.002, 0.004, 0.008), "min_size": (500, 1500, 3000), "trim": (False, True)}
GREEN_RULES: Grid = {"excess": (20, 40, 60, 80), "min_size": (30, 100, 300), "trim": (False, True)}

# A starting point, the grid of rules, and grids of settings to search one after another.
SEARCHES: dict[str, tuple[Peer, Grid, list[Grid]]] = {
    "lccp": (
        Peer(Lccp(0.005, 0.015), PlaneRule()),
        PLANE_RULES,
        [
            {"voxel": (0.003, 0.004, 0.005, 0.0075)},
            {"seed": (0.01, 0.015, 0.02, 0.03)},
            {"tolerance": (7, 10, 15, 20)},
            {"k_factor": (0, 1)},
            {"min_segment": (0, 3, 10)},
            {"camera_transform": (False, True)},
        ],
    ),
    "opencv": (
        Peer(Graph(0.01, 3000, 1000, 3000), PlaneRule(trim=True)),
        PLANE_RULES,
        [
            {"depth_weight": (1000, 3000, 10000), "k": (1500, 3000, 6000)},
            {"sigma": (0.01, 0.5)},
            {"min_size": (200, 1000, 2000)},
        ],
    ),
    "open3d": (
        Peer(PlaneDbscan(), PlaneRule()),
        PLANE_RULES,
        [
            {"eps": (0.006, 0.008, 0.012), "min_points": (3, 6)},
            {"plane_distance": (0.003, 0.005, 0.008)},
            {"voxel": (0.003, 0.004, 0.005)},
        ],
    ),
    "opencv-green": (
        Peer(Graph(min_size=50), GreenRule(trim=True)),
        GREEN_RULES,
        [
            {"k": (10, 25, 50, 150), "lightness": (None, 0.3, 1)},
            {"sigma": (0.01, 0.5, 1), "min_size": (20, 50, 100, 200)},
        ],
    ),
}


def variants(settings: Any, grid: Grid) -> list[Any]:
    """The settings themselves come first, so that a search never ends worse than it began."""
    changed = (replace(settings, **dict(zip(grid, row, strict=True))) for row in product(*grid.values()))
    return list(dict.fromkeys((settings, *changed)))


def search(start: Peer, rules: Grid, stages: list[Grid], examples: list[Example]) -> tuple[Peer, float]:
    """After each grid of settings, the rule is chosen anew."""
    labels: dict[Segmenter, list[Labels]] = {}
    scores: dict[Peer, float] = {}

    def score(peer: Peer) -> float:
        if peer.segmenter not in labels:
            labels[peer.segmenter] = [peer.segmenter(frame) for frame, _, _ in examples]
        if peer not in scores:
            scores[peer] = mean_overlap_f(peer.rule, labels[peer.segmenter], examples)
            print(f"{100 * scores[peer]:5.1f} {peer.segmenter} {peer.rule}", flush=True)
        return scores[peer]

    best = start
    for grid in stages:
        best = max((Peer(segmenter, best.rule) for segmenter in variants(best.segmenter, grid)), key=score)
        best = max((Peer(best.segmenter, rule) for rule in variants(best.rule, rules)), key=score)
    return best, score(best)


def mean_overlap_f(rule: Rule, labels: list[Labels], examples: list[Example]) -> float:
    pairs = zip(labels, examples, strict=True)
    return float(
        np.mean([overlap(rule(frame, ids), truth, void=void).f for ids, (frame, truth, void) in pairs])
    )


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("peer", choices=SEARCHES)
    args = parser.parse_args()
    limit_threads(args.threads)
    examples = [(files.read(), *files.read_truth()) for files in chosen_frames(args, labelled=True)]
    best, score = search(*SEARCHES[args.peer], examples)
    print(f"best on {len(examples)} frames, with overlap F {100 * score:.1f}: {best}")


if __name__ == "__main__":
    main()
