"""A scene's images, cameras, times, poses and labels, put together as frames."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rgbdseg.io import tum
from rgbdseg.io.cameras import CameraFile
from rgbdseg.io.frame_files import FrameFiles
from rgbdseg.io.images import image_shape
from rgbdseg.io.layout import cameras
from rgbdseg.io.layout.cameras import FoundCamera
from rgbdseg.io.layout.documents import Document, find_documents
from rgbdseg.io.layout.labels import find_labels
from rgbdseg.io.layout.names import Role, Words
from rgbdseg.io.layout.poses import find_poses
from rgbdseg.io.layout.scanning import BUNDLE_SUFFIXES, SceneFiles
from rgbdseg.io.layout.shots import Notes, Shot, find_shots
from rgbdseg.io.timestamps import TIMESTAMPS_FILE, read_timestamps

_MOST_LEVELS_UP = 2


@dataclass
class Assembly:
    """`template` holds the caller's options, and `given` the caller's camera file."""

    root: Path
    scenes: dict[Words, SceneFiles]
    template: FrameFiles
    given: CameraFile | None
    notes: Notes
    _documents: dict[Words, list[Document]] = field(default_factory=dict)
    _cameras: dict[Words, CameraFile | None] = field(default_factory=dict)

    def frames(self, parts: Words, prefix: Words) -> Iterator[FrameFiles]:
        """Those of the scene at `parts`. Their names begin with `prefix`."""
        scene, folder = self.scenes[parts], self.root.joinpath(*parts)
        beside = {entry.path.name.lower(): entry.path for entry in scene.documents}
        lists = [beside[name] for name in tum.LISTS] if beside.keys() >= set(tum.LISTS) else []
        shots = find_shots(scene, lists, self.notes)
        tables = [beside[TIMESTAMPS_FILE]] if TIMESTAMPS_FILE in beside else []
        if tables:
            shots = self._timed(shots, tables[0])
        documents = find_documents(scene, folder, [shot.first for shot in shots])
        views = self._views(parts, documents, shots)
        views = self._as_tum(views, shots[0], listed=bool(lists))
        poses = find_poses(documents, shots, self.notes)
        above = [document for level in _levels_above(parts) for document in self._documents_at(level)]
        labels = find_labels(scene, documents + above, shots)
        for index, (shot, view, truth) in enumerate(zip(shots, views, labels, strict=True)):
            yield replace(
                self.template, name="_".join(filter(None, (*prefix, shot.name))) or shot.first.stem,
                color=shot.first.path, depth=shot.depth, timestamp=shot.time, pose=poses.get(index),
                scene="/".join(prefix), stated=view.stated, fault=view.fault,
                camera_file=view.source or self.template.camera_file,
                labels=truth.path, masks=truth.masks, labels_fault=truth.fault,
                metadata=(*filter(None, [view.source]), *self.template.metadata, *lists, *tables),
            )  # fmt: skip

    def _timed(self, shots: list[Shot], table: Path) -> list[Shot]:
        times = read_timestamps(table, [shot.name or shot.first.stem for shot in shots])
        if None in times:
            name = shots[times.index(None)].name
            self.notes.warn(f"{table} has no row for {times.count(None)} of the frames, first {name!r}")
        return [replace(shot, time=time) for shot, time in zip(shots, times, strict=True)]

    def _views(self, parts: Words, documents: Sequence[Document], shots: Sequence[Shot]) -> list[FoundCamera]:
        """A frame's own camera file overrides the scene's, and that one those of the folders above."""
        if self.given is not None:
            return [cameras.view_in(self.given, shot) for shot in shots]
        if self.template.camera is not None or self.template.calibration is not None:
            return [FoundCamera(self.template.stated)] * len(shots)
        colors = self.scenes[parts].of(Role.COLOR)
        own = cameras.own_views(documents, shots, of_depth=not colors)
        shared = cameras.shared_camera(documents, self.notes, of_depth=not colors)
        for level in _levels_above(parts):
            shared = shared or self._camera_at(level)
        # A set with its own color/ is whole, and a bundle holds its camera.
        whole = any(series.named_by and series.sure for series in colors)
        if not (shared or own or whole or shots[0].first.suffix in BUNDLE_SUFFIXES):
            outside = self.root.resolve().parents[: max(_MOST_LEVELS_UP - len(parts), 0)]
            shared = cameras.camera_above(outside, shots[0], self.notes)
        views = []
        for index, shot in enumerate(shots):
            common = cameras.view_in(shared, shot) if shared else cameras.NONE_FOUND
            view = own.get(index, common)
            if view.stated.depth_scale is None and common.stated.depth_scale is not None:
                view = replace(view, stated=view.stated._replace(depth_scale=common.stated.depth_scale))
            views.append(view)
        return views

    def _documents_at(self, level: Words) -> list[Document]:
        if level not in self._documents:
            scene = self.scenes.get(level, SceneFiles())
            own = SceneFiles([], scene.documents, [child for child in scene.children if not child.children])
            self._documents[level] = find_documents(own, self.root.joinpath(*level))
        return self._documents[level]

    def _camera_at(self, level: Words) -> CameraFile | None:
        if level not in self._cameras:
            self._cameras[level] = cameras.shared_camera(self._documents_at(level), self.notes)
        return self._cameras[level]

    def _as_tum(self, views: list[FoundCamera], shot: Shot, *, listed: bool) -> list[FoundCamera]:
        """With TUM's unit and camera where nothing states them, if more than the names speaks for TUM."""
        color, stated = shot.first.path, views[0].stated
        if shot.depth is None or not (listed or tum.is_named_alike(color)):
            return views
        known = listed or tum.is_from_benchmark(color)
        assumed: dict[str, Any] = {}
        if stated.depth_scale is None and self.template.depth_scale is None:
            if known or tum.holds_fifths(shot.depth):
                assumed["depth_scale"] = tum.DEPTH_SCALE
                self.notes.warn(
                    "the files are those of a TUM sequence, so integer depth is read as 5000 units a metre: "
                    "for millimetres, give --depth-scale 0.001"
                )
            else:
                self.notes.warn(
                    "no file states the unit, so integer depth is read as millimetres: for TUM's unit, give "
                    "--depth-scale 0.0002"
                )
        if known and stated.camera is None and self.template.calibration is None:
            with suppress(ValueError, OSError):  # a bad image fails its own frame
                if image_shape(color) == (tum.CAMERA.height, tum.CAMERA.width):
                    assumed["camera"] = tum.CAMERA
                    self.notes.warn("no camera file was found, so TUM's default camera is used")
        return [replace(view, stated=view.stated._replace(**assumed)) for view in views]


def _levels_above(parts: Words) -> list[Words]:
    return [parts[:length] for length in reversed(range(len(parts)))]
