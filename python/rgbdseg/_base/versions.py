"""The version of the package, and the one check of a stored format's version."""

from numbers import Integral

__version__ = "0.2.0"


def check_version(found: object, newest: int) -> int:
    """Every version from 1 to `newest` opens. The message is to follow the name of the file."""
    if isinstance(found, bool) or not isinstance(found, Integral) or int(found) < 1:
        raise ValueError(f"its format version must be a whole number from 1, not {found!r}")
    if int(found) > newest:
        raise ValueError(f"its format, version {found}, needs a newer release: upgrade rgbdseg")
    return int(found)
