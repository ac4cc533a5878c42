import os
import subprocess
import sys
from pathlib import Path

import pytest

from rgbdseg import _core, cli

SHARED = Path(os.environ.get("RGBDSEG_SHARED", Path(__file__).resolve().parents[2] / "shared"))


def fail_if_a_tool_is_missing(report):
    """With RGBDSEG_REQUIRE_TOOLS set, as in CI, a skip by `importorskip` or `need` is a failure."""
    if report.skipped and isinstance(report.longrepr, tuple) and os.environ.get("RGBDSEG_REQUIRE_TOOLS"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if reason.startswith(("could not import", "could not find")):
            report.outcome, report.longrepr = "failed", f"{reason}, and RGBDSEG_REQUIRE_TOOLS is set"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_if_a_tool_is_missing((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_a_tool_is_missing((yield))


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


@pytest.fixture
def run_with_instruction_set():
    """Runs a script under RGBDSEG_ISA, checks that the core obeyed, and returns what the script printed."""
    sets = ["baseline", "avx2", "avx512"]

    def run(cap, script, *words):
        script = f"from rgbdseg import _core; print(_core.instruction_set()); {script}"
        environment = {**os.environ, "RGBDSEG_ISA": cap}
        output = subprocess.check_output([sys.executable, "-c", script, *words], env=environment, text=True)
        used, _, printed = output.partition("\n")
        # This process shows what the CPU has at least.
        assert (
            min(sets.index(cap), sets.index(_core.instruction_set())) <= sets.index(used) <= sets.index(cap)
        )
        return printed

    return run
