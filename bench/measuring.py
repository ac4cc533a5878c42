"""The error of leaf areas, box sides and plant grouping on rendered scenes with a Kinect's noise."""

import argparse

import numpy as np

import rgbdseg
from rgbdseg import metrics, synthetic


def matched(scene: synthetic.Scene, method: str) -> list[tuple[dict, synthetic.ObjectFacts]]:
    """The records of the objects that were found (intersection over union above 0.8), with the truth."""
    result = rgbdseg.segment(scene.frame, method=method)
    pairs = []
    for record in result.measure():
        own = result.labels == record["id"]
        true = np.bincount(scene.truth[own]).argmax()
        if true and (own & (scene.truth == true)).sum() > 0.8 * (own | (scene.truth == true)).sum():
            pairs.append((record, scene.objects[true]))
    return pairs


def report(name: str, errors: np.ndarray, limit: float) -> None:
    sizes = np.abs(errors)
    print(
        f"{name}: n={sizes.size}, bias {np.median(errors):+.1f}, median size {np.median(sizes):.1f}, "
        f"{(sizes <= limit).mean():.0%} within {limit}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=100, help="seeds under 100 were used for tuning")
    parser.add_argument("--scenes", type=int, default=30)
    args = parser.parse_args()
    seeds = range(args.first, args.first + args.scenes)

    leaves = [pair for seed in seeds for pair in matched(synthetic.plant(seed), "leaves")]
    errors = [100 * (record["area_m2"] / facts.area - 1) for record, facts in leaves if facts.visible > 0.99]
    report("areas of fully visible leaves, %", np.array(errors), 5)

    things = [
        pair
        for seed in seeds
        for pair in matched(synthetic.table(seed, objects=4, arrangement="apart"), "objects")
    ]
    sides = [
        np.subtract([record[f"box_{side}_m"] for side in ("length", "width", "thickness")], facts.sides)
        for record, facts in things
        if facts.sides and facts.visible > 0.99
    ]
    report("sides of fully visible boxes, mm", 1000 * np.array(sides), 5)

    scores = []
    for seed in seeds:
        pairs = [(r["plant_id"], f.plant) for r, f in matched(synthetic.varied_plant(seed), "leaves")]
        scores += [metrics.consensus(*np.array(pairs).T)] if pairs else []
    print(f"leaves to plants: consensus {100 * np.mean(scores):.1f}")


if __name__ == "__main__":
    main()
