"""Packs functions, jobs and results for another process. They are pickled, and never written to a file.

What has a name in a source file travels as that name, so that it finds the components defined beside it.
A lambda, a closure or a function from a notebook travels as its code.
"""

import functools
import importlib
import importlib.util
import io
import pickle
import sys
import types
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from rabble.engine import Component
from rabble.lab.workers.outcomes import WorkersError

SCRIPT = "__mp_main__"  # as multiprocessing calls the main script in its children
_loading_script = False


class Parcel(NamedTuple):
    """`files` has the source of each module that `content` names, for those that `import` can't find."""

    content: bytes
    files: dict[str, str]
    script_package: str


def pack(thing: object, what: str) -> Parcel:
    content = io.BytesIO()
    packer = _Packer(content)
    try:
        packer.dump(thing)
    except (pickle.PicklingError, TypeError, AttributeError, RecursionError) as error:
        raise WorkersError(
            f"{what} cannot be sent to another process: {error}. Workers(0) runs jobs in this one."
        ) from None
    package = getattr(sys.modules.get("__main__"), "__package__", None)
    return Parcel(content.getvalue(), packer.files, package or "")


def unpack(parcel: Parcel) -> Any:
    return _Unpacker(parcel).load()


def refuse_while_loading_script() -> None:
    if _loading_script:
        raise WorkersError(
            "A worker loads your script to find its functions, and the script started workers again. "
            'Put what it runs under `if __name__ == "__main__":`.'
        )


def _file_of(thing: type | types.FunctionType) -> str | None:
    """The source file whose import gives `thing` its name, if there is one."""
    module = sys.modules.get(thing.__module__)
    found: object = module
    for name in thing.__qualname__.split("."):
        found = getattr(found, name, None)
    file = getattr(module, "__file__", None)
    return file if found is thing and isinstance(file, str) and Path(file).is_file() else None


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, content: io.BytesIO) -> None:
        super().__init__(content)
        self.files: dict[str, str] = {}

    def reducer_override(self, thing: object) -> Any:
        if isinstance(thing, type | types.FunctionType):
            if file := _file_of(thing):
                self.files[thing.__module__] = str(Path(file).absolute())
                return NotImplemented
            if isinstance(thing, type) and issubclass(thing, Component):
                raise pickle.PicklingError(f"the component {thing.__name__} is not at the top of a .py file")
        return super().reducer_override(thing)


class _Unpacker(pickle.Unpickler):
    def __init__(self, parcel: Parcel) -> None:
        super().__init__(io.BytesIO(parcel.content))
        self._parcel = parcel

    def find_class(self, module: str, name: str) -> Any:
        file = self._parcel.files.get(module)
        if module == SCRIPT and SCRIPT not in sys.modules:  # a result, on its way back
            module = "__main__"
        elif module == "__main__" and file:
            module = _load_script(file, self._parcel.script_package)
        elif module not in sys.modules and file:
            _load_module(module, file)
        return functools.reduce(getattr, name.split("."), _imported(module))


def _imported(name: str) -> types.ModuleType:
    return sys.modules.get(name) or importlib.import_module(name)


def _load_script(file: str, package: str) -> str:
    global _loading_script
    if getattr(sys.modules["__main__"], "__file__", None) != file:
        _loading_script = True
        try:
            _run_file(file, [SCRIPT, "__main__"], package)
        finally:
            _loading_script = False
    return "__main__"


def _load_module(name: str, file: str) -> None:
    try:
        importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not (f"{name}.".startswith(f"{error.name}.") and Path(file).is_file()):
            raise
        top = name.partition(".")[0]
        if top != name:  # pickle imports it, to send back an instance of one of the module's classes
            sys.modules.setdefault(top, types.ModuleType(top))
        _run_file(file, [name], name.rpartition(".")[0])


def _run_file(file: str, names: list[str], package: str) -> None:
    module = types.ModuleType(names[0])
    module.__file__, module.__package__ = file, package
    code = compile(Path(file).read_bytes(), file, "exec", dont_inherit=True)
    sys.modules.update(dict.fromkeys(names, module))
    exec(code, vars(module))
