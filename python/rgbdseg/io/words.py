"""The words in the names of files, arrays and keys, which say what each one holds."""

import re

COLOR_WORDS = frozenset({"color", "colour", "colors", "rgb", "rgba", "bgr"})
DEPTH_WORDS = frozenset({"depth", "depths"})
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")


def words_of(name: str) -> list[str]:
    """
    >>> words_of("m_RGBImage-02")
    ['m', 'rgb', 'image', '02']
    """
    return [word.lower() for word in _WORD.findall(name)]
