"""The values of a camera document, filed by whose they are and under plain names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

from rgbdseg.io.words import COLOR_WORDS, DEPTH_WORDS, words_of

OTHER_SENSOR_WORDS = DEPTH_WORDS | {"ir", "infra", "infrared", "right"}
_SENSOR_WORDS = COLOR_WORDS | OTHER_SENSOR_WORDS | {"left"}
_FILLER_WORDS = {"m", "pixels", "camera", "cam", "image", "img", "calibration"}
# Keys that group a camera's values, as against keys that tell one camera from another.
_GROUP = re.compile(
    "|intrinsics?|matrix|distortion|resolution|size|param(eter)?s|info|intrinsic(s?param(eter)?s|matrix)"
)
_MOST_LEVELS, _MOST_KEYS = 8, 100_000

Owner = tuple[str, ...]


class Keys:
    """`rgb_fx`, `RGB.fx` and `rgb: {intrinsics: {fx: ...}}` are all the "fx" of the owner ("rgb",)."""

    def __init__(self, document: object) -> None:
        self.by_owner: dict[Owner, dict[str, Any]] = {}
        self._count = 0
        self._file((), "matrix", document, 0)

    def find(self, owner: Owner, names: Iterable[str]) -> tuple[str, Any] | None:
        """The first of the names that the owner has, or else the nearest owner above it."""
        for values in self.inherited(owner):
            for name in names:
                if values.get(name) not in (None, "", "null"):
                    return name, values[name]
        return None

    def get(self, owner: Owner, *names: str) -> Any:
        found = self.find(owner, names)
        return found and found[1]

    def inherited(self, owner: Owner) -> Iterator[dict[str, Any]]:
        return (self.by_owner.get(owner[:length], {}) for length in range(len(owner), -1, -1))

    def _file(self, owner: Owner, name: str, value: object, level: int) -> None:
        self._count += 1
        if self._count > _MOST_KEYS:
            raise ValueError(f"it is over the limit of {_MOST_KEYS} keys")
        if isinstance(value, dict) and "data" in value and not isinstance(value["data"], dict):
            value = value["data"]  # a matrix of ROS or OpenCV
        if isinstance(value, list) and value and isinstance(value[0], dict):
            value = {str(index): item for index, item in enumerate(value)}
        if not isinstance(value, dict):
            self.by_owner.setdefault(owner, {}).setdefault(name, value)
        elif level < _MOST_LEVELS:
            inner = owner if _GROUP.fullmatch(name) else (*owner, name)
            for key, item in value.items():
                *groups, last = str(key).split(".")
                words = words_of(last.removesuffix("_px"))
                sensors = [word for word in words if word in _SENSOR_WORDS]
                rest = "".join(word for word in words if word not in _SENSOR_WORDS | _FILLER_WORDS)
                if isinstance(item, dict) and rest.isdecimal():
                    rest = last  # "cam0" says more than "0" in a message
                prefixes = [prefix for group in groups if (prefix := _plain(group))]
                self._file((*inner, *prefixes, *sensors), rest, item, level + 1)


def _plain(name: str) -> str:
    return "".join(word for word in words_of(name) if word not in _FILLER_WORDS)
