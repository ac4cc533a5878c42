"""Runs the Python examples of each page in order, and checks its commands and links."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from rgbdseg import cli, synthetic
from rgbdseg.io.frames import write_frame

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


@pytest.fixture(scope="module")
def example_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    for seed in range(4):
        scene = synthetic.table(seed)
        write_frame(folder / "frames", str(seed), scene.frame, scene.truth)
    for source, name in (("color/0.png", "color.png"), ("depth/0.png", "depth.png"), ("camera.json",) * 2):
        shutil.copy(folder / "frames" / source, folder / name)
    return folder


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_the_examples_run(page, example_files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(example_files, tmp_path / "work"))
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)


def test_the_commands_parse():
    text = "".join(block for page in PAGES for block in blocks(page, "sh")).replace("\\\n", " ")
    commands = [shlex.split(line, comments=True) for line in re.findall(r"(?:^|&& )rgbdseg (.*)", text, re.M)]
    assert {words[0] for words in commands} == set(cli.COMMANDS)
    for words in commands:
        cli.make_parser(words[0]).parse_args(words)


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    targets = {
        page: {
            (page.parent / link).resolve()
            for link in re.findall(r"\]\(([^):#]+)[#)]", page.read_text(encoding="utf-8"))
        }
        for page in PAGES
    }
    assert [target for found in targets.values() for target in found if not target.exists()] == []
    assert set(PAGES[1:]) - targets[PAGES[0]] == set(), "link each page in the README's table"
