"""Bergamasco's Fig. 4: the game's Hamming distance over the σ_c/σ_z plane, with true depth."""

import numpy as np
from bergamasco_trials import Case, Entrant, game
from matplotlib.figure import Figure
from middlebury import make_parser, read_scenes

import rgbdseg

STEPS = 9


def main() -> None:
    args = make_parser(__doc__).parse_args()
    cases = [Case(scene.frame("truth"), scene.outlines()) for scene in read_scenes(args)]
    grid = {name: np.geomspace(*rgbdseg.Game.tunable[name][:2], STEPS) for name in ("sigma_c", "sigma_z")}
    plane = Entrant(game, grid).table(cases).mean(axis=1).reshape(STEPS, STEPS)
    print("σ_c \\ σ_z" + "".join(f"{value:8.3g}" for value in grid["sigma_z"]))
    for sigma_c, row in zip(grid["sigma_c"], plane, strict=True):
        print(f"{sigma_c:9.0f}" + "".join(f"{value:8.3f}" for value in row))

    figure = Figure(figsize=(6.4, 4.6), layout="constrained")
    axes = figure.subplots()
    mesh = axes.pcolormesh(range(STEPS), range(STEPS), plane, cmap="Blues")
    for (row, column), value in np.ndenumerate(plane):
        ink = "white" if mesh.norm(value) > 0.55 else "black"
        axes.text(column, row, f"{value:.2f}", ha="center", va="center", color=ink, size=8)
    axes.set_xticks(range(STEPS), [f"{value:.3g}" for value in grid["sigma_z"]], size=8)
    axes.set_yticks(range(STEPS), [f"{value:.0f}" for value in grid["sigma_c"]], size=8)
    axes.set(xlabel="σ_z", ylabel="σ_c", title="Seven Middlebury scenes, model-labelled")
    figure.colorbar(mesh, label="mean Hamming distance (lower is better)")
    args.output.mkdir(parents=True, exist_ok=True)
    figure.savefig(args.output / "bergamasco-fig4.png")


if __name__ == "__main__":
    main()
