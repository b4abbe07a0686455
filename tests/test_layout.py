"""Tests stand by themselves."""

import ast
import re

from running import ROOT


def nodes_in(path, *kinds):
    return [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if type(node) in kinds]


def test_no_test_imports_another():
    imports = [
        ast.unparse(node)
        for path in (ROOT / "tests").rglob("*.py")
        for node in nodes_in(path, ast.Import, ast.ImportFrom)
    ]
    assert "from running import ROOT" in imports
    assert [line for line in imports if re.search(r"\btest_", line)] == []
