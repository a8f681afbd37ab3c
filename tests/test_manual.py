"""Every public name is in the manual."""

import ast
import re
from pathlib import Path

import pytest

REPO = Path(__file__).resolve().parents[1]
SOURCES = [
    path for package in sorted(REPO.glob("*/py.typed")) for path in sorted(package.parent.rglob("*.py"))
]


def public_names(path):
    source = path.read_text(encoding="utf-8")
    for statement in ast.parse(source).body if "__all__" in source else ():
        if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == "__all__":
            return ast.literal_eval(statement.value)
    return []


PUBLIC = {path.relative_to(REPO).as_posix(): names for path in SOURCES if (names := public_names(path))}


@pytest.fixture(scope="module")
def words_in_code():
    """Only what is set as code counts, as `run` or `stop` is also a word of the prose."""
    pages = (page.read_text(encoding="utf-8") for page in REPO.glob("docs/*.md"))
    spans = (span for page in pages for span in re.findall(r"```.*?```|`[^`]+`", page, re.DOTALL))
    return {word for span in spans for word in re.findall(r"\w+", span)}


def test_the_public_names_are_found():
    assert "App" in PUBLIC["engine/__init__.py"] and "build" in PUBLIC["demos/rts/__init__.py"]


@pytest.mark.parametrize("module", PUBLIC)
def test_every_public_name_is_in_the_manual(module, words_in_code):
    assert [name for name in PUBLIC[module] if name not in words_in_code] == []
