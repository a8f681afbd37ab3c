"""Finds the code that `--plugin` and `--game` name."""

import contextlib
import hashlib
import importlib
import importlib.util
import inspect
import json
import math
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from rabble.engine.app import Plugin
from rabble.engine.errors import InvalidValueError, NotFoundError, suggest
from rabble.engine.kinds import Angle
from rabble.engine.plugins import (
    installed_plugin,
    is_configurable,
    settings_of,
    type_of_setting,
    with_defaults,
)

_LAST_SETTING = re.compile(r"\s+(\w+)=(\S*)\s*$")


def load_plugin(spec: str) -> Plugin:
    """The plugin that `spec` names. An exception from the module's own code passes through untouched."""
    settings: dict[str, str] = {}
    name = spec
    while match := _LAST_SETTING.search(name):
        name, settings = name[: match.start()], {match[1]: match[2]} | settings
    is_installed = ":" not in name and not name.endswith(".py")
    found = _installed(name) if is_installed else _find("plugin", name, _takes_an_app)
    if is_configurable(found) and not settings:
        return with_defaults(found)
    if is_configurable(found):
        return found(**{key: _setting(found, key, text) for key, text in settings.items()})
    if settings:
        raise InvalidValueError(f"--plugin {spec}: {name} takes no settings.")
    return _checked(spec, found)


def _setting(kind: type, name: str, text: str) -> object:
    """Text for text, degrees for an angle, and JSON where it is that. The plugin checks the rest."""
    hint = type_of_setting(kind, name) if name in [field.name for field in settings_of(kind)] else str
    try:
        value: Any = text if hint is str else json.loads(text)
    except (ValueError, RecursionError):
        return text
    return math.radians(value) if hint == Angle and type(value) in (int, float) else value


def load_game(spec: str) -> Callable[..., object]:
    """The function that `spec` names, which is to build an app."""
    found: object = _find("game", spec, inspect.isfunction)
    if not callable(found):
        raise InvalidValueError(f"--game {spec}: expected a function that returns an App, got {found!r:.60}.")
    return found


def load_trial(spec: str) -> Any:
    """What the GAME of a sweep names. The sweep checks it."""
    return _find("game", spec, callable, flag=spec)


def load_file(spec: str) -> ModuleType:
    with _readable(spec):
        return _import_file(spec, Path(spec))


@contextlib.contextmanager
def _readable(flag: str) -> Iterator[None]:
    try:
        yield
    except SyntaxError as error:  # none of its code ran, so the traceback would hold only ours
        shown = "".join(traceback.format_exception_only(error)).rstrip()
        raise InvalidValueError(f"{flag}: Python cannot read it.\n{shown}") from None


def _find(what: str, spec: str, could_be_meant: Callable[[Any], bool], flag: str = "") -> Any:
    flag, (where, _, name) = flag or f"--{what} {spec}", spec.rpartition(":")
    if spec.endswith(".py"):
        raise InvalidValueError(f"{flag}: name the {what} in that file too, as in {spec}:my_{what}.")
    if not _is_dotted_name(name) or not (where.endswith(".py") or _is_dotted_name(where)):
        installed = ", or an installed plugin's name" if what == "plugin" else ""
        raise InvalidValueError(f"{flag}: expected MODULE:NAME or FILE.py:NAME{installed}.")

    with _readable(flag):
        module = _import_file(flag, Path(where)) if where.endswith(".py") else _import_module(flag, where)
    found: Any = module
    for part in name.split("."):
        if not hasattr(found, part):
            known = [key for key, value in vars(found).items() if could_be_meant(value) and key[0] != "_"]
            raise NotFoundError(f"{flag}: {where} has no {what} {name!r}. {suggest(part, known)}")
        found = getattr(found, part)
    return found


def _is_dotted_name(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))


def _takes_an_app(candidate: Any) -> bool:
    if isinstance(candidate, type) and candidate.__module__.startswith("rabble."):
        return False  # what the plugin's file imported, such as App
    if is_configurable(candidate):
        return True
    try:
        inspect.signature(candidate).bind("app")
    except TypeError:
        return False
    except ValueError:  # callable, but written in C with no signature
        pass
    return True


def _checked(spec: str, plugin: object) -> Plugin:
    if not _takes_an_app(plugin):
        what = "takes other arguments" if inspect.isroutine(plugin) else f"is {plugin!r:.60}"
        raise InvalidValueError(
            f"--plugin {spec}: a plugin is a function that takes the app alone, and this {what}. "
            "To add a system, name a function that calls app.add_system."
        )
    return cast(Plugin, plugin)


def _installed(name: str) -> object:
    try:
        return installed_plugin(name)
    except NotFoundError as error:
        error.add_note("A plugin of your own is written MODULE:NAME or FILE.py:NAME.")
        raise


def _search_last(folder: Path) -> None:
    # Last, so that a user's `random.py` or `numpy/` never stands in for the real one.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()


def _source_of(top_level_name: str) -> Path | None:
    """The file that `import top_level_name` would run."""
    try:
        found = importlib.util.find_spec(top_level_name)
    except ValueError:  # imported already, and not from a file
        return None
    return Path(found.origin).resolve() if found and found.origin else None


def _import_module(flag: str, name: str) -> ModuleType:
    here = Path.cwd()
    _search_last(here)
    local = here / f"{name}.py"
    if "." not in name and local.is_file() and _source_of(name) != local.resolve():
        raise InvalidValueError(
            f"{flag}: another module called {name!r} hides {local.name}. "
            f"Name the file: {flag.replace(':', '.py:')}"
        )
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise  # the module is there, and one of its own imports is not
        nearby = [file.stem for file in here.glob("*.py")]
        hint = f" {suggest(name, nearby)}" if nearby else ""
        raise NotFoundError(f"{flag}: no module {error.name!r} is installed or in {here}.{hint}") from None


def _import_file(flag: str, given: Path) -> ModuleType:
    path = Path(os.path.realpath(given))
    if not os.access(path, os.R_OK) or not path.is_file():
        raise NotFoundError(f"{flag}: there is no readable file {path}.")
    _search_last(path.parent)  # for the files beside it
    if path.stem.isidentifier() and _source_of(path.stem) == path:
        return importlib.import_module(path.stem)

    # Its own name is taken, or is no module name.
    name = f"_plugin_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    if name not in sys.modules:
        module_spec = importlib.util.spec_from_file_location(name, path)
        if module_spec is None or module_spec.loader is None:
            raise InvalidValueError(f"{flag}: {path} is not a Python file.")
        sys.modules[name] = importlib.util.module_from_spec(module_spec)
        module_spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]
