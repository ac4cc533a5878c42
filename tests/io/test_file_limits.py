"""Files past a limit are refused by a process that has less memory than they would need."""

import struct
import subprocess
import sys
import zipfile

import numpy as np
import pytest

HUGE = 8 * 2**30
SCRIPT = """
import resource, sys
import lzf, OpenEXR, PIL.TiffImagePlugin, yaml
from rgbdseg import read_frame
from rgbdseg.calibration import Calibration
from rgbdseg.io.cameras import read_camera

used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**28,) * 2)
for name in sys.argv[1:]:
    try:
        {"frame": read_frame, "camera": read_camera, "rig": Calibration.load}[name.split("-")[0]](name)
        print("read")
    except ValueError as error:
        print(*str(error).split())
"""


def tiff(width, height):
    tags = [(256, width), (257, height), (273, 64), (279, 1000)]
    return b"II*\0" + struct.pack("<IH", 8, 4) + b"".join(struct.pack("<HHII", t, 4, 1, v) for t, v in tags)


PCD = b"FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH 64\nHEIGHT 48\nDATA "
ALIASES = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
# The start of each file, its length if that is more, and the cause to be named.
FILES = {
    "frame-a.pfm": (b"Pf\n46000 46000\n-1.0\n", HUGE, "50 megapixels"),
    "frame-a.pgm": (b"P5 65000 65000 65535\n", HUGE, "50 megapixels"),
    "frame-a.tif": (tiff(65000, 65000), HUGE, "50 megapixels"),
    "frame-stack.tif": (tiff(64, 48), HUGE, "one image in each file"),
    "frame-a.png": (b"", HUGE, "not an image"),
    "frame-a.csv": (b"1,2\n", HUGE, "over the limit"),
    "frame-bare.pcd": (b"", HUGE, "not a PCD"),
    "frame-text.pcd": (PCD + b"ascii\n", HUGE, "do not match"),
    "frame-packed.pcd": (PCD + b"binary_compressed\n" + b"\xff" * 8, HUGE, "do not match"),
    "frame-bare.ply": (b"ply\n", HUGE, "not a PLY"),
    "camera-huge.json": (b"{", HUGE, "over the limit"),
    "camera-deep.json": (b"[" * 200_000, 0, "nested too deeply"),
    "camera-deep.yaml": (b"[" * 200_000, 0, "nest"),
    "camera-deep.xml": (b"<a>" * 5000 + b"</a>" * 5000, 0, "nested too deeply"),
    "camera-aliases.yaml": (f"{ALIASES}fx: *a12".encode(), 0, "aliases"),
    "rig-deep.json": (b"[" * 200_000, 0, "nested too deeply"),
    "rig-aliases.yml": (f"{ALIASES}R: *a12".encode(), 0, "aliases"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files and a limit on address space")
def test_each_is_refused_with_its_cause(tmp_path):
    causes = {name: cause for name, (_, _, cause) in FILES.items()}
    for name, (start, length, _) in FILES.items():
        with (tmp_path / name).open("wb") as file:
            file.write(start)
            file.truncate(max(length, len(start)))
    with zipfile.ZipFile(tmp_path / "frame-a.npz", "w") as archive, archive.open("depth.npy", "w") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (46000, 46000)}
        np.lib.format.write_array_header_1_0(file, header)
    causes["frame-a.npz"] = "50 megapixels"
    output = subprocess.check_output([sys.executable, "-c", SCRIPT, *causes], cwd=tmp_path, text=True)
    said = dict(zip(causes, output.splitlines(), strict=True))
    assert {name: text for name, text in said.items() if name not in text or causes[name] not in text} == {}
