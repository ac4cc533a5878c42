"""Scenes laid out as in Middlebury's stereo sets."""

from dataclasses import dataclass
from pathlib import Path

from rgbdseg._base.arrays import Bytes, Floats
from rgbdseg._base.atomic import PathLike
from rgbdseg.geometry.camera import Camera
from rgbdseg.geometry.frame import Frame
from rgbdseg.io.frames import read_frame
from rgbdseg.io.middlebury_calib import read_calibration
from rgbdseg.stereo.depth import Rig
from rgbdseg.stereo.files import read_disparity

# The scenes of 2005 and 2006 share one rig. Pixels are those of the full size.
_FOCAL, _BASELINE, _NOMINAL_DMIN, _MAX_DISPARITY = 3740, 0.16, 250, 255
_REDUCTION_BY_HEIGHT = {1110: 1, 555: 2, 370: 3}


@dataclass(frozen=True, eq=False)
class StereoPair:
    """Two RGB images and what is known of them. `caveat` says what had to be assumed."""

    left: Bytes
    right: Bytes
    rig: Rig | None = None
    truth: Floats | None = None
    max_disparity: int | None = None
    caveat: str | None = None


def read_middlebury(folder: PathLike) -> StereoPair:
    """Read a scene of 2006 (view1.png, view5.png) or 2014 (im0.png, im1.png, calib.txt)."""
    root = Path(folder)
    if (root / "im0.png").exists():
        return _read_2014(root)
    if (root / "view1.png").exists():
        return _read_2006(root)
    raise ValueError(f"{root} is no folder with view1.png or im0.png: give a Middlebury scene, or two images")


def _read_2014(root: Path) -> StereoPair:
    camera, baseline, offset, max_disparity = read_calibration(root / "calib.txt")
    left, right = (read_frame(root / name, camera=camera).color for name in ("im0.png", "im1.png"))
    truths = (read_disparity(root / name) for name in ("disp0.pfm", "disp0GT.pfm") if (root / name).exists())
    return StereoPair(left, right, Rig(camera, baseline, offset), next(truths, None), max_disparity)


def _read_2006(root: Path) -> StereoPair:
    left, right = read_frame(root / "view1.png"), read_frame(root / "view5.png")
    reduction = _reduction(root, left)
    height, width = left.shape
    focal = _FOCAL / reduction
    camera = Camera(focal, focal, (width - 1) / 2, (height - 1) / 2, width, height)
    dmin, caveat = _read_dmin(root / "dmin.txt")
    truth = read_disparity(root / "disp1.png", reduction) if (root / "disp1.png").exists() else None
    rig = Rig(camera, _BASELINE, dmin / reduction)
    return StereoPair(left.color, right.color, rig, truth, _MAX_DISPARITY // reduction, caveat)


def _reduction(root: Path, left: Frame) -> int:
    height = left.shape[0]
    if height not in _REDUCTION_BY_HEIGHT:
        raise ValueError(
            f"{root / 'view1.png'} has {height} rows, not Middlebury's 1110, 555 or 370, so its focal "
            "length is unknown: give the two images with a camera and baseline"
        )
    return _REDUCTION_BY_HEIGHT[height]


def _read_dmin(path: Path) -> tuple[int, str | None]:
    if not path.exists():
        return _NOMINAL_DMIN, f"there is no dmin.txt, so {_NOMINAL_DMIN} is assumed and depth is approximate"
    try:
        return int(path.read_bytes()), None
    except ValueError:
        raise ValueError(f"{path} must hold one whole number: correct or remove it") from None
