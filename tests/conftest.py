import os
from pathlib import Path

import pytest

from rgbdseg import cli

SHARED = Path(os.environ.get("RGBDSEG_SHARED", Path(__file__).resolve().parents[2] / "shared"))


@pytest.fixture(scope="session")
def data():
    """The folder of real frames. Tests that use it skip where it is absent."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the real frames are not here; set RGBDSEG_SHARED")
    return SHARED / "data"


@pytest.fixture
def command(capfd):
    """Runs the command line, and returns its exit status, output and errors."""

    def run(*words):
        try:
            status = cli.main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return status, *capfd.readouterr()

    return run
