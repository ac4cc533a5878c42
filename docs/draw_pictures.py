"""Draw the manual's diagram of the layers and its pictures of rendered scenes."""

import runpy
import shutil
import tempfile
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import tomllib

import rgbdseg
from rgbdseg import game, synthetic
from rgbdseg.batch import segment_folder

DOCS = Path(__file__).parent
ROLES = {
    "cli": "the commands",
    "learning": "built on stored results",
    "batch": "work on many frames",
    "sensors": "ways to make frames",
    "tracking": "built on segment()",
    "pipeline": "segment(): Frame in, Segmentation out",
    "results": "measuring, drawing and storing",
    "methods": "settings, and calls into the C++ core",
    "io": "files of frames",
    "registration": "depth onto colour",
    "geometry": "Frame, Camera and Lens",
    "metrics": "functions of plain arrays",
    "_base": "checks, safe writing and versions",
}


def draw_layers() -> None:
    project = tomllib.loads((DOCS.parent / "pyproject.toml").read_text(encoding="utf-8"))
    layers = [line.split(" | ") for line in project["tool"]["importlinter"]["contracts"][0]["layers"][1:]]
    figure, axes = plt.subplots(figsize=(8, 0.36 * len(layers)), layout="constrained")
    for row, names in enumerate(layers):
        width = 1 / len(names)
        for column, name in enumerate(names):
            axes.barh(-row, width - 0.01, 0.84, column * width, color="#dbe7f5", edgecolor="#4a6f9b")
            axes.text((column + 0.5) * width, -row, name, ha="center", va="center", family="monospace")
        axes.text(1.02, -row, next((ROLES[name] for name in names if name in ROLES), ""), va="center")
    axes.annotate("", (-0.04, 1 - len(layers)), (-0.04, 0), arrowprops={"arrowstyle": "-|>"})
    axes.text(-0.08, (1 - len(layers)) / 2, "may import", rotation=90, ha="center", va="center")
    axes.set(xlim=(-0.11, 1.65), ylim=(0.4 - len(layers), 0.6))
    axes.axis("off")
    figure.savefig(DOCS / "images" / "layers.png")


def draw_strip(name: str, pictures: dict[str, Any], colors: str = "viridis") -> None:
    figure, row = plt.subplots(1, len(pictures), figsize=(3.2 * len(pictures), 2.7), layout="constrained")
    for axes, (title, picture) in zip(row, pictures.items(), strict=True):
        axes.imshow(picture, cmap=colors, interpolation="nearest" if picture.dtype.kind == "i" else None)
        axes.set_title(title)
        axes.axis("off")
    figure.savefig(DOCS / "images" / f"{name}.jpg", pil_kwargs={"quality": 88})


def draw_growth() -> None:
    tray = runpy.run_path(str(DOCS.parent / "tests/days/drawn.py"))["tray"]
    with tempfile.TemporaryDirectory() as scratch:
        (days := Path(scratch) / "days").mkdir()
        for number, pace in ((1, 2), (2, 1)):
            for visit in range(5):
                name = f"tray{number}_2024-03-{13 + 2 * visit}.png"
                plt.imsave(days / name, tray(pace * visit, empty=[2]).color)
        (names := Path(scratch) / "pots.csv").write_text(
            "tray,treatment\n1,watered\n2,dry\n", encoding="utf-8"
        )
        segment_folder(days, Path(scratch) / "out", method="leaves", grid="2x3", names=names, mm_per_pixel=1)
        shutil.copyfile(Path(scratch) / "out/growth.png", DOCS / "images/growth.png")


def main() -> None:
    draw_layers()
    draw_growth()
    plant, table = synthetic.plant(0).frame, synthetic.table(0).frame
    found = {"objects": rgbdseg.segment(table), "leaves": rgbdseg.segment(plant, method="leaves")}
    draw_strip(
        "overview",
        {"a table": table.color, "objects and picks": found["objects"].overlay()}
        | {"a plant": plant.color, "leaves": found["leaves"].overlay()},
    )
    by_feature = {
        f'features="{features}"': rgbdseg.segment(plant, method=rgbdseg.Potts(features=features)).labels % 20
        for features in ("color", "channels")
    }
    draw_strip("potts", {"colour": plant.color, **by_feature}, "tab20")
    stages = {
        "macropixels": game.macropixels(table),
        "clusters": rgbdseg.segment(table, method="game").labels,
    }
    draw_strip("game", {"colour": table.color, **{name: ids % 20 for name, ids in stages.items()}}, "tab20")
    tracker = rgbdseg.Tracker()
    overlays = [tracker.update(scene.frame).overlay() for scene in synthetic.table_sequence(0, 13, speed=3)]
    draw_strip("tracking", {f"frame {index}": overlays[index] for index in (0, 6, 12)})


if __name__ == "__main__":
    main()
