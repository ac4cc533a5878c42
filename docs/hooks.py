"""MkDocs hooks that make the README the site's home page, and its table of pages the navigation."""

import re
from pathlib import Path
from typing import Any

import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[1]
FROM_THE_ROOT = {
    "README.md": "index.md",
    "CONTRIBUTING.md": "contributing.md",
    "CHANGELOG.md": "changelog.md",
}
LINK = re.compile(r"(?<=\]\()[^):#]+(?=[#)])")


class FencedExamples(griffe.Extension):
    """Markdown would take the >>> of an example in a docstring for a quotation."""

    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if text := obj.docstring:
            text.value = re.sub(r"^( *)>>> .*(\n.+)*", r"\1```pycon\n\g<0>\n\1```", text.value, flags=re.M)


def on_config(config: MkDocsConfig) -> None:
    manual = _read("README.md").partition("## Manual")[2]
    rows = re.findall(r"^\| (.+?) \| (.*\]\(.*)$", manual, re.M)
    sections = [{title.capitalize(): list(map(_in_site, LINK.findall(links)))} for title, links in rows]
    config.nav = [{"Overview": "index.md"}, *sections]


def on_files(files: Files, config: MkDocsConfig) -> None:
    for source, page in FROM_THE_ROOT.items():
        files.append(File.generated(config, page, content=_read(source)))


def on_page_markdown(markdown: str, **_: Any) -> str:
    return LINK.sub(lambda link: _in_site(link[0]), markdown)


def _in_site(link: str) -> str:
    """A link that works in the repository, as it must be written in the site."""
    return FROM_THE_ROOT.get(link.removeprefix("../"), link.removeprefix("docs/"))


def _read(name: str) -> str:
    return (ROOT / name).read_text(encoding="utf-8")
