"""One name for each thing, and tests that stand by themselves."""

import ast
import re
from collections import defaultdict

from running import ROOT

PACKAGE = ROOT / "holdline_cli"
MODULES = [path for path in PACKAGE.rglob("*.py") if not path.name.startswith("__")]


def nodes_in(path, *kinds):
    return [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if type(node) in kinds]


def alike(names_and_places):
    """The places of names that are the same but for their endings."""
    places = defaultdict(list)
    for name, place in names_and_places:
        places[re.sub("(ies|y|ings?|ed|ers?|es?|s)$", "", name.strip("_").lower())].append(place)
    return [group for group in places.values() if len(group) > 1]


def test_alike_names_are_found():
    names = ["solver", "solving", "_Solvers", "query", "queries", "search", "Searcher", "table"]
    assert alike(zip(names, range(8), strict=True)) == [[0, 1, 2], [3, 4], [5, 6]]


def test_no_two_modules_have_alike_names():
    """A package may hold a module of its own name, which is its heart."""
    packages = [path.parent for path in PACKAGE.glob("*/**/__init__.py")]
    modules = [path for path in MODULES if path.stem != path.parent.name.strip("_")]
    assert len(modules) > len(packages) > 10
    assert alike((path.stem, path) for path in [*packages, *modules]) == []


def test_no_two_classes_have_alike_names():
    files = [*MODULES, ROOT / "check_proof.py", *(ROOT / "scripts").glob("*.py")]
    classes = [(node.name, path) for path in files for node in nodes_in(path, ast.ClassDef)]
    assert len(classes) > 100
    assert alike((name, (name, path)) for name, path in classes) == []


def test_no_test_imports_another():
    imports = [
        ast.unparse(node)
        for path in (ROOT / "tests").rglob("*.py")
        for node in nodes_in(path, ast.Import, ast.ImportFrom)
    ]
    assert "from running import ROOT" in imports
    assert [line for line in imports if re.search(r"\btest_", line)] == []
