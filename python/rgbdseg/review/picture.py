"""The photograph, with outlines, ids and picks over it as SVG, so that they stay sharp at any zoom."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

import cv2
import numpy as np
from nicegui import events, ui
from numpy.typing import ArrayLike
from scipy.ndimage import find_objects

from rgbdseg.results import drawing, tags
from rgbdseg.results.conduction import Pixel
from rgbdseg.review.desk import Draft, Version
from rgbdseg.review.hand import Hand

_TYPE_SHARE = 1 / 42  # the height of an id, as a share of the picture's side when all of it is shown
_SEARCH_CELLS = 640 * 480  # finer than for an overlay, since the page zooms
# The wheel zooms about the pointer. A trip to the server for each notch would make it lag.
_ZOOM = """(event) => {
  const pane = event.currentTarget, photo = pane.firstElementChild, before = photo.getBoundingClientRect();
  const zoom = (pane.style.getPropertyValue("--zoom") || 1) * Math.exp(-Math.sign(event.deltaY) / 5);
  pane.style.setProperty("--zoom", Math.min(Math.max(zoom, 1), 30));
  const after = photo.getBoundingClientRect(), growth = after.width / before.width;
  pane.scrollBy(after.left + (event.clientX - before.left) * growth - event.clientX,
                after.top + (event.clientY - before.top) * growth - event.clientY);
}"""


class PictureView:
    def __init__(self, on_click: Callable[[Pixel, bool], object]) -> None:
        """`on_click` gets the pixel, and whether Shift or Ctrl was held."""

        def clicked(event: events.MouseEventArguments) -> object:
            assert self._draft is not None
            last = np.array(self._draft.current.result.frame.shape[::-1]) - 1
            x, y = np.clip([event.image_x, event.image_y], 0, last).astype(int).tolist()
            return on_click((x, y), event.shift or event.ctrl or event.meta)

        with ui.element().classes("picture").on("wheel.prevent", js_handler=_ZOOM):
            # The SVG holds only numbers, so there is nothing to sanitize.
            self._image = ui.interactive_image(on_mouse=clicked, sanitize=False).classes("photo")
            self._objects, self._selection = (self._image.add_layer() for _ in range(2))
        self._objects.classes("objects")
        self._draft: Draft | None = None
        self._shown: tuple[Version, bool] | None = None
        self._paths: dict[int, str] = {}

    def show(self, hand: Hand) -> None:
        version = hand.draft.current
        height, width = hand.result.frame.shape
        size = _TYPE_SHARE * max(height, 0.8 * width)
        if hand.draft is not self._draft:
            self._draft = hand.draft
            self._image.style(f"--aspect: {width / height}; --type: {size:.2f}px")
            self._image.source = f"/photo/{hand.draft.number}?{id(hand.draft)}"
        if self._shown != (version, hand.by_plant):
            self._shown, self._paths = (version, hand.by_plant), _outlines(version)
            parts = self._regions(version, hand.by_plant), _picks(version), _ids(version, hand.by_plant, size)
            self._objects.content = "".join(text for part in parts for text in part)
        marks = [f'<path class="selected" d="{self._paths.get(id, "")}"/>' for id in hand.selection]
        if hand.tool == "Draw" and hand.clicks:
            marks.append(f'<polyline class="drawn" points="{_numbers(hand.clicks)}"/>')
        marks += [f'<circle class="click" cx="{x}" cy="{y}"/>' for x, y in hand.clicks]
        self._selection.content = "".join(marks)

    def show_outlines(self, shown: bool) -> None:
        self._objects.visible = shown

    def _regions(self, version: Version, by_plant: bool) -> Iterator[str]:
        result = version.result
        groups = result.plant_of if by_plant else np.arange(result.is_object.size)
        colors = drawing.palette(int(groups.max()) + 1)
        yield '<rect class="shade" x="-1" y="-1" width="101%" height="101%"/>'
        for id, path in self._paths.items():
            yield f'<path class="region" fill="#{colors[groups[id]].tobytes().hex()}" d="{path}"/>'


def _outlines(version: Version) -> dict[int, str]:
    paths = {}
    for id, box in enumerate(find_objects(version.result.objects), 1):
        if box is not None:
            own, corner = (version.result.labels[box] == id).view(np.uint8), (box[1].start, box[0].start)
            rings = cv2.findContours(own, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=corner)[0]
            paths[id] = "".join(f"M{_numbers(cv2.approxPolyDP(ring, 0.75, closed=True))}Z" for ring in rings)
    return paths


def _ids(version: Version, by_plant: bool, size: float) -> Iterator[str]:
    """An id shrinks to suit a small object, and zooming then makes it legible."""
    result = version.result
    image, ids = result.objects, np.flatnonzero(result.is_object).tolist()
    if by_plant:
        image, ids = result.plant_of[result.labels], np.unique(result.plant_of[ids]).tolist()
    taken = np.zeros(image.shape, np.uint8)
    for pick in drawing.drawn_picks(version.picks):
        cv2.circle(taken, (pick["column_px"], pick["row_px"]), round(size), 1, cv2.FILLED)
    for id, x, y, _, area in tags.anchors(image, ids, taken, _SEARCH_CELLS):
        fit = max(area**0.5 / max(len(str(id)), 2), size / 2.5)
        lift = ' dy="-1em"' * (area < size**2 / 2)  # or it would hide its object
        yield f'<text x="{x}" y="{y}"{lift} style="--fit:{fit:.1f}px">{id}</text>'


def _picks(version: Version) -> Iterator[str]:
    picks, camera = drawing.drawn_picks(version.picks), version.result.frame.camera_or_typical()
    for rank, rim in enumerate(drawing.rims(picks, version.cup_diameter)):
        pixels, is_best = camera.project(rim).round(1), rank < len(drawing.RANKS)
        yield f'<polygon class="pick{" best" * is_best}" points="{_numbers(pixels.astype(float).round(1))}"/>'
        if is_best:
            x, y = pixels[:, 0].max() + 2, pixels[:, 1].mean()
            yield f'<text class="rank" x="{x:.1f}" y="{y:.1f}">{drawing.RANKS[rank]}</text>'


def _numbers(points: ArrayLike | Iterable[Pixel]) -> str:
    return " ".join(map(str, np.ravel(np.array(points)).tolist()))
