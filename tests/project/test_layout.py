"""The source's layout: imports between folders go one way, and a class name means one thing."""

import ast
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[2]
SOURCES = {
    path.relative_to(ROOT / top).with_suffix("").parts: ast.parse(path.read_text())
    for top in ("engine", "tui", "sessions")
    for path in (ROOT / top).rglob("*.py")
}
PUBLIC_NAMES = ("popsizer", "__init__")  # gathers names from every folder, each on first use


def imported_modules(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            package = tuple(node.module.split("."))
            for alias in node.names:
                candidates = [(*package, alias.name), package, (*package, "__init__")]
                yield next((each for each in candidates if each in SOURCES), None)


def test_no_two_folders_import_each_other():
    edges = {}
    for source, tree in SOURCES.items():
        for target in filter(None, imported_modules(tree)):
            if PUBLIC_NAMES in (source, target):
                continue
            # A file counts for its own folder, and for each folder above it that lacks the other.
            for depth in range(2, max(len(source), len(target))):
                pair = source[:-1][:depth], target[:-1][:depth]
                if pair[0] != pair[1]:
                    edges[pair] = f"{'.'.join(source)} imports {'.'.join(target)}"
    assert len(edges) > 50
    assert sorted(example for (a, b), example in edges.items() if (b, a) in edges) == []


def test_each_class_name_is_defined_once():
    places = defaultdict(list)
    for source, tree in SOURCES.items():
        for node in tree.body:
            if isinstance(node, ast.ClassDef):
                places[node.name].append(".".join(source))
    assert {name: found for name, found in places.items() if len(found) > 1} == {}
