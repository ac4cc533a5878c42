"""What import-linter's layers, in pyproject.toml, cannot see."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import rgbdseg

ROOT = Path(rgbdseg.__file__).parent
TREES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_bytes()
    )
    for path in ROOT.rglob("*.py")
}


def imported(tree):
    """Every module of ours that a file imports, in functions and under TYPE_CHECKING too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in TREES)
        elif isinstance(node, ast.ImportFrom) and node.module in TREES:
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                if name != "rgbdseg._core":
                    yield name if name in TREES else node.module


def test_no_module_is_in_a_circle():
    graph = {name: set(imported(tree)) for name, tree in TREES.items()}
    assert set(TopologicalSorter(graph).static_order()) == set(TREES)


def test_no_module_imports_through_the_root():
    assert [name for name, tree in TREES.items() if "rgbdseg" in imported(tree)] == []


def test_few_modules_are_loose():
    assert len(list(ROOT.glob("*.py"))) <= 8


def test_no_two_public_classes_share_a_name():
    names = Counter(
        node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
