"""Make one object model from several, which then vote on the support, on objectness and on joining parts.

Those are the decisions on which runs of training disagree most. The result is the last model, with networks
for the three that give the mean logit of all the models.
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
    model, networks = models[-1], dict(models[-1].networks)
    for stage in (Stage.SUPPORT, Stage.THING, Stage.JOIN):
        members = [each.networks[stage] for each in models]
        if len({member.features for member in members}) > 1:
            parser.error("the models read different features")
        networks[stage] = Network(members[0].features, side_by_side([member.layers for member in members]))
    schedule = model.schedule._replace(joining=(*model.schedule.joining[:-2], LAST_THRESHOLD, LAST_THRESHOLD))
    replace(model, networks=networks, schedule=schedule).save(args.output)


if __name__ == "__main__":
    main()
