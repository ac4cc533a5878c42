"""The colour camera and the depth unit in a document, under the names that the common tools give them."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from rgbdseg._base.checks import check_number
from rgbdseg._base.documents import as_number, find_numbers
from rgbdseg.geometry.camera import Camera
from rgbdseg.io.camera_keys import OTHER_SENSOR_WORDS, Keys, Owner
from rgbdseg.io.words import COLOR_WORDS, words_of

# All names are as `Keys` spells them.
_SCALARS = {
    "fx": ("fx", "flx", "fu", "focalx", "focallengthx", "f", "focal", "focallength"),
    "fy": ("fy", "fly", "fv", "focaly", "focallengthy", "f", "focal", "focallength"),
    "cx": ("cx", "ppx", "cu", "u0", "x0", "centerx", "centrex", "principalx", "principalpointx", "xoffset"),
    "cy": ("cy", "ppy", "cv", "v0", "y0", "centery", "centrey", "principaly", "principalpointy", "yoffset"),
}
_PAIRS = (("focallength", "focal", "f", "fc"), ("principalpoint", "center", "centre", "pp", "c", "cc"))
_MATRICES = ("intrinsics", "intrinsic", "intrinsicmatrix", "matrix", "k", "mtx", "")
_PROJECTIONS = ("projectionmatrix", "p", "projection")
_SIZE_PAIRS = (("width", "height"), ("w", "h"), ("xres", "yres"), ("resolutionx", "resolutiony"))
_SIZE_LISTS = ("size", "resolution")
_COEFFICIENTS = (
    "distortion", "distortioncoefficients", "distortioncoeffs", "distortionparameters", "distortionparams",
    "distcoeffs", "distcoeff", "distcoefs", "dist", "coeffs", "d", "kc", "d1", "distcoeffs1",
)  # fmt: skip
_MODELS = ("distortionmodel", "distortiontype", "distorsion", "model", "type")
_FISHEYE_WORDS = {"equidistant", "equi", "fisheye", "kannala"}
_UNKNOWN_MODEL_WORDS = {"fov", "omni", "ds", "eucm", "ftheta", "theta", "mei"}
_METRES_IN = {
    "m": 1.0, "meter": 1.0, "metre": 1.0, "cm": 0.01, "centimeter": 0.01, "centimetre": 0.01,
    "mm": 0.001, "millimeter": 0.001, "millimetre": 0.001, "um": 1e-6, "micrometer": 1e-6, "micrometre": 1e-6,
}  # fmt: skip
_UNIT_KEYS = (
    "scale", "units", "unit", "factor", "mapfactor", "pngscale", "scalefactor", "scalingfactor", "shift",
    "unitscalefactor", "scalemm", "unitmm", "unitsmm",
)  # fmt: skip


def find_camera(keys: Keys, *, rectified: bool = False) -> Camera:
    """With `rectified`, the camera of the images from which the distortion has been removed."""
    cameras = {owner: camera for owner, values in keys.by_owner.items() if (camera := _pinhole(values))}
    if not cameras:
        raise ValueError(_what_is_lacking(keys))
    ranks = {owner: _rank(keys, owner) for owner in cameras}
    best = min(ranks.values())
    chosen = {
        _completed(keys, owner, cameras[owner], rectified): owner for owner in cameras if ranks[owner] == best
    }
    if len(chosen) > 1:
        first, second, *_ = (".".join(owner) for owner in chosen.values())
        raise ValueError(
            f"it holds several cameras, such as {first!r} and {second!r}: keep only the colour one"
        )
    return next(iter(chosen))


def holds_camera(keys: Keys) -> bool:
    """Whole or not."""
    return any(
        _pinhole(values) or values.keys() & {"fx", *_MATRICES[:-1]} for values in keys.by_owner.values()
    )


def find_unit(keys: Keys, *, is_bop: bool) -> float | None:
    """Metres per unit of depth. Tools state that, or its inverse, or millimetres per unit."""
    for owner, values in keys.by_owner.items():
        for name in (name for name in _UNIT_KEYS if values.get(name) not in (None, "", "null")):
            if "depth" in owner:
                return _unit(name, values[name], is_bop)
    # A bare "scale" may be anything, but no picture is enlarged a hundred times.
    bare = keys.get((), "scale")
    scale = as_number("scale", bare) if isinstance(bare, str | int | float) else 0
    return 1 / scale if scale >= 100 else None


def _unit(name: str, stated: object, is_bop: bool) -> float:
    if isinstance(stated, str) and (word := stated.strip().lower().removesuffix("s")) in _METRES_IN:
        return _METRES_IN[word]
    value = check_number("the depth unit", as_number(f"depth {name}", stated), positive=True)
    if is_bop or name.endswith("mm"):
        return value / 1000
    if name == "scale" and 0.01 < value < 100:  # as in the camera.json of a BOP data set
        return value / 1000
    return 1 / value if value > 1 else value


def _pinhole(values: dict[str, Any]) -> Camera | None:
    """From one owner's values, if they hold a whole camera."""
    for name in _MATRICES:
        numbers = _numbers(values.get(name))
        if len(numbers) == 4 and min(numbers) > 0:
            return Camera(numbers[0], numbers[1], numbers[2], numbers[3])
        if camera := _from_matrix(numbers):
            return camera
    scalars = _scalars(values)
    if len(scalars) == 4:
        return Camera(*(as_number(name, scalars[name]) for name in _SCALARS))  # type: ignore[arg-type]
    # Under any other name, its form marks a camera matrix; a focal length of 1 is a rotation's.
    others = (_from_matrix(_numbers(value)) for value in values.values())
    return next((camera for camera in others if camera and camera.fx > 1), None)


def _scalars(values: dict[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for fields, names in zip((("fx", "fy"), ("cx", "cy")), _PAIRS, strict=True):
        for pair in (_numbers(values.get(name)) for name in names):
            if len(pair) == 2:
                found.update(zip(fields, pair, strict=True))
    for field, names in _SCALARS.items():
        given = [values[name] for name in names if isinstance(values.get(name), str | int | float)]
        if given and (field not in found or field in values):
            found[field] = given[0]
    return found


def _numbers(value: object) -> list[float]:
    """Nothing, for a value that is not a short list of numbers."""
    try:
        return find_numbers("", value) if isinstance(value, list | str) and len(value) < 1000 else []
    except (TypeError, ValueError):
        return []


def _from_matrix(numbers: list[float]) -> Camera | None:
    try:
        return Camera.from_matrix(numbers)
    except ValueError:
        return None


def _what_is_lacking(keys: Keys) -> str:
    for values in keys.by_owner.values():
        for name in _MATRICES:
            if isinstance(values.get(name), list) and values[name]:
                Camera.from_matrix(find_numbers("the camera matrix", values[name]))  # raises with the cause
    most: dict[str, Any] = max(map(_scalars, keys.by_owner.values()), key=len, default={})
    absent = next(name for name in _SCALARS if name not in most)
    return f"it has no {absent!r}: it needs fx, fy, cx and cy, or a 3x3 camera matrix"


def _rank(keys: Keys, owner: Owner) -> tuple[int, int]:
    """The colour camera comes first and the depth camera last. Of equals, the least nested comes first."""
    words = {*owner, *words_of(str(keys.by_owner[owner].get("rostopic", "")))}
    return 0 if words & COLOR_WORDS else 2 if words & OTHER_SENSOR_WORDS else 1, len(set(owner) - {"again"})


def _completed(keys: Keys, owner: Owner, camera: Camera, rectified: bool) -> Camera:
    """With its size and distortion, as ROS defines them in REP 104 where the file has ROS's fields."""
    rectified = rectified or _is_true(keys.get(owner, "rectified"))
    coefficients, fisheye = ([], False) if rectified else _distortion(keys, owner)
    if not (fisheye or any(coefficients)):
        camera = _from_matrix(_numbers(keys.get(owner, *_PROJECTIONS))) or camera
    fx, fy, cx, cy = camera.intrinsics
    size = _size(keys, owner)
    window = keys.by_owner.get((*owner, "roi"), {})
    left, top, *sides = (
        as_number(name, window.get(name, 0)) for name in ("xoffset", "yoffset", "width", "height")
    )
    if all(sides):
        cx, cy, size = cx - left, cy - top, sides
    across, down = (max(as_number(name, keys.get(owner, name) or 1), 1) for name in ("binningx", "binningy"))
    if (across, down) != (1, 1) and size:
        size = [size[0] // across, size[1] // down]
    # What is not a whole number is left for `Camera` to refuse.
    whole: list[Any] = [int(side) if side.is_integer() else side for side in size]
    camera = Camera(fx / across, fy / down, cx / across, cy / down, *whole)
    return replace(camera, distortion=tuple(coefficients), fisheye=fisheye)


def _size(keys: Keys, owner: Owner) -> list[float]:
    for values in keys.inherited(owner):
        for pair in _SIZE_PAIRS:
            if any(isinstance(values.get(name), str | int | float) for name in pair):
                return [as_number(name, values.get(name)) for name in pair]
        for sides in (_numbers(values.get(name)) for name in _SIZE_LISTS):
            if len(sides) == 2:
                return sides
    return []


def _distortion(keys: Keys, owner: Owner) -> tuple[list[float], bool]:
    """The coefficients in OpenCV's order, and whether they are the fisheye model's."""
    models = [keys.get(owner, name) for name in (*_MODELS, "distortion")]
    words = {word for model in models if isinstance(model, str) for word in words_of(model)}
    if unknown := words & _UNKNOWN_MODEL_WORDS:
        raise ValueError(
            f"its lens model, {min(unknown)}, is not read: undistort the images, and give their camera"
        )
    fisheye = bool(words & _FISHEYE_WORDS) or _is_true(keys.get(owner, "fisheye"))
    for name in _COEFFICIENTS:
        value = keys.get(owner, name)
        if isinstance(value, list) or len(_numbers(value)) > 1:
            return find_numbers("the distortion", value), fisheye
    names = ("k1", "k2", "k3", "k4") if fisheye else ("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6")
    radial, tangential = (_numbers(keys.get(owner, f"{kind}distortion")) for kind in ("radial", "tangential"))
    listed = {
        f"{letter}{n}": x for letter, xs in (("k", radial), ("p", tangential)) for n, x in enumerate(xs, 1)
    }
    given = {name: keys.get(owner, name) or listed.get(name, 0) for name in names}
    # K1 and P1 may also be a stereo pair's matrices.
    return [0 if len(_numbers(x)) > 1 else as_number(name, x) for name, x in given.items()], fisheye


def _is_true(value: object) -> bool:
    return str(value).lower() in ("true", "yes", "1")
