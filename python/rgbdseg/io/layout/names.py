"""What the name of a file or folder says about its content."""

from __future__ import annotations

import re
from collections.abc import Collection
from enum import Enum
from typing import NamedTuple

from rgbdseg.io.words import WORD, words_of

Words = tuple[str, ...]


class Role(Enum):
    """In a name with several, such as "label_color", the earliest here is meant."""

    OTHER = "other pictures"
    LABELS = "labels"
    DEPTH = "depth"
    COLOR = "colour"


class Claim(NamedTuple):
    """A role, and whether the word for it leaves no doubt: "rgb" does, "image" does not."""

    role: Role
    sure: bool


def vocabulary(text: str) -> frozenset[str]:
    """These words, and their plurals."""
    return frozenset(word + ending for word in text.split() for ending in ("", "s"))


_CLAIMS = {
    word: Claim(role, sure)
    for role, sure, text in (
        (Role.COLOR, True, "color colour rgb rgba bgr colorimage rgbimage"),
        (Role.COLOR, False, "image img frame photo picture gray grey jpegimage"),
        (Role.DEPTH, True, "depth depthmap depthimage"),
        (Role.DEPTH, False, "xyz pcd cloud pointcloud"),
        (Role.LABELS, True, "label mask instance annotation seg segmentation segmask segmap semantic"),
        (Role.LABELS, False, "gt truth groundtruth"),
        (Role.OTHER, True, "vis viz visualization visualisation colormap colorized colourised heatmap"),
        (Role.OTHER, True, "preview overlay thumbnail thumb confidence disp disparity"),
    )
    for word in vocabulary(text)
}
ROLE_WORDS = frozenset(word for word, claim in _CLAIMS.items() if claim.role is not Role.OTHER)
CAMERA_WORDS = vocabulary("camera cam intrinsic intr k camk calib calibration")
METADATA_WORDS = vocabulary("meta metadata info param")
POSE_WORDS = vocabulary("pose traj trajectory groundtruth odometry")
_SEPARATORS = " ._-"


def split_words(name: str) -> Words:
    """Words in lower case, and numbers without their leading zeros.

    >>> split_words("frame-007.alignedDepth")
    ('frame', '7', 'aligned', 'depth')
    """
    return tuple(word.lstrip("0") or "0" for word in words_of(name))


def without(words: Words, dropped: Collection[str]) -> Words:
    return tuple(word for word in words if word not in dropped)


def claim_of(words: Words) -> Claim | None:
    """The last run of role words counts, so "mask_01_rgb" is colour. A word after "to" does not."""
    best, previous = None, None
    for index, word in enumerate(words):
        claim = None if index and words[index - 1] == "to" else _CLAIMS.get(word)
        if claim and best and claim.sure == best.sure and (previous or best.role is Role.OTHER):
            best = min(best, claim, key=lambda rival: list(Role).index(rival.role))
        elif claim and (best is None or claim.sure >= best.sure):
            best = claim
        previous = claim
    return best


def frame_name(stem: str, role: Role) -> str:
    """The stem without its word for the role.

    >>> frame_name("frame-007.color", Role.COLOR)
    'frame-007'
    """
    for word in reversed(list(WORD.finditer(stem))):
        if _CLAIMS.get(word[0].casefold()) == (role, True):
            before, after = stem[: word.start()], stem[word.end() :]
            return ((before.rstrip(_SEPARATORS) if after else before) + after).strip(_SEPARATORS)
    return stem


def natural_order(name: str) -> tuple[list[int | str], str]:
    """A key by which "2" sorts before "10"."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name
