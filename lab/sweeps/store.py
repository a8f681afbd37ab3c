"""The file that keeps a sweep's runs: a line of JSON for each, added as it ends."""

import codecs
import functools
import json
import os
import sys
from collections.abc import Iterator
from typing import Any

from rabble.engine import InvalidValueError
from rabble.engine.files import FilePath, replacing, writable
from rabble.lab.sweeps.runs import Run, key_of
from rabble.systems.rules.overrides import file_digest

FORMAT, VERSION = "rabble sweep", 1
MAX_LINE = 2**20
MAX_FILE = 2**32
_FIELDS = {"game": str, "seed": int, "values": dict, "report": dict, "rules": dict}


class Store:
    """Runs of other games stay in the file, unused. So do lines that are torn, which are only counted."""

    def __init__(self, path: FilePath) -> None:
        self.path = writable(path, "sweep's runs")
        self.of_others = self.damaged = 0
        self.rules: dict[str, str] = {}  # the digest of each file that the runs in use have read
        self._game = ""
        self._digest = functools.cache(file_digest)
        self._reports: dict[tuple[int, str], dict[str, Any]] = {}
        if not self._is_new():
            next(self._lines(), None)  # another kind of file is refused at once

    def open(self, game: str) -> None:
        self._game = game
        if self._is_new():
            with replacing(self.path) as file:
                file.write(json.dumps({"format": FORMAT, "version": VERSION}).encode() + b"\n")
        for line in self._lines():
            if (record := _record(line)) is None:
                self.damaged += 1
                continue
            rules = {
                os.path.normpath(self.path.parent / name): each for name, each in record["rules"].items()
            }
            if record["game"] == game and all(self._digest(path) == each for path, each in rules.items()):
                self.rules |= rules
                self._reports[record["seed"], key_of(record["values"])] = record["report"]
            else:
                self.of_others += 1

    def get(self, seed: int, key: str) -> dict[str, Any] | None:
        return self._reports.get((seed, key))

    def add(self, run: Run, rules: dict[str, str]) -> None:
        # From the store's own folder, so that a copy of a project goes by its own files.
        here = {self._relative(path): each for path, each in rules.items() if self._digest(path)}
        record = {
            "game": self._game,
            "seed": run.seed,
            "values": run.values,
            "report": run.report,
            "rules": here,
        }
        line = json.dumps(record).encode() + b"\n"
        if len(line) > MAX_LINE:
            raise InvalidValueError(f"A run's values and report are over the limit of {MAX_LINE:,} bytes.")
        try:
            with self.path.open("a+b") as file:
                file.seek(max(file.tell() - 1, 0))
                file.write(line if file.read(1) == b"\n" else b"\n" + line)
        except OSError as error:
            raise InvalidValueError(f"Cannot write {self.path}: {error.strerror}.") from None
        self._reports[run.seed, key_of(run.values)] = run.report

    def _relative(self, path: str) -> str:
        try:
            return os.path.relpath(path, self.path.parent)
        except ValueError:  # on another drive
            return path

    def _is_new(self) -> bool:
        return not self.path.exists() or self.path.stat().st_size == 0

    def _lines(self) -> Iterator[bytes]:
        try:
            if self.path.stat().st_size > MAX_FILE:
                raise InvalidValueError(f"{self.path} is larger than the limit of {MAX_FILE:,} bytes.")
            with self.path.open("rb") as file:
                self._check_head(_loaded(file.readline(MAX_LINE).removeprefix(codecs.BOM_UTF8)))
                yield from (line for line in iter(lambda: file.readline(MAX_LINE + 1), b"") if line.strip())
        except OSError as error:
            raise InvalidValueError(f"Cannot read {self.path}: {error.strerror}.") from None

    def _check_head(self, head: Any) -> None:
        if not isinstance(head, dict) or head.get("format") != FORMAT:
            raise InvalidValueError(
                f"{self.path} is not a sweep's file of runs, in UTF-8. It is left as it is: name another."
            )
        if head.get("version") != VERSION:
            raise InvalidValueError(
                f"{self.path} is in format {head.get('version')!r:.20}, and this Rabble reads {VERSION}."
            )


def _loaded(line: bytes) -> Any:
    try:
        return json.loads(line.decode())
    except (ValueError, RecursionError):
        return None


def _record(line: bytes) -> dict[str, Any] | None:
    record = _loaded(line)
    if not isinstance(record, dict) or any(
        type(record.get(key)) is not kind for key, kind in _FIELDS.items()
    ):
        return None
    return record if all(map(_is_scalar, record["report"].values())) else None


def _is_scalar(value: object) -> bool:
    return (
        abs(value) <= sys.float_info.max if isinstance(value, int | float) else isinstance(value, str | None)
    )
