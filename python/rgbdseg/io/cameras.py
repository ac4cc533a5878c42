"""Camera files."""

import json
from dataclasses import asdict
from pathlib import Path

from rgbdseg.camera import Camera
from rgbdseg.io.atomic import PathLike


def read_camera(path: PathLike) -> Camera:
    """Read a JSON object with fx, fy, cx and cy, and optionally width and height."""
    try:
        fields = json.loads(Path(path).read_bytes())
        fx, fy, cx, cy = (fields[key] for key in ("fx", "fy", "cx", "cy"))
        return Camera(fx, fy, cx, cy, fields.get("width"), fields.get("height"))
    except KeyError as error:
        raise ValueError(f"{path} has no {error}: a camera file needs fx, fy, cx and cy") from None
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path} is not a camera file: {error}") from None


def encode_camera(camera: Camera) -> bytes:
    fields = {name: value for name, value in asdict(camera).items() if value is not None}
    return json.dumps({"version": 1, **fields}, indent=2).encode()
