"""`rabble new DIR`: writes a small complete game."""

import contextlib
import importlib.resources
import json
import os
import re
import shlex
import string
import unicodedata
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Annotated

from typer import Argument

from rabble.cli.exits import clean_exits, printable


def command(
    folder: Annotated[Path, Argument(metavar="DIR", help="It is made if it is not there.", readable=False)],
) -> None:
    """Write a small complete game, to make your own. No file is overwritten."""
    with clean_exits():
        files = _files(folder)
        _write(folder, files)
        print(f"Wrote {len(files)} files. To play, and to test:\n")
        print(f"  cd {shlex.quote(printable(str(folder)))}\n  python main.py\n  pytest", flush=True)


def _files(folder: Path) -> dict[Path, bytes]:
    files = dict(_walk(importlib.resources.files("rabble.cli") / "template", Path()))
    project = string.Template(files[Path("pyproject.toml")].decode())
    name = _project_name(Path(os.path.abspath(folder)).name)  # noqa: PTH100
    files[Path("pyproject.toml")] = project.substitute(name=name, rabble=json.dumps(_this_rabble())).encode()
    return {folder / path: content for path, content in files.items()}


def _this_rabble() -> str:
    """A requirement for the place that it was installed from, since an index may have another of its name."""
    from importlib.metadata import distribution

    installed = distribution("rabble")
    source = json.loads(installed.read_text("direct_url.json") or "{}")
    if control := source.get("vcs_info"):
        return f"rabble @ {control['vcs']}+{source['url']}@{control['commit_id']}"
    return f"rabble @ {source['url']}" if source else f"rabble>={installed.version}"


def _walk(source: Traversable, target: Path) -> Iterator[tuple[Path, bytes]]:
    for each in sorted(source.iterdir(), key=lambda each: each.name):
        if each.is_file():
            yield target / each.name.removesuffix(".in"), each.read_bytes()
        elif not each.name.startswith(("__", ".")):  # caches
            yield from _walk(each, target / each.name)


def _project_name(folder_name: str) -> str:
    plain = unicodedata.normalize("NFKD", folder_name).encode("ascii", "ignore").decode().lower()
    name = "-".join(re.findall(r"[a-z0-9]+", plain))
    return "my-game" if name in ("", "rabble") else name  # a project cannot depend on itself


def _write(folder: Path, files: dict[Path, bytes]) -> None:
    """All of them, or none."""
    from rabble.engine.errors import InvalidValueError

    if taken := [str(path.relative_to(folder)) for path in files if os.path.lexists(path)]:
        raise InvalidValueError(f"{folder} already has {', '.join(taken)}. Nothing was written.")
    with contextlib.ExitStack() as undo:
        for path, content in files.items():
            try:
                for parent in reversed(path.parents):
                    if not parent.is_dir():
                        parent.mkdir()
                        undo.callback(parent.rmdir)
                with path.open("xb") as file:
                    undo.callback(path.unlink)
                    file.write(content)
            except OSError as error:
                problem = "a file is in the way" if isinstance(error, FileExistsError) else error.strerror
                raise InvalidValueError(
                    f"Cannot write {error.filename or path}: {problem}. Nothing was written."
                ) from None
        undo.pop_all()
