import os

import pytest


def need(present, what):
    """Skip without it, unless everything is meant to be installed, as in CI."""
    if not present:
        if os.environ.get("RGBDSEG_REQUIRE_DRIVERS"):
            pytest.fail(f"needs {what}")
        pytest.skip(f"needs {what}", allow_module_level=True)
