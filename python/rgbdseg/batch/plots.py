"""Drawing growth curves and sheets of pictures. Matplotlib is slow to load, so it is imported on use."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import cv2
import numpy as np

from rgbdseg._base.arrays import Doubles, Mask
from rgbdseg.io.images import read_image

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DPI = 100
# In pixels. A panel's cell holds its title and its numbers too.
_CELL, _PANEL, _PANEL_CORNER = np.array([190, 150]), np.array([135, 88]), np.array([45, 24])
_OVERVIEW_HEIGHT, _LEAST_WIDTH, _CAPTION = 440, 950, 22
_MOST_PANELS, _MOST_LETTERS, _MOST_DOTS = 1000, 27, 60
_SHEET_WIDTH, _LEAST_TILE = 1920, 320


class Curve(NamedTuple):
    """`points` are (n, 2), and `checked` says which of them someone has checked."""

    title: str
    subtitle: str
    group: str
    points: Doubles
    checked: Mask


def draw_curves(
    curves: Sequence[Curve], *, across: str, up: str, note: str, joined: bool, columns: int | None
) -> bytes:
    """A PNG of all the curves together, above a panel for each at its own scale."""
    curves = [_known(curve) for curve in curves if np.isfinite(curve.points).all(axis=1).any()]
    shown = curves[:_MOST_PANELS] if len(curves) > 1 else []
    if len(curves) > _MOST_PANELS:
        note += f" The first {len(shown)} of {len(curves)} plants have panels."
    if not (columns and 4 <= columns <= 24):
        columns = max(math.ceil(len(shown) ** 0.5), _LEAST_WIDTH // int(_CELL[0]))
    below = math.ceil(len(shown) / columns) * int(_CELL[1])
    width, height = max(columns * int(_CELL[0]), _LEAST_WIDTH), below + _OVERVIEW_HEIGHT
    groups = {group: f"C{n}" for n, group in enumerate(dict.fromkeys(curve.group for curve in curves))}
    colors = [groups[curve.group] if len(groups) > 1 else f"C{n % 10}" for n, curve in enumerate(curves)]
    with _figure(width, height) as figure:
        overview = figure.add_axes(
            (75 / width, (below + 55) / height, (_LEAST_WIDTH - 300) / width, 350 / height)
        )
        _draw_lines(overview, curves, colors, joined=joined)
        overview.autoscale_view()
        overview.set(xlabel=across, ylabel=up, ylim=(0, None))
        overview.set_title(note if curves else "No plant was found.", loc="left", fontsize=9)
        overview.locator_params(axis="x", integer=True)
        overview.spines[["top", "right"]].set_visible(False)
        named = (
            groups
            if len(groups) > 1
            else {curve.title: color for curve, color in zip(curves, colors, strict=True)}
        )
        _add_legend(overview, named if len(named) <= 10 else {}, any(curve.checked.any() for curve in curves))
        if shown:
            page = figure.add_axes((0, 0, 1, below / height), xlim=(0, width), ylim=(0, below))
            page.set_axis_off()
            low, high = overview.get_xlim()
            ticks = [float(tick) for tick in overview.get_xticks() if low <= tick <= high]
            _draw_panels(
                page,
                shown,
                colors[: len(shown)],
                columns,
                (low, high),
                ticks[:: math.ceil(len(ticks) / 4) or 1],
                joined,
            )
        return _encoded(_pixels(figure))


def draw_sheet(pictures: Sequence[tuple[str, Path]]) -> bytes:
    """A PNG of these pictures side by side, each under its caption."""
    columns = max(math.ceil(len(pictures) ** 0.5), 1)
    side, tiles = max(_SHEET_WIDTH // columns, _LEAST_TILE), []
    for caption, path in pictures:
        with suppress(OSError, ValueError):  # a damaged one is redone by the next run
            tile = read_image(path)
            shrink = max(max(tile.shape[:2]) / side, 1)
            size = [max(round(length / shrink), 1) for length in tile.shape[1::-1]]
            tiles.append((caption, cv2.resize(tile, size, interpolation=cv2.INTER_AREA)))
    down, across = np.max([(0, _LEAST_TILE), *(tile.shape[:2] for _, tile in tiles)], axis=0).tolist()
    across, down = across + 4, down + _CAPTION
    width, height = columns * across, max(math.ceil(len(tiles) / columns), 1) * down
    with _figure(width, height) as figure:
        for number, (caption, _) in enumerate(tiles):
            row, column = divmod(number, columns)
            figure.text(
                (column * across + 4) / width, 1 - (row * down + 16) / height, _short(caption, across // 8)
            )
        sheet = _pixels(figure)
    for number, (_, tile) in enumerate(tiles):
        row, column = divmod(number, columns)
        sheet[row * down + _CAPTION :, column * across :][: tile.shape[0], : tile.shape[1]] = np.atleast_3d(
            tile
        )[..., ::-1]
    return _encoded(sheet)


def _draw_panels(
    page: Axes, curves: Sequence[Curve], colors: Sequence[str], columns: int, span: tuple[float, float],
    ticks: Sequence[float], joined: bool,
) -> None:  # fmt: skip
    """All on one pair of axes, since each further pair would take 20 ms."""
    from matplotlib.collections import LineCollection

    placed, rules, small = [], [], {"fontsize": 7, "color": "0.3"}
    for number, curve in enumerate(curves):
        row, column = divmod(number, columns)
        x, y = corner = (
            np.array([column * _CELL[0], page.get_ylim()[1] - (row + 1) * _CELL[1]]) + _PANEL_CORNER
        )
        top = _round_up(curve.points[:, 1].max())
        scale = _PANEL / (span[1] - span[0], top)
        placed.append(curve._replace(points=corner + (curve.points - (span[0], 0)) * scale))
        rules.append([(x - 3, y + _PANEL[1]), (x, y + _PANEL[1]), (x, y), (x + _PANEL[0], y)])
        lines = (_short(text, _MOST_LETTERS) for text in (curve.title, curve.subtitle) if text)
        page.text(x - 30, y + _PANEL[1] + 8, "\n".join(lines), fontsize=8, va="bottom")
        page.text(x - 5, y + _PANEL[1], f"{top:g}", small, ha="right", va="center")
        for tick in ticks:
            at = x + (tick - span[0]) * scale[0]
            rules.append([(at, y), (at, y - 3)])
            if number + columns >= len(curves):
                page.text(at, y - 5, f"{tick:g}", small, ha="center", va="top")
    page.add_collection(LineCollection(rules, colors="0.5", linewidths=0.7), autolim=False)
    _draw_lines(page, placed, colors, joined=joined)


def _draw_lines(axes: Axes, curves: Sequence[Curve], colors: Sequence[str], *, joined: bool) -> None:
    from matplotlib.collections import LineCollection
    from matplotlib.colors import to_rgba_array

    if not curves:
        return
    if joined:
        axes.add_collection(LineCollection([curve.points for curve in curves], colors=colors, linewidths=1.1))
    points, counts = np.vstack([curve.points for curve in curves]), [len(curve.points) for curve in curves]
    checked = np.concatenate([curve.checked for curve in curves])
    dotted = np.repeat(np.less(counts, _MOST_DOTS) | (not joined), counts)
    tints, (x, y) = np.repeat(to_rgba_array(colors), counts, axis=0), points.T
    axes.scatter(x[dotted], y[dotted], s=7, c=tints[dotted], linewidths=0)
    axes.scatter(
        x[checked], y[checked], s=26, facecolors="none", edgecolors="black", linewidths=0.7, zorder=3
    )


def _add_legend(axes: Axes, colors: dict[str, str], has_checked: bool) -> None:
    from matplotlib.lines import Line2D

    keys = [
        (Line2D([], [], color=color), _short(name or "(no name)", _MOST_LETTERS))
        for name, color in colors.items()
    ]
    if has_checked:
        keys.append((Line2D([], [], color="black", marker="o", fillstyle="none", linestyle=""), "checked"))
    if keys:
        # Before 3.10, Matplotlib leaves out a label that begins with an underscore.
        handles, labels = [key for key, _ in keys], [f" {label}" for _, label in keys]
        axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=8)


@contextmanager
def _figure(width: int, height: int) -> Iterator[Figure]:
    """A user's text is never read as a formula, and may have letters that the font lacks."""
    import matplotlib
    from matplotlib.figure import Figure

    plain: dict[Any, Any] = {"text.parse_math": False, "text.usetex": False, "font.size": 9}
    plain |= {"figure.autolayout": False, "figure.constrained_layout.use": False}
    with matplotlib.rc_context(plain), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield Figure(((width + 0.01) / _DPI, (height + 0.01) / _DPI), _DPI, facecolor="white")


def _pixels(figure: Figure) -> Any:
    """In OpenCV's order of colours."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    return cv2.cvtColor(np.asarray(canvas.buffer_rgba()), cv2.COLOR_RGBA2BGR)


def _encoded(pixels: Any) -> bytes:
    return cv2.imencode(".png", pixels)[1].tobytes()


def _known(curve: Curve) -> Curve:
    known = np.isfinite(curve.points).all(axis=1)
    return curve._replace(points=curve.points[known], checked=curve.checked[known])


def _round_up(value: float) -> float:
    unit = 10.0 ** math.floor(math.log10(max(value, 1e-9)))
    return unit * next(step for step in (1, 1.5, 2, 3, 4, 5, 6, 8, 10, 15) if unit * step >= value)


def _short(text: str, most: int) -> str:
    """Names differ at either end, so the middle goes."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= most else f"{text[: most // 3]}…{text[most // 3 + 1 - most :]}"
