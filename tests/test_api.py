"""The public interface, as docs/api.md declares it."""

import inspect
import pkgutil
import re
from pathlib import Path

import pytest

from rgbdseg._base.caching import cached_property

PAGE = Path(__file__).resolve().parents[1] / "docs" / "api.md"
DECLARED = re.findall(r"^::: (\S+)", PAGE.read_text(encoding="utf-8"), re.M)


def public_parts(name, value):
    """The name and the object of every function, class, method and property under a declared name."""
    if inspect.ismodule(value):
        assert name in DECLARED
        for member in value.__all__:
            yield from public_parts(f"{name}.{member}", getattr(value, member))
    elif inspect.isclass(value):
        yield name, value
        for member in vars(value):
            if not member.startswith("_"):
                yield from public_parts(f"{name}.{member}", getattr(value, member))
    elif (
        inspect.isfunction(value) or inspect.ismethod(value) or isinstance(value, property | cached_property)
    ):
        yield name, value


def lacks_a_docstring(part):
    text = inspect.getdoc(part)
    # Dataclasses and named tuples make one up from their fields.
    return not text or (inspect.isclass(part) and text.startswith(f"{part.__name__}("))


@pytest.mark.parametrize("name", DECLARED)
def test_every_public_name_exists_and_has_a_docstring(name):
    parts = dict(public_parts(name, pkgutil.resolve_name(name)))
    assert parts
    assert [path for path, part in parts.items() if lacks_a_docstring(part)] == []
