"""`rabble plugins`: the plugins that installed packages offer."""

import dataclasses
import enum
from collections.abc import Iterator
from importlib.metadata import EntryPoint, entry_points

from rabble.cli.exits import clean_exits, printable
from rabble.cli.output import print_result, reserve_stdout

_NONE = 'No installed package offers a plugin. One does so under [project.entry-points."{}"].'


def command() -> None:
    """List the installed plugins, with their settings and what they require. This imports each."""
    with clean_exits():
        results = reserve_stdout()

        from rabble.engine.plugins import ENTRY_POINT_GROUP

        offered = sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda each: (each.name, each.value))
        listed = "\n\n".join("\n  ".join(map(printable, _described(each))) for each in offered)
        print_result(listed or _NONE.format(ENTRY_POINT_GROUP), results)


def _described(offer: EntryPoint) -> Iterator[str]:
    from rabble.engine.plugins import Configurable, is_configurable, settings_of, type_of_setting
    from rabble.engine.schedule import name_of

    package = f"{offer.dist.name} {offer.dist.version}, " if offer.dist else ""
    yield f"{offer.name}  ({package}{offer.value})"
    try:
        plugin = offer.load()
    except Exception as error:  # one broken package must not hide the others
        yield f"It cannot be loaded: {type(error).__name__}: {error}"
        return
    kind = type(plugin) if isinstance(plugin, Configurable) else plugin
    if (summary := (kind.__doc__ or "").strip()) and not summary.startswith(f"{name_of(kind)}("):
        yield summary.splitlines()[0]  # a dataclass with no docstring gets its signature as one
    if not is_configurable(kind):
        return
    if kind._requires:
        yield "requires " + ", ".join(
            each if isinstance(each, str) else name_of(each) for each in kind._requires
        )
    for field in settings_of(kind):
        value = getattr(plugin, field.name, dataclasses.MISSING)
        if value is dataclasses.MISSING and field.default_factory is not dataclasses.MISSING:
            value = field.default_factory()
        yield _setting(field.name, type_of_setting(kind, field.name), value)


def _setting(name: str, hint: object, value: object) -> str:
    import math
    import typing

    from rabble.engine import Angle

    bare = typing.get_args(hint)[0] if typing.get_origin(hint) is typing.Annotated else hint
    shown = bare.__name__ if isinstance(bare, type) else str(bare).removeprefix("typing.")
    if hint == Angle:
        shown, value = "degrees", round(math.degrees(value), 6) if isinstance(value, int | float) else value
    if value is dataclasses.MISSING:
        return f"{name}: {shown}"
    return f"{name}: {shown} = {value.value if isinstance(value, enum.Enum) else value!r}"
