"""Finds a game's files from its code, wherever it was started from."""

import os
import sys
from pathlib import Path
from typing import Any

from rabble.engine.errors import InvalidValueError, NotFoundError
from rabble.engine.files import FilePath
from rabble.engine.textfiles import near_match

_LIBRARY = ("rabble.engine.", "rabble.components.", "rabble.systems.")
_chosen_folder: Path | None = None


def set_game_folder(folder: FilePath | None) -> None:
    """Count every relative path from here. A relative `folder` counts from the calling module."""
    global _chosen_folder
    if folder is None:
        _chosen_folder = None
        return
    path = (_code_folders(_caller())[0] / _checked(folder)).resolve()
    if not path.is_dir():
        raise NotFoundError(f"{path}: there is no such folder.{near_match(path)}")
    _chosen_folder = path


def asset_path(path: FilePath) -> Path:
    """The absolute path of one of the game's files. It need not exist.

    A relative path counts from the folder of the calling module. If it is not there, the packages
    round that module are tried, and then the main script's folder. `set_game_folder` overrules all three.
    """
    given = _checked(path)
    if given.is_absolute():
        return given
    places = _places(given, _caller())
    return next(filter(os.path.exists, places), None) or next(filter(near_match, places), places[0])


def asset_or_given(path: FilePath) -> FilePath:
    """For files that a player may name too: the game's if it has one, else the path as it was given."""
    if not isinstance(path, str | os.PathLike) or not os.fspath(path) or Path(path).is_absolute():
        return path
    caller = _caller()
    # Rabble's own commands and demos pass on only what was typed in a terminal.
    if str(caller.get("__name__")).startswith("rabble."):
        return path
    places = _places(Path(path), caller)
    found = next(filter(os.path.exists, places), None)
    if found is None and not Path(path).exists() and not near_match(Path(path)):
        found = next(filter(near_match, places), None)
    return path if found is None or found == Path(path).absolute() else found


def _checked(path: FilePath) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InvalidValueError(f"Expected the path of a file or folder, not {path!r:.60}.")
    return Path(path)


def _places(relative: Path, caller: dict[str, Any]) -> list[Path]:
    return [folder / relative for folder in ([_chosen_folder] if _chosen_folder else _code_folders(caller))]


def _caller() -> dict[str, Any]:
    """The globals of the nearest code on the stack that is not the library's."""
    frame = sys._getframe(1)
    while frame.f_back and f"{frame.f_globals.get('__name__')}.".startswith(_LIBRARY):
        frame = frame.f_back
    return frame.f_globals


def _code_folders(module: dict[str, Any]) -> list[Path]:
    file = module.get("__file__")
    if not isinstance(file, str) or file.startswith("<"):  # a prompt or a notebook
        return [Path.cwd()]
    depth = len(package.split(".")) if (package := module.get("__package__")) else 0
    folders = list(Path(file).resolve().parents)[: depth + 1]
    if isinstance(main := getattr(sys.modules.get("__main__"), "__file__", None), str):
        folders.append(Path(main).resolve().parent)
    return [folders[0], *(each for each in folders[1:] if not each.name.endswith("-packages"))]
