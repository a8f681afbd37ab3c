"""Finds and reads the files of a set of rules."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from rabble.engine import RabbleError
from rabble.engine.files import FilePath
from rabble.engine.textfiles import read_text
from rabble.systems.rules.document import MAX_BYTES
from rabble.systems.rules.problems import Problem

MAX_FILES = 1000
SUFFIXES = (".yaml", ".yml")


class Files:
    """`texts` and `paths` are by names that are the same on any machine, since they become state."""

    def __init__(self, given: Iterable[FilePath]) -> None:
        self.sources = tuple(map(Path, given))
        self.texts: dict[str, str] = {}
        self.paths: dict[str, str] = {}
        self.problems: list[Problem] = []
        seen: set[str] = set()
        for top in self.sources:
            found = [(path, path.relative_to(top)) for path in in_folder(top)] if os.path.isdir(top) else None  # noqa: PTH112
            if found == []:
                self._refuse(top, f"{top}: there is no .yaml file in this folder.")
            for path, name in [(top, Path(top.name))] if found is None else found:
                if len(seen) == MAX_FILES:
                    self._refuse(top, f"{top}: there are more than the limit of {MAX_FILES:,} files.")
                    return
                if (real := os.path.realpath(path)) not in seen:
                    seen.add(real)
                    self._read(path, name.as_posix())

    def _read(self, path: Path, name: str) -> None:
        while name in self.paths:
            name = f"+{name}"
        self.paths[name] = str(path)
        try:
            self.texts[name] = read_text(path, max_bytes=MAX_BYTES)
        except RabbleError as error:
            self._refuse(path, str(error))

    def _refuse(self, path: Path, message: str) -> None:
        self.problems.append(Problem(str(path), 0, 0, message))


def in_folder(top: Path) -> Iterator[Path]:
    """Hidden names are passed over: editors keep their locks and copies under them."""
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if name.lower().endswith(SUFFIXES) and not name.startswith("."):
                yield Path(folder, name)
