"""The flags that every demo takes. A demo with flags of its own subclasses `Flags`."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

from typer import Option

Command = Callable[..., None]

Json = Annotated[bool, Option("--json", help="Print the result as one JSON object, and all else to stderr.")]
Inspect = Annotated[
    bool,
    Option("--inspect", help="Open the inspector at once, to keep the past from the first tick."),
]
Plugins = Annotated[
    list[str] | None,
    Option(
        metavar="MODULE:NAME",
        help="Add a plugin: MODULE:NAME, FILE.py:NAME, or an installed plugin's name. May be repeated.",
    ),
]


def takes_flags(flags: type) -> Callable[[Command], Command]:
    """Have typer read a command's flags and help from a dataclass, and pass the values by name."""

    def describe(run: Command) -> Command:
        signature = inspect.signature(flags)
        vars(run)["__signature__"] = signature
        run.__annotations__ = {key: parameter.annotation for key, parameter in signature.parameters.items()}
        run.__doc__ = flags.__doc__
        return run

    return describe


@dataclass(frozen=True)
class Flags:
    seed: Annotated[int, Option(min=0, metavar="N", help="The same seed gives the same game.")] = 0
    ticks: Annotated[int | None, Option(min=0, metavar="N", help="Stop after this many ticks.")] = None
    headless: Annotated[
        bool, Option("--headless", help="No window: a bot plays your part, at full speed.")
    ] = False
    json: Json = False
    screenshot: Annotated[Path | None, Option(metavar="FILE", help="Save the last frame as an image.")] = None
    record: Annotated[Path | None, Option(metavar="FILE", help="Save the run as a GIF.")] = None
    save_replay: Annotated[
        Path | None, Option(metavar="FILE", help="Save the run as a replay, to play or check.")
    ] = None
    plugin: Plugins = None
    inspect: Inspect = False

    def own(self) -> dict[str, Any]:
        """The flags that a subclass adds. They are passed to its demo's `build` by name."""
        shared = {field.name for field in fields(Flags)}
        return {name: value for name, value in vars(self).items() if name not in {*shared, "print_rules"}}


@dataclass(frozen=True)
class TunedFlags(Flags):
    """For a demo that has a rules.yaml in its folder."""

    rules: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Play by these rules, and reload them when they are saved.", readable=False
        ),
    ] = None
    print_rules: Annotated[
        bool, Option("--print-rules", help="Print the demo's own rules, to copy and edit, and stop.")
    ] = False


@dataclass(frozen=True)
class SceneFlags(TunedFlags):
    """For a demo that is made of scenes."""

    difficulty: Annotated[str, Option(metavar="NAME", help="easy, normal or hard.")] = "normal"
    skill: Annotated[
        float, Option(min=0, max=1, metavar="SHARE", help="How well the bot plays, from 0 to 1.")
    ] = 0.8
