"""The words in the names of files, arrays and keys, which say what each one holds."""

import re

COLOR_WORDS = frozenset({"color", "colour", "colors", "rgb", "rgba", "bgr"})
DEPTH_WORDS = frozenset({"depth", "depths"})
RECTIFIED_WORDS = frozenset({"rect", "rectified", "undistorted"})
WORD = re.compile(r"[0-9]+|[A-Z]{2,}s(?![a-z])|[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+")


def words_of(name: str) -> list[str]:
    """In lower case.

    >>> words_of("m_RGBImage-02")
    ['m', 'rgb', 'image', '02']
    """
    return [word.lower() for word in WORD.findall(name)]
