import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from rgbdseg.batch import segment_folder

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")

# Dies when half of the third frame's files are written, which a kill from outside would seldom hit.
DYING = """
import os, pathlib, sys
from rgbdseg.batch import segment_folder
write, count = pathlib.Path.write_bytes, iter(range(99))
pathlib.Path.write_bytes = lambda path, data: (
    os._exit(9) if "overlay" in path.name and next(count) == 2 else write(path, data)
)
segment_folder(*sys.argv[1:], workers=1)
"""
STUCK = """
import pathlib, signal, sys, threading
from rgbdseg import Objects, cli
signal.signal(signal.SIGINT, signal.default_int_handler)
Objects.run = lambda *_: (pathlib.Path(sys.argv[3]).touch(), threading.Event().wait())
sys.exit(cli.main(["segment", sys.argv[1], "-o", sys.argv[2]]))
"""


def test_a_killed_run_leaves_whole_frames_and_goes_on(make_set, out, contents, tmp_path):
    folder = make_set()
    assert subprocess.run([sys.executable, "-c", DYING, folder, out], timeout=60).returncode == 9
    segment_folder(folder, tmp_path / "fresh")
    whole = contents(tmp_path / "fresh")
    visible = {name: data for name, data in contents(out).items() if not name.startswith(".")}
    assert visible == {name: data for name, data in whole.items() if name.split("/")[0] in ("1", "2")}
    assert segment_folder(folder, out).reused == 2
    assert contents(out) == whole


def test_ctrl_c_does_not_wait_for_a_long_frame(make_set, out, tmp_path, wait_for):
    words = [sys.executable, "-c", STUCK, make_set(), out, tmp_path / "begun"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_for(tmp_path / "begun")
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[1] == "rgbdseg: interrupted\n"
        finally:
            process.kill()
    assert process.returncode == 130
    assert not list(out.iterdir())


def test_a_cluster_that_loses_a_worker_gives_the_same_files(
    command, make_set, out, contents, tmp_path, wait_for
):
    distributed = pytest.importorskip("distributed")
    folder = make_set(range(40))
    (folder / "depth/7.png").write_bytes(b"junk")
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
        ThreadPoolExecutor(1) as background,
    ):
        run = background.submit(
            segment_folder, folder, out, scheduler=cluster.scheduler_address, export="coco"
        )
        wait_for(out / "3")
        cluster.workers[0].process.process._process.kill()
        assert not (out / "39").exists()
        assert list(run.result(timeout=120).failures) == ["7"]

        words = "segment", folder, "--track", "--scheduler", cluster.scheduler_address
        assert "39 written" in command(*words, "-o", tmp_path / "tracked")[1]
    segment_folder(folder, tmp_path / "local", export="coco")
    assert contents(out) == contents(tmp_path / "local")
    segment_folder(folder, tmp_path / "local", track=True)
    assert contents(tmp_path / "tracked") == contents(tmp_path / "local")
