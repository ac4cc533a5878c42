"""A workspace as JSON. The pictures of the empty cell are compressed, and in Base64."""

from __future__ import annotations

import base64
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rgbdseg._base.checks import check_integer
from rgbdseg._base.documents import read_json
from rgbdseg._base.seals import read_unedited, seal_document
from rgbdseg._base.versions import check_version
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.empty_views import MOST_VIEWS, EmptyView, grid_step
from rgbdseg.geometry.frame import check_size
from rgbdseg.geometry.poses import whole_pose

FORMAT_VERSION = 1
_FIELDS = ("axes", "support", "up", "box", "empty_views")
_PICTURES = {"color": ("u1", (3,)), "inverse_depth": ("<f4", ()), "flicker": ("<f4", ())}


def encode(fields: Mapping[str, Any]) -> bytes:
    views = [_encoded_view(view) for view in fields["empty_views"]]
    return seal_document(FORMAT_VERSION, {**{name: fields[name] for name in _FIELDS}, "empty_views": views})


def read(path: Path) -> dict[str, Any]:
    """The keywords of a `Workspace`."""
    document = read_json(path)
    if not isinstance(document, dict) or document.keys().isdisjoint(_FIELDS):
        raise ValueError(f"it has none of the fields {', '.join(_FIELDS)}")
    check_version(document.get("version", FORMAT_VERSION), FORMAT_VERSION)
    if unknown := document.keys() - {*_FIELDS, "version", "checksum"}:
        raise ValueError(f"it has a field {min(unknown)!r}, where a workspace has {', '.join(_FIELDS)}")
    stored = document.get("empty_views") or []
    check_integer("the number of its empty views", len(stored), 0, MOST_VIEWS)
    try:
        views = [_decoded_view(fields) for fields in stored]
    except (KeyError, zlib.error) as error:
        raise ValueError(f"its empty views are damaged ({error!r})") from None
    return {**{name: document[name] for name in _FIELDS if name in document}, "empty_views": views}


def is_our_workspace(path: Path) -> bool:
    return {"checksum", *_FIELDS} <= set(read_unedited(path) or ())


def _encoded_view(view: EmptyView) -> dict[str, object]:
    return {
        "width": view.shape[1],
        "height": view.shape[0],
        "camera": view.camera and view.camera.fields(),
        "pose": None if view.pose is None else view.pose.tolist(),
        **{
            name: base64.b64encode(zlib.compress(vars(view)[name].astype(kind).tobytes())).decode()
            for name, (kind, _) in _PICTURES.items()
        },
    }


def _decoded_view(fields: Mapping[str, Any]) -> EmptyView:
    height, width = (check_integer(f"a view's {side}", fields[side], 1) for side in ("height", "width"))
    check_size(width, height, "a view")
    step = grid_step((height, width))
    grid = len(range(0, height, step)), len(range(0, width, step))
    pictures = [_decoded(name, fields[name], kind, grid + rest) for name, (kind, rest) in _PICTURES.items()]
    camera = None if fields["camera"] is None else Camera(**fields["camera"])
    return EmptyView((height, width), camera, whole_pose(fields["pose"]), *pictures)


def _decoded(name: str, text: str, kind: str, shape: tuple[int, ...]) -> NDArray[Any]:
    size = int(np.prod(shape)) * np.dtype(kind).itemsize
    data = zlib.decompressobj().decompress(base64.b64decode(text), size + 1)
    if len(data) != size or not np.isfinite(values := np.frombuffer(data, kind)).all():
        raise ValueError(f"the {name} of an empty view is damaged")
    return values.reshape(shape)
