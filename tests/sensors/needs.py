import pytest


def need(present, what):
    """Skip without it. The tests' conftest makes that a failure where all should be installed, as in CI."""
    if not present:
        pytest.skip(f"could not find {what}", allow_module_level=True)
