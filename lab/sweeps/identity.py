"""A digest of what a trial's results depend on, so that kept results are only used for the same game."""

import ast
import enum
import functools
import hashlib
import importlib.util
import os
import sys
import sysconfig
import types
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

import rabble.engine
from rabble.engine import InvalidValueError

_LAYERS = ("engine", "components", "systems", "lab", "demos")
_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})


def identity_of(*things: object) -> str:
    """Of their data, the files at their `Path`s, their code with all that it imports, and Rabble itself."""
    walk = _Walk()
    described = walk.describe(things), sorted(walk.sources.values()), _rabble()
    return digest(repr(described).encode())


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def main_block(tree: ast.Module) -> list[ast.stmt]:
    """What only runs when the file is the script."""
    tests = ("__name__ == '__main__'", "'__main__' == __name__")
    return [each for each in tree.body if isinstance(each, ast.If) and ast.unparse(each.test) in tests]


@functools.cache
def _rabble() -> str:
    top = Path(rabble.engine.__file__).resolve().parents[1]
    return digest(repr([_content(top / layer) for layer in _LAYERS]).encode())


def _content(path: Path) -> object:
    try:
        if path.is_dir():
            inner = (
                each for each in sorted(path.iterdir()) if not each.name.startswith((".", "__pycache__"))
            )
            return [
                (each.name, _content(each)) for each in inner if not (each.is_symlink() and each.is_dir())
            ]
        return digest(path.read_bytes()) if path.is_file() else str(path)
    except OSError as error:
        raise InvalidValueError(f"Cannot read {path}: {error.strerror}.") from None


class _Walk:
    def __init__(self) -> None:
        self.sources: dict[Path, str] = {}
        self._inside: list[object] = []

    def describe(self, thing: Any) -> object:
        if thing is None or type(thing) in (bool, int, float, complex, str, bytes, range, type(...)):
            return repr(thing)
        if any(thing is each for each in self._inside):
            return "itself"
        self._inside.append(thing)
        try:
            return self._describe(thing)
        finally:
            self._inside.pop()

    def _describe(self, thing: Any) -> object:
        if isinstance(thing, os.PathLike):
            return _content(Path(thing))
        if isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
            return str(thing.dtype), thing.shape, digest(thing.tobytes())
        if type(thing) in (list, tuple):
            return [self.describe(each) for each in thing]
        if isinstance(thing, set | frozenset):
            return sorted(repr(self.describe(each)) for each in thing)
        if type(thing) is dict:
            return [self.describe(pair) for pair in thing.items()]
        if isinstance(thing, enum.Enum):
            return self.describe(type(thing)), thing.name
        if isinstance(thing, types.ModuleType):
            return thing.__name__, self._read_module(thing.__name__)
        if isinstance(thing, types.CodeType):
            return self.describe((thing.co_code, thing.co_consts, thing.co_names))
        if isinstance(thing, types.MethodType):
            return self.describe((thing.__self__, thing.__func__))
        if isinstance(thing, type | types.FunctionType):
            return self._definition(thing)
        if isinstance(thing, property | classmethod | staticmethod):
            return self.describe(thing.fget if isinstance(thing, property) else thing.__func__)
        if isinstance(inner := getattr(thing, "__wrapped__", None), types.FunctionType):  # a kernel, a cache
            return self.describe(inner)
        try:
            parts = thing.__reduce_ex__(4)
        except Exception:  # an open file, a lock
            return self.describe(type(thing))
        return self.describe(parts if isinstance(parts, str) else [_drained(each) for each in parts])

    def _definition(self, thing: type | types.FunctionType) -> object:
        """One that is at the top of a file goes by that file. Any other goes by its own code and data."""
        module = sys.modules.get(thing.__module__)
        named: object = functools.reduce(
            lambda on, name: getattr(on, name, None), thing.__qualname__.split("."), module
        )
        has_source = self._read_module(thing.__module__)
        top = thing.__qualname__.partition(".")[0]
        if has_source and named is thing and top not in _defined_by_script(module):
            return thing.__qualname__, "" if thing.__module__ == "__main__" else thing.__module__
        if isinstance(thing, type):
            own = {
                name: each for name, each in vars(thing).items() if not name.startswith("_") or callable(each)
            }
            return thing.__qualname__, self.describe((thing.__bases__, own))
        cells = []
        for cell in thing.__closure__ or ():
            try:
                cells.append(cell.cell_contents)
            except ValueError:  # not assigned yet
                continue
        used = [thing.__globals__.get(name) for name in _names_in(thing.__code__)]
        return self.describe((thing.__code__, thing.__defaults__, thing.__kwdefaults__, cells, used))

    def _read_module(self, name: str) -> bool:
        """Whether all that it defines is accounted for."""
        if name.partition(".")[0] in {"rabble", *sys.stdlib_module_names} - {"__main__"}:
            return True
        module = sys.modules.get(name)
        file = getattr(module, "__file__", None)
        if not isinstance(file, str) or not Path(file).is_file():
            return False
        self._read(Path(file).resolve(), getattr(module, "__package__", None) or "")
        return True

    def _read(self, path: Path, package: str) -> None:
        """Comments and layout do not count, nor the block that starts a sweep, so that it can be widened."""
        if path in self.sources:
            return
        self.sources[path] = str(_content(path))
        if (tree := _parsed(path)) is None:
            return
        tree.body = [each for each in tree.body if each not in main_block(tree)]
        self.sources[path] = digest(ast.dump(tree).encode())
        if not str(path).startswith(_LIBRARIES):
            for name in _imports(tree, package):
                for file, inner in _files_of(name):
                    self._read(file, inner)


def _drained(part: object) -> object:
    return list(part) if isinstance(part, Iterator) else dict(part) if isinstance(part, Mapping) else part


def _parsed(path: Path) -> ast.Module | None:
    try:
        return ast.parse(path.read_bytes()) if path.suffix == ".py" else None
    except (SyntaxError, ValueError):
        return None


def _defined_by_script(module: types.ModuleType | None) -> set[str]:
    tree = _parsed(Path(str(module.__file__))) if module and module.__name__ == "__main__" else None
    inner = (each for block in (main_block(tree) if tree else ()) for each in ast.walk(block))
    return {each.name for each in inner if isinstance(each, ast.FunctionDef | ast.ClassDef)}


def _names_in(code: types.CodeType) -> list[str]:
    inner = (each for each in code.co_consts if isinstance(each, types.CodeType))
    return [*code.co_names, *(name for each in inner for name in _names_in(each))]


def _imports(tree: ast.Module, package: str) -> Iterator[str]:
    """Those inside functions too. `from a import b` may name the module a.b."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= len(package.split(".") if package else ()):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{each.name}" for each in node.names)


def _files_of(name: str) -> Iterator[tuple[Path, str]]:
    """The user's own files that `import name` would run, each with its package. None of them is run."""
    top, *rest = name.split(".")
    try:
        spec = None if top in {"rabble", *sys.stdlib_module_names} else importlib.util.find_spec(top)
    except (ImportError, ValueError):
        return
    if spec is None or str(spec.origin).startswith(_LIBRARIES):
        return
    if spec.submodule_search_locations is None and spec.origin and spec.has_location:
        yield Path(spec.origin).resolve(), ""
    for folder in spec.submodule_search_locations or ():
        for depth in range(len(rest) + 1):
            place, parts = Path(folder, *rest[:depth]), [top, *rest[:depth]]
            if (file := place / "__init__.py").is_file():
                yield file.resolve(), ".".join(parts)
            elif depth and (file := place.with_suffix(".py")).is_file():
                yield file.resolve(), ".".join(parts[:-1])
