"""The core reads the processor's features itself, so it is checked against what Linux read."""

import platform
from pathlib import Path

import pytest


@pytest.mark.skipif(platform.system() != "Linux", reason="needs /proc/cpuinfo")
def test_the_best_instruction_set_is_chosen(run_with_instruction_set):
    flags, best = set(Path("/proc/cpuinfo").read_text().split()), "baseline"
    if {"avx2", "bmi1", "bmi2"} <= flags:
        best = "avx512" if {"avx512f", "avx512vl", "avx512bw", "avx512dq"} <= flags else "avx2"
    assert run_with_instruction_set("avx512", "print(_core.instruction_set())").strip() == best
