"""Catches a user's function with a wrong signature where it is given, not in the middle of a game."""

import inspect
from types import FunctionType
from typing import Any

import esper

from rabble.engine.schedule import name_of

_ODD = inspect.CO_GENERATOR | inspect.CO_COROUTINE


def check_callable(function: Any, role: str, *arguments: str) -> None:
    if type(function) is FunctionType and not function.__dict__:  # spares half the time of building an app
        code = function.__code__
        if code.co_argcount == len(arguments) and not (code.co_kwonlyargcount or code.co_flags & _ODD):
            return
    wanted = f"A {role} is a function of ({', '.join(arguments)})"
    if isinstance(function, type) and issubclass(function, esper.Processor):
        raise TypeError(f"Expected a processor, got its class. Write {function.__name__}().")
    if not callable(function):
        raise TypeError(f"{wanted}, got {function!r:.60}")
    check_signature(function, wanted, *arguments)


def check_signature(function: Any, wanted: str, *arguments: str) -> None:
    """`wanted` begins the error."""
    if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
        raise TypeError(f"{wanted}, but {name_of(function)} yields or is async, so its body would never run")
    try:
        signature = inspect.signature(function)
    except ValueError:  # some built-ins have none
        return
    try:
        signature.bind(*arguments)
    except TypeError:
        takes = ", ".join(signature.parameters)
        raise TypeError(f"{wanted}, but {name_of(function)} takes ({takes})") from None
