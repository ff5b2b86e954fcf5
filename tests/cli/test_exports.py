"""The lazily imported `sc.*` names."""

import ast
from pathlib import Path

import pytest

import satclass as sc


def test_typed_imports_match_lazy_exports():
    tree = ast.parse(Path(sc.__file__).with_suffix(".pyi").read_text())
    typed_modules = {
        alias.asname: statement.module.removeprefix("satclass.")
        for statement in tree.body
        if isinstance(statement, ast.ImportFrom)
        for alias in statement.names
    }
    assert typed_modules == sc._MODULE_BY_NAME


def test_every_export_resolves():
    assert dir(sc) == sc.__all__
    for name in sc.__all__:
        assert getattr(sc, name).__name__.rpartition(".")[2] == name
    with pytest.raises(AttributeError, match="serch"):
        _ = sc.serch
