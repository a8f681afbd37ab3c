"""What a demo's replay says of how its game was built. On the way back in, none of it is trusted."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path, PureWindowsPath
from typing import Any

from rabble.cli.exits import printable
from rabble.cli.flags import Flags
from rabble.engine.errors import InvalidValueError, NotFoundError, suggest


@dataclass(frozen=True)
class Setup:
    demo: str
    flags: Flags
    bot: bool
    plugins: Sequence[str]

    def as_dict(self) -> dict[str, Any]:
        own = {name: str(each) if isinstance(each, Path) else each for name, each in self.flags.own().items()}
        flags = {"seed": self.flags.seed, **own}
        return {"demo": self.demo, "flags": flags, "bot": self.bot, "plugins": list(self.plugins)}


def check_plugins(recorded: Iterable[str], given: Iterable[str]) -> None:
    """Only the user names code to run, so the recorded plugins must all be among those given."""
    known = set(map(_identity, given))
    if missing := [spec for spec in recorded if _identity(spec) not in known]:
        raise NotFoundError(
            "It was recorded with plugins, and a replay runs no code that you did not name. "
            f"If you trust them, add: {plugin_flags(missing)}"
        )


def plugin_flags(specs: Iterable[str]) -> str:
    """Flags that are safe to show on a terminal, and to paste into a shell."""
    return " ".join(f"--plugin {shlex.quote(printable(spec))}" for spec in specs)


def read_setup(setup: Mapping[str, Any], demos: Mapping[str, type[Flags]]) -> Setup:
    if "demo" not in setup:
        raise NotFoundError(
            "It is not of a demo. Name the function that builds its game, with --game MODULE:NAME."
        )
    name = _expect(setup["demo"], str, "the demo")
    if name not in demos:
        raise NotFoundError(
            f"There is no demo called {name!r:.60}. {suggest(name[:60], demos)} "
            "For a game of your own, give --game MODULE:NAME."
        )
    plugins = [_expect(spec, str, "a plugin") for spec in _expect(setup.get("plugins", []), list, "plugins")]
    flags = _read_flags(_expect(setup.get("flags", {}), dict, "the flags"), demos[name])
    return Setup(name, flags, _expect(setup.get("bot", True), bool, "bot"), plugins)


def _read_flags(recorded: Mapping[str, Any], kind: type[Flags]) -> Flags:
    names = {"seed", *kind().own()}
    defaults = {field.name: field.default for field in fields(kind) if field.name in names}
    values = {}
    for name, value in recorded.items():
        if name not in defaults:
            raise NotFoundError(f"Its set-up has the flag {name!r:.60}. {suggest(name[:60], defaults)}")
        # A flag with no default names a file. What that held is in the replay, so it is never opened.
        if defaults[name] is not None:
            values[name] = _expect(value, type(defaults[name]), f"the flag {name}")
    if values.get("seed", 0) < 0:
        raise InvalidValueError("Its set-up is damaged: the seed is below 0.")
    return kind(**values)


def _expect(value: Any, kind: type, what: str) -> Any:
    if type(value) is not kind:
        raise InvalidValueError(
            f"Its set-up is damaged: expected {what} to be of type {kind.__name__}, "
            f"not {type(value).__name__}."
        )
    return value


def _identity(spec: str) -> tuple[str, str]:
    """`mods.heal:plugin` and `../heal.py:plugin` are one plugin, as named from two folders."""
    where, _, name = spec.rpartition(":")
    return PureWindowsPath(where).stem if where.endswith(".py") else where.rpartition(".")[2], name
