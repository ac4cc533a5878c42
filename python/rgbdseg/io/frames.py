"""Files to a `Frame` and back."""

from pathlib import Path

from rgbdseg.arrays import Labels
from rgbdseg.camera import Camera
from rgbdseg.frame import Frame
from rgbdseg.io.atomic import PathLike, write_file
from rgbdseg.io.cameras import encode_camera, read_camera
from rgbdseg.io.images import encode_color, encode_depth, encode_labels, read_image


def read_frame(
    color: PathLike,
    depth: PathLike | None = None,
    camera: Camera | PathLike | None = None,
    *,
    depth_scale: float | None = None,
) -> Frame:
    """Read a colour image, its depth map and their camera. `depth_scale` is metres per unit."""
    if camera is not None and not isinstance(camera, Camera):
        camera = read_camera(camera)
    values = None if depth is None else read_image(depth)
    return Frame(read_image(color), values, camera, depth_scale=depth_scale, name=Path(color).stem)


def write_frame(folder: PathLike, name: str, frame: Frame, truth: Labels | None = None) -> None:
    """Add a frame to a folder of color/, depth/, labels/ and camera.json."""
    root = Path(folder)
    if frame.camera is not None:
        write_file(root / "camera.json", encode_camera(frame.camera))
    if frame.depth is not None:
        suffix, data = encode_depth(frame.depth)
        write_file(root / "depth" / f"{name}{suffix}", data)
    if truth is not None:
        write_file(root / "labels" / f"{name}.png", encode_labels(truth))
    # Last, since a colour image is what makes a frame count as present.
    write_file(root / "color" / f"{name}.png", encode_color(frame.color))
