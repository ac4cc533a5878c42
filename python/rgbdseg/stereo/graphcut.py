"""Stereo by graph cuts, with the expansion moves of Boykov, Veksler and Zabih (2001).

The energy is each pixel's matching cost, plus a truncated linear penalty on the step between neighbours
that is lighter across colour edges.
"""

import cv2
import numpy as np

from rgbdseg._base import extras
from rgbdseg._base.arrays import Bytes, Floats, Labels, Mask
from rgbdseg.stereo.costs import MatchingCost

_SWEEPS = 2
_STEP_CAP = 4  # a larger jump costs no more
_SMOOTHNESS, _SMOOTHNESS_AT_EDGES, _EDGE_CONTRAST = 12, 4, 10
_NEIGHBOURS = (np.s_[:, :-1], np.s_[:, 1:]), (np.s_[:-1, :], np.s_[1:, :])


def graph_cut(left: Bytes, right: Bytes, max_disparity: int) -> Floats:
    matching = MatchingCost(left, right)
    contrasts = (cv2.absdiff(left[p], left[q]).max(axis=2) for p, q in _NEIGHBOURS)
    weights = [
        np.where(contrast < _EDGE_CONTRAST, _SMOOTHNESS, _SMOOTHNESS_AT_EDGES).astype(np.int32)
        for contrast in contrasts
    ]
    labels, costs = np.zeros(left.shape[:2], np.int32), matching.at(0)
    # In shuffled order the first few moves already span the range, which leaves the others little to do.
    order = np.random.default_rng(0).permutation(max_disparity + 1)
    for _ in range(_SWEEPS):
        for label in order.tolist():
            expand(labels, costs, label, matching.at(label), weights)
        used = np.unique(labels)
        order = order[np.isin(order, [used - 1, used, used + 1])]
    # Whole pixels would cut slopes into terraces; smooth those, and leave the jumps.
    disparity = np.asarray(cv2.bilateralFilter(labels.astype(np.float32), 11, 1.5, 4), np.float32)
    disparity[(labels == 0) | _outbid(labels, costs)] = np.nan
    return disparity


def expand(labels: Labels, costs: Labels, label: int, offered: Labels, weights: list[Labels]) -> None:
    """Give `label` to the set of pixels that lowers the energy most. Updates `labels` and `costs`.

    `costs` and `offered` are each pixel's matching cost now and at `label`; `weights` are those of the
    bonds to the right and downwards.
    """
    maxflow = extras.require("maxflow", "stereo by graph cuts", extra="graphcut")
    graph = maxflow.Graph[int](labels.size, 2 * labels.size)
    nodes = graph.add_grid_nodes(labels.shape)
    switching = offered - costs
    to_label = np.minimum(np.abs(labels - label), _STEP_CAP)
    for (p, q), weight in zip(_NEIGHBOURS, weights, strict=True):
        now = weight * np.minimum(np.abs(labels[p] - labels[q]), _STEP_CAP)
        only_p, only_q = weight * to_label[q], weight * to_label[p]
        # Of the ways to spread a bond over the graph, this one needs no flow between equal labels.
        share = np.minimum(now, only_p)
        switching[p] += share - now
        switching[q] -= share
        forward, backward = only_q - now + share, only_p - share
        graph.add_edges(nodes[p].ravel(), nodes[q].ravel(), forward.ravel(), backward.ravel())
    graph.add_grid_tedges(nodes, np.maximum(switching, 0), np.maximum(-switching, 0))
    graph.maxflow()
    switched = graph.get_grid_segments(nodes)
    labels[switched], costs[switched] = label, offered[switched]


def _outbid(labels: Labels, costs: Labels) -> Mask:
    """Where another surface matches the same right pixel better, as happens to occluded pixels."""
    rows, columns = np.mgrid[: labels.shape[0], : labels.shape[1]]
    matches = np.maximum(columns - labels, 0)
    targets = rows, matches
    bids = cv2.blur(costs.astype(np.float32), (5, 5))
    best = np.full(labels.shape, np.inf, np.float32)
    np.minimum.at(best, targets, bids)
    won = bids == best[targets]
    winners = np.zeros_like(labels)
    winners[rows[won], matches[won]] = labels[won]
    return np.asarray(np.abs(labels - winners[targets]) > 1)
