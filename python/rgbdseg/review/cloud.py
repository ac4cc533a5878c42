"""The frame's points in 3-D, with each object's box and the picks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import cv2
import numpy as np
from nicegui import events, ui
from numpy.typing import ArrayLike

from rgbdseg._base.arrays import Doubles, Floats, Indices, Mask
from rgbdseg.geometry.frame import Frame
from rgbdseg.results import drawing
from rgbdseg.results.conduction import Pixel
from rgbdseg.results.records import Record
from rgbdseg.results.segmentation import Segmentation
from rgbdseg.review.desk import Draft, Version
from rgbdseg.review.hand import Hand

_MOST_POINTS, _MOST_SELECTED, _FEWEST_TO_AIM_AT = 10_000, 1_500, 20
# The viewer takes a click within one unit of a point as a hit, so the scene is scaled to suit that.
_SCENE_RADIUS = 100
_VIEW_DEGREES, _HIGHEST_VIEW = 35, np.radians(55)
_POINT_SIZE = 1.3 / np.tan(np.radians(_VIEW_DEGREES / 2))  # for each unit between points, to leave no gaps
_BRIGHTNESS = 0.6  # so that the lines stand out
_BOX_PATH = (
    np.array([[n >> 2 & 1, n >> 1 & 1, n & 1] for n in (0, 1, 3, 2, 0, 4, 5, 1, 5, 7, 3, 7, 6, 2, 6, 4)])
    - 0.5
)
_SELECTED_COLOR = "#00e5ff"
# The end of a drag that turned the view is no click.
_NOTE_PRESS = "(event) => (event.currentTarget.pressed = event)"
_DROP_DRAG = """(event) => {
  const pressed = event.currentTarget.pressed;
  if (Math.hypot(event.x - pressed.x, event.y - pressed.y) > 4) event.stopPropagation();
}"""
# The viewer would draw without pause, which without a GPU takes a core and holds up the picture. With this it
# draws only what has changed, and new objects only once the picture has had its turn.
_DRAW_ON_CHANGE = """{
  const { renderer } = getElement(%d), { render, setSize } = renderer;
  let drawnView, drawnObjects, seenObjects, seenAt;
  renderer.setSize = (...size) => (setSize.apply(renderer, size), (drawnView = null));
  renderer.render = (scene, camera) => {
    const view = [...camera.position, ...camera.quaternion].map((value) => value.toFixed(3)).join();
    const objects = scene.children.map((child) => child.id).join();
    if (objects !== seenObjects) [seenObjects, seenAt] = [objects, performance.now()];
    if (view === drawnView && (objects === drawnObjects || performance.now() < seenAt + 60)) return;
    [drawnView, drawnObjects] = [view, objects];
    render.call(renderer, scene, camera);
  };
}"""

_Line = tuple[bytes, str]  # its points, as doubles, and its colour


class _Sample(NamedTuple):
    """Pixels on a grid of this `step`, as rows and columns, and their points."""

    pixels: tuple[Indices, Indices]
    points: Floats
    step: int

    @classmethod
    def of(cls, frame: Frame, seen: Mask) -> _Sample:
        step = max(int(np.ceil((np.count_nonzero(seen) / _MOST_POINTS) ** 0.5)), 1)
        rows, columns = (step * at for at in np.nonzero(seen[::step, ::step]))
        depth = frame.depth_or_missing()[rows, columns]
        return cls((rows, columns), frame.camera_or_typical().unproject(columns, rows, depth), step)


class CloudView:
    def __init__(self, on_click: Callable[[Pixel | None, bool], object]) -> None:
        """`on_click` gets the pixel that saw the clicked point, and whether Shift or Ctrl was held."""

        def clicked(event: events.SceneClickEventArguments) -> object:
            hit = next(
                (hit for hit in event.hits if hit.object_id in [cloud.id for cloud in self._clouds]), None
            )
            pixel = None
            if hit is not None:
                nearest = np.linalg.norm(self._points - (hit.x, hit.y, hit.z), axis=1).argmin()
                pixel = int(self._columns[nearest]), int(self._rows[nearest])
            return on_click(pixel, event.shift or event.ctrl or event.meta)

        self._pane = ui.element().classes("cloud")
        with self._pane.on("pointerdown", js_handler=_NOTE_PRESS).on("click.capture", js_handler=_DROP_DRAG):
            self._scene = ui.scene(
                grid=False, camera=ui.scene.perspective_camera(fov=_VIEW_DEGREES, near=2, far=20_000),
                on_click=clicked, click_events=["click"], background_color="#0e1013", fps=30,
            )  # fmt: skip
        self._scene.on("init", lambda: ui.run_javascript(_DRAW_ON_CHANGE % self._scene.id))
        self._clouds: list[Any] = []
        self._selected = self._scene.point_cloud([])
        self._lines: dict[_Line, Any] = {}
        self._draft: Draft | None = None
        self._shown: object = None

    def show(self, hand: Hand) -> None:
        version, shown = hand.draft.current, (hand.draft.current, hand.by_plant, tuple(hand.selection))
        if hand.draft is not self._draft:
            self._draft = hand.draft
            self._load(hand.result)
        self._pane.visible = bool(self._clouds)
        if not self._clouds or shown == self._shown:
            return
        self._shown = shown
        chosen = self._points[np.isin(hand.result.labels[self._rows, self._columns], hand.selection)]
        chosen = chosen[:: len(chosen) // _MOST_SELECTED + 1] + np.array([0, -1, 1])  # just in front
        self._selected.delete()
        self._selected = self._scene.point_cloud(chosen.round(1).tolist(), point_size=5).material(
            _SELECTED_COLOR
        )
        wanted = {(self._placed(points).tobytes(), color) for points, color in _lines(version, hand)}
        for line in self._lines.keys() - wanted:
            self._lines.pop(line).delete()
        for line in wanted - self._lines.keys():
            self._lines[line] = self._scene.polyline(np.frombuffer(line[0]).reshape(-1, 3).tolist()).material(
                line[1]
            )

    def _load(self, result: Segmentation) -> None:
        """Send the points of a new frame. The objects get as many as all the rest."""
        for cloud in self._clouds:
            cloud.delete()
        self._clouds, seen = [], result.frame.depth_or_missing() > 0
        parts = [seen & part for part in (result.objects > 0, result.objects == 0)]
        samples = [sample for part in parts if len((sample := _Sample.of(result.frame, part)).points)]
        if not samples:
            return
        self._aim(samples[0 if len(samples[0].points) > _FEWEST_TO_AIM_AT else -1].points, result.support)
        self._rows, self._columns = np.hstack([sample.pixels for sample in samples])
        self._points = self._placed(np.vstack([sample.points for sample in samples]))
        for pixels, points, step in samples:
            spacing = step * np.median(points[:, 2]) / result.frame.camera_or_typical().fx
            size = float(_POINT_SIZE * spacing * np.linalg.norm(self._axes[0]))
            colors = _BRIGHTNESS * (result.frame.color[pixels] / 255) ** 2.2
            self._clouds.append(
                self._scene.point_cloud(self._placed(points).tolist(), colors.round(3).tolist(), size)
            )

    def _aim(self, points: ArrayLike, support: tuple[float, ...] | None) -> None:
        """Stand the scene upright around these points, and look at it from about where the camera was."""
        low, high = np.percentile(np.asarray(points), [1, 99], axis=0)
        self._centre = (low + high) / 2
        up = np.array((0, -1, 0) if support is None else support[:3], float)
        right = np.eye(3)[int(abs(up[0]) > 0.9)]
        right = right - up * (right @ up)
        axes = np.array([right, np.cross(up, right), up * np.linalg.norm(right)]) / np.linalg.norm(right)
        self._axes = axes * _SCENE_RADIUS / max(np.linalg.norm(high - low) / 2, 1e-3)
        height = np.clip(
            np.arcsin(np.clip(-self._centre @ up / np.linalg.norm(self._centre), -1, 1)), 0.2, _HIGHEST_VIEW
        )
        x, y, z = 2.9 * _SCENE_RADIUS * np.array([0.25 * np.cos(height), -np.cos(height), np.sin(height)])
        self._scene.move_camera(x, y, z, 0, 0, 0, duration=0)

    def _placed(self, points: ArrayLike) -> Doubles:
        return np.asarray(((np.asarray(points) - self._centre) @ self._axes.T).round(1))


def _lines(version: Version, hand: Hand) -> Iterator[tuple[Doubles, str]]:
    group = "plant_id" if hand.by_plant else "id"
    colors = drawing.palette(max((record[group] for record in version.records.values()), default=0) + 1)
    for id, record in version.records.items():
        if record["box_length_m"] is not None:
            yield (
                _box(record),
                "#ffffff" if id in hand.selection else f"#{colors[record[group]].tobytes().hex()}",
            )
    picks = drawing.drawn_picks(version.picks)
    for rank, (pick, rim) in enumerate(zip(picks, drawing.rims(picks, version.cup_diameter), strict=True)):
        lift = version.cup_diameter * np.array([pick[f"normal_{axis}"] for axis in "xyz"])
        cone = np.vstack([rim, rim[0], rim.mean(axis=0) + lift, rim[len(rim) // 2]]) + lift / 10
        yield cone, "#ffff00" if rank < len(drawing.RANKS) else "#ffffff"


def _box(record: Record) -> Doubles:
    """A path along all twelve edges."""
    centre, turn = (
        np.array([record[key.format(axis)] for axis in "xyz"])
        for key in ("box_centre_{}_m", "box_rotation_{}_rad")
    )
    sides = [record[f"box_{side}_m"] for side in ("length", "width", "thickness")]
    return np.asarray(centre + _BOX_PATH * sides @ cv2.Rodrigues(turn)[0].T)
