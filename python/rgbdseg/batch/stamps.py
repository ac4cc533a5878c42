"""Digests of all that a result depends on. A saved result with the right stamp need not be redone."""

import hashlib
import json
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import numpy as np

from rgbdseg.io.folders import FrameFiles


def digest(*values: object) -> str:
    """Paths count by their contents, so files may be moved or copied, and no edit goes unseen."""
    return hashlib.sha256(json.dumps(values, default=_plain).encode()).hexdigest()


def frame_digest(files: FrameFiles) -> str:
    """All about a frame but its images."""
    # What the metadata says of this frame is in the other fields; its lines on other frames do not matter.
    return digest(
        replace(
            files,
            color=Path(),
            depth=None,
            labels=None,
            masks=(),
            labels_fault=None,
            metadata=(),
            camera_file=None,
            series="",
        ),
        files.image_name,
    )


def images_digest(files: FrameFiles) -> str:
    """Tells which frame a result is of, whatever the options were."""
    return digest(*files.images)


def _plain(value: object) -> object:
    if isinstance(value, Path):
        # Reading the frame has the better message for a missing file.
        return hashlib.sha256(value.read_bytes()).hexdigest() if value.is_file() else "missing"
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype.str, hashlib.sha256(value.tobytes()).hexdigest()
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    if isinstance(value, np.generic):
        return value.item()
    if is_dataclass(value):
        return type(value).__name__, {field.name: getattr(value, field.name) for field in fields(value)}
    return repr(value)
