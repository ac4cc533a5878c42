"""The calib.txt of Middlebury's 2014 stereo scenes."""

from pathlib import Path
from typing import NamedTuple

from rgbdseg._base.atomic import PathLike
from rgbdseg._base.checks import check_integer, check_number
from rgbdseg.geometry.camera import Camera


class StereoGeometry(NamedTuple):
    """The left camera, the baseline in metres, and `doffs` and `ndisp` in pixels."""

    camera: Camera
    baseline: float
    offset: float
    max_disparity: int | None


def read_calibration(path: PathLike) -> StereoGeometry:
    """Read lines of NAME=VALUE: cam0, baseline and doffs, and optionally width, height and ndisp."""
    lines = Path(path).read_text("utf-8-sig", errors="replace").splitlines()
    fields = {name.strip(): value.strip() for name, _, value in (line.partition("=") for line in lines)}
    try:
        fx, _, cx, _, fy, cy, _, _, _ = map(float, fields["cam0"].strip("[]").replace(";", " ").split())
        width, height, ndisp = (int(fields[n]) if n in fields else None for n in ("width", "height", "ndisp"))
        return StereoGeometry(
            Camera(fx, fy, cx, cy, width, height),
            check_number("baseline", float(fields["baseline"]), positive=True) / 1000,
            check_number("doffs", float(fields["doffs"])),
            None if ndisp is None else check_integer("ndisp", ndisp, 1),
        )
    except KeyError as error:
        cause = f"has no {error}"
    except (TypeError, ValueError) as error:
        cause = f"is malformed ({error})"
    raise ValueError(f"{path} {cause}: it needs cam0=[f 0 cx; 0 f cy; 0 0 1], baseline= in mm and doffs=")
