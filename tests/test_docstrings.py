import doctest
import importlib
from pathlib import Path

import pytest

import rgbdseg

ROOT = Path(rgbdseg.__file__).parent
WITH_EXAMPLES = [
    path.relative_to(ROOT.parent) for path in sorted(ROOT.rglob("*.py")) if b">>> " in path.read_bytes()
]


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=str)
def test_examples_in_docstrings(path):
    name = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
    failed, attempted = doctest.testmod(importlib.import_module(name))
    assert attempted > 0
    assert failed == 0
