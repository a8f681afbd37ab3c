"""Errors that say what was wrong, and where."""

import difflib
from collections.abc import Iterable

_ALIKE = 0.61  # difflib's 0.6 is enough only with the same first letter, or "Creep" would suggest "BTree"


class RabbleError(Exception):
    """Bad input, or a misuse of the engine. The command line prints it without a traceback."""


class InvalidValueError(RabbleError, ValueError):
    """A value, or the content of a file, that Rabble refuses."""


class NotFoundError(RabbleError, LookupError):
    """An entity, component, resource or name that is not there."""


def suggest(name: str, known: Iterable[str]) -> str:
    """The sentence that ends an "unknown name" error: a near match, or else the names there are."""
    names = sorted(set(known))
    in_another_case = [each for each in names if each != name and each.casefold() == str(name).casefold()]
    same_start = [each for each in names if each[:1] == name[:1]]
    close = difflib.get_close_matches(name, names, n=1, cutoff=_ALIKE)
    if close := in_another_case or close or difflib.get_close_matches(name, same_start, n=1):
        return f"Did you mean {close[0]!r}?"
    if not names:
        return "There are none."
    more = ", ..." if len(names) > 12 else "."
    return f"Known: {', '.join(names[:12])}{more}"
