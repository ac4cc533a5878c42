"""Settings files: a method's name and its settings, as JSON."""

from __future__ import annotations

import os
from collections.abc import Mapping
from inspect import signature
from pathlib import Path

from rgbdseg._base.atomic import PathLike
from rgbdseg._base.documents import read_json
from rgbdseg._base.overwriting import save_file
from rgbdseg._base.seals import read_unedited, seal_document
from rgbdseg._base.versions import check_version
from rgbdseg.methods import METHODS, build_method, resolve_method
from rgbdseg.methods.base import Method

FORMAT_VERSION = 1


def read_settings(path: PathLike) -> Method:
    """The method of a file from `rgbdseg tune` or `write_settings`. Absent settings have their defaults."""
    try:
        fields = read_json(Path(path))
    except ValueError as error:
        raise ValueError(f"{path} is not JSON ({error}): give a file from `rgbdseg tune`") from None
    try:
        if isinstance(fields, dict) and "version" in fields:
            check_version(fields["version"], FORMAT_VERSION)
        match fields:
            case {"version": _, "method": str(name), "settings": dict(settings)}:
                if isinstance(settings.get("model"), str):
                    settings["model"] = Path(path).resolve().parent / settings["model"]
                return build_method(name, settings)
    except (TypeError, ValueError) as error:
        raise ValueError(f"in {path}, {error}") from None
    raise ValueError(f'{path} is not a settings file: it needs "version": 1, "method" and "settings"')


def write_settings(
    path: PathLike,
    method: str | Method,
    *,
    tuning: Mapping[str, object] | None = None,
    overwrite: bool = False,
) -> None:
    """Write every setting, so that the file keeps its meaning if a default changes.

    `tuning` is a record of how they were found, and is never read back. A file that rgbdseg did not
    write, or that was edited since, is replaced only with `overwrite`.
    """
    fields = describe_method(resolve_method(method), Path(path).parent)
    data = seal_document(FORMAT_VERSION, {**fields, "tuning": tuning} if tuning else fields)
    save_file(path, data, is_our_settings, overwrite=overwrite)


def is_our_settings(path: Path) -> bool:
    """A file of scores has a method and settings too."""
    fields = read_unedited(path) or {}
    return "settings" in fields and "frames" not in fields


def describe_method(method: Method, folder: Path) -> dict[str, object]:
    """The method's fields in a file kept in `folder`."""
    settings = settings_of(method)
    model = settings.get("model")
    if isinstance(model, str | os.PathLike):
        settings["model"] = _path_from(folder.resolve(), Path(model).resolve())
    elif model is not None:
        raise ValueError("the model is only in memory: save it, and give the method the file's path")
    return {"method": name_of(method), "settings": settings}


def name_of(method: Method) -> str:
    for name, kind in METHODS.items():
        if kind is type(method):
            return name
    raise ValueError(f"{type(method).__name__} has no name: add it to rgbdseg.methods.METHODS")


def settings_of(method: Method) -> dict[str, object]:
    return {name: getattr(method, name) for name in signature(type(method)).parameters}


def _path_from(folder: Path, target: Path) -> str:
    """Relative, so that the two files can be moved together; there is no such path between drives."""
    return (Path(os.path.relpath(target, folder)) if target.drive == folder.drive else target).as_posix()
