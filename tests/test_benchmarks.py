import re
from pathlib import Path


def test_no_benchmark_imports_from_the_tests():
    """Beside the benchmarks, the peer w9-pathfinding installs a `tests` package that hides ours."""
    files = list((Path(__file__).parents[1] / "benchmarks").glob("*.py"))
    importing = re.compile(r"^\s*(from|import) tests\b", re.MULTILINE)
    assert files and [file.name for file in files if importing.search(file.read_text("utf-8"))] == []
