"""Make one object model from several, whose joining networks then vote.

Whether two large parts are one object is the decision on which runs of training disagree most. The result is
the last model, with a joining network that gives the mean logit of them all.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.linalg import block_diag

from rgbdseg.learning import Stage
from rgbdseg.methods.merge.model import Layers, Network
from rgbdseg.methods.models import load_model

LAST_THRESHOLD = -0.5  # of the last two rounds; a mean is less extreme than its members


def side_by_side(members: list[Layers]) -> Layers:
    """All read the same inputs, each keeps its own hidden units, and the outputs are averaged."""
    first, *hidden, last = (tuple(zip(*layers, strict=True)) for layers in zip(*members, strict=True))
    return (
        (np.vstack(first[0]), np.hstack(first[1])),
        *((block_diag(*weights), np.hstack(biases)) for weights, biases in hidden),
        (np.hstack(last[0]) / len(members), np.mean(last[1], axis=0)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()
    models = [load_model(path) for path in args.models]
    joins, model = [each.networks[Stage.JOIN] for each in models], models[-1]
    if len({join.features for join in joins}) > 1:
        parser.error("the models read different features")
    network = Network(joins[0].features, side_by_side([join.layers for join in joins]))
    schedule = model.schedule._replace(joining=(*model.schedule.joining[:-2], LAST_THRESHOLD, LAST_THRESHOLD))
    replace(model, networks={**model.networks, Stage.JOIN: network}, schedule=schedule).save(args.output)


if __name__ == "__main__":
    main()
