"""The examples in the manual and in docstrings, and the manual's links."""

import doctest
import json
import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest

import satclass as sc

ROOT = Path(__file__).parents[1]
MANUAL_PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MODULES_WITH_EXAMPLES = [
    path for path in sorted(ROOT.glob("satclass/**/*.py")) if ">>>" in path.read_text()
]


def list_links(page):
    """Return the path and the anchor of each relative link. The anchor may be empty."""
    links = re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    return [(page.parent / (target or page.name), anchor) for target, anchor in links]


def list_anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", MANUAL_PAGES, ids=lambda page: page.name)
def test_page_examples_run(page, cli):
    for command in re.findall(r"(?m)^\$ satclass (.*)", page.read_text(encoding="utf-8")):
        assert cli(*shlex.split(command, comments=True)).status == 0, command
    assert not doctest.testfile(str(page), module_relative=False, encoding="utf-8").failed


@pytest.mark.parametrize("path", MODULES_WITH_EXAMPLES, ids=lambda path: path.stem)
def test_docstring_examples_run(path):
    name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    assert not doctest.testmod(import_module(name)).failed


def test_notebook_runs():
    names = {}
    for cell in json.loads((ROOT / "docs/example.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert (names["answer"].points, names["none"].status, names["best"].optimum) == (5, "unsat", 0)


def test_every_public_name_is_documented():
    documented_names = set(re.findall(r"`(\w+)", (ROOT / "docs/python.md").read_text()))
    assert set(sc.__all__) <= documented_names


def test_link_targets_exist():
    for page in [*MANUAL_PAGES, *ROOT.glob("encodings/*.md"), *ROOT.glob("results/**/*.md")]:
        for target, anchor in list_links(page):
            assert target.exists(), (page, target)
            assert not anchor or anchor in list_anchors(target), (page, target, anchor)


def test_readme_links_every_page():
    assert set(ROOT.glob("docs/*.md")) <= {target for target, _ in list_links(ROOT / "README.md")}


def test_architecture_names_existing_code():
    source = "".join(path.read_text() for path in ROOT.glob("satclass/**/*.py"))
    text = (ROOT / "docs/architecture.md").read_text()
    for name in re.findall(r"`([A-Za-z]+_\w+|[A-Z]\w+)`", text):
        assert re.search(rf"(?m)^(def |class )?{name}\b", source), name
    for path in re.findall(r"`(\w+/[\w/]*(?:\.py)?)`", text):
        assert any(ROOT.glob(f"satclass/**/{path}")) or (ROOT / path).exists(), path
