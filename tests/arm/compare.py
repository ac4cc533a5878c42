"""The core for aarch64 beside that for x86-64. `.ci/arm` builds both, and runs this file with pytest."""

import os
import re
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from rgbdseg import Frame, channels, synthetic
from rgbdseg.io.folders import list_frames

BUILD = Path(os.environ["RGBDSEG_ARM_BUILD"])
NATIVE = [BUILD / "run_methods_x86"]
# A Raspberry Pi 4's processor, which has nothing later than NEON.
EMULATED = ["qemu-aarch64", "-cpu", "cortex-a72", "-L", "/usr/aarch64-linux-gnu", BUILD / "run_methods_arm"]
METHODS = ("objects", "potts", "game")


@cache
def rendered(name):
    if name == "table":
        return synthetic.table(0).frame
    if name == "odd sides":
        return synthetic.table(1, size=(323, 197)).frame
    frame = rendered("odd sides")
    return Frame(frame.color, np.full(frame.shape, np.nan), frame.camera)


def check_same_output(method, frame, folder):
    frame.color.tofile(folder / "color")
    frame.depth.tofile(folder / "depth")
    for name, count in ("hues", 6), ("slopes", 7):
        table = channels.encode(np.linspace(0, 1, 2041), 0, 1, count, periodic=name == "hues")
        table.astype(np.float32).tofile(folder / name)
    words = [method, *map(str, (*frame.shape[::-1], *frame.camera.intrinsics)), folder]
    native, emulated = (
        np.array(subprocess.check_output([*program, *words]).split()) for program in (NATIVE, EMULATED)
    )
    assert np.unique(native[: frame.depth.size]).size > 1
    np.testing.assert_array_equal(emulated, native)


@pytest.mark.parametrize("name", ["table", "odd sides", "no depth"])
@pytest.mark.parametrize("method", METHODS)
def test_rendered_frames_get_the_same_labels(method, name, tmp_path):
    check_same_output(method, rendered(name), tmp_path)


@pytest.mark.parametrize("method", METHODS)
def test_a_real_frame_gets_the_same_labels(method, data, tmp_path):
    check_same_output(method, list_frames(data / "ycbv")[0].read(), tmp_path)


def kernels(objdump, binary):
    """The instructions of each kernel that `vectorized` runs on the baseline, by its symbol."""
    listing = subprocess.check_output([objdump, "-d", "--no-show-raw-insn", binary], text=True)
    found = {}
    for symbol, body in re.findall(r"<(_ZN7rgbdseg6detail12run_baseline\w+)[^>]*>:\n((?:.+\n)+)", listing):
        found[symbol] = found.get(symbol, "") + body  # the compiler may split or copy a function
    return found


# Arithmetic and comparisons on whole registers, since plain code uses them for copies too.
SSE2 = re.compile(r"\t(?:(?:add|sub|mul|div|min|max|cmp\w*)p[sd]|p(?:add|sub|mul|min|max|cmp)\w+) ")
NEON = re.compile(r"\t(?:[fsu]?(?:add|sub|mul|ml[as]|div|min|max|abd)\w*|f?cm\w+)\tv\d+\.(?:16b|8h|4s|2d)")


def left_scalar(x86_binary, arm_binary):
    """The kernels with SSE2 loops, and those of them with far less NEON.

    A quarter to a half as much is usual: SSE2 lacks some instructions, and its remainders are vectorised too.
    """
    x86, arm = kernels("objdump", x86_binary), kernels("aarch64-linux-gnu-objdump", arm_binary)
    counts = {name: count for name, body in x86.items() if (count := len(SSE2.findall(body))) >= 20}
    return counts, [name for name in counts if 8 * len(NEON.findall(arm.get(name, ""))) < counts[name]]


def test_what_is_vectorised_for_x86_uses_neon():
    vectorised, scalar = left_scalar(BUILD / "librgbdseg_x86.a", BUILD / "librgbdseg.a")
    for method in ("merge", "potts", "game"):
        assert any(f"{len(method)}{method}" in name for name in vectorised)
    assert not scalar, subprocess.check_output(["c++filt", *scalar], text=True)


def test_a_kernel_without_neon_is_noticed(tmp_path):
    source = tmp_path / "kernel.cpp"
    source.write_text("""
        #include "grid/dispatch.hpp"
        #include "grid/math.hpp"
        void squash(float* values, int count) {
          rgbdseg::vectorized([=] {
            for (int i = 0; i < count; ++i) values[i] = rgbdseg::probability(values[i]);
          });
        }""")

    def compiled(compiler, *options):
        output, headers = tmp_path / f"{compiler}.o", Path(__file__).parents[2] / "cpp"
        words = ["-O3", "-fno-trapping-math", *options, "-I", headers, "-c", source, "-o", output]
        subprocess.run([compiler, *words], check=True)
        return output

    x86 = compiled("g++")
    assert not left_scalar(x86, compiled("aarch64-linux-gnu-g++"))[1]
    assert left_scalar(x86, compiled("aarch64-linux-gnu-g++", "-fno-tree-vectorize"))[1]
