"""`rabble demo NAME`: the list of demos, and the flags that each adds to the shared ones."""

import gc
import importlib
import importlib.resources
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, cast

import typer
from typer.core import TyperGroup

from rabble.cli.exits import clean_exits
from rabble.cli.flags import Flags, SceneFlags, TunedFlags, takes_flags
from rabble.cli.output import as_json, print_result, reserve_stdout, summary

if TYPE_CHECKING:
    from rabble.cli.runner import Demo

F = TypeVar("F", bound=Flags)

DEMOS: dict[str, type[Flags]] = {}


class _Demos(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in self.commands:
            from rabble.engine.errors import NotFoundError, suggest

            raise NotFoundError(f"There is no demo called {args[0]!r}. {suggest(args[0], self.commands)}")
        return super().resolve_command(ctx, args)


command = typer.Typer(cls=_Demos, help="Play a demo, or run it without a window.", subcommand_metavar="NAME")


@command.callback(invoke_without_command=True)
def _list_demos(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        print(context.get_help(), flush=True)


def load_demo(name: str) -> "Demo":
    """The demo's package, or the `GAME` that this exports in its place."""
    package = importlib.import_module(f"rabble.demos.{name}")
    return cast("Demo", getattr(package, "GAME", package))


def _run(name: str, flags: Flags) -> None:
    if isinstance(flags, TunedFlags) and flags.print_rules:
        rules = importlib.resources.files("rabble.demos") / name / "rules.yaml"
        print_result(rules.read_text(encoding="utf-8").rstrip("\n"), sys.stdout)
        return
    results = reserve_stdout() if flags.json else sys.stdout
    gc.set_threshold(50_000)  # launching makes many objects and little garbage

    from rabble.cli.plugins import load_plugin
    from rabble.cli.runner import DemoGame, check_output_files, play
    from rabble.cli.scene_demos import kind_of_game

    check_output_files(flags)
    demo = load_demo(name)
    plugins = [load_plugin(spec) for spec in flags.plugin or ()]

    def start(bot: bool) -> DemoGame:
        return kind_of_game(demo, bot)(name, demo, flags, plugins, bot)

    result, failure = play(name, start, flags)
    print_result(as_json(result) if flags.json else summary(result), results)
    if failure:
        raise failure


def _demo(name: str) -> Callable[[type[F]], type[F]]:
    """Make the package `rabble.demos.NAME` a subcommand, with the fields of a `Flags` class as its flags."""

    def register(flags: type[F]) -> type[F]:
        @command.command(name)
        @takes_flags(flags)
        def run(**values: Any) -> None:
            with clean_exits():  # before typer, which has its own ways with a closed pipe or an EOFError
                _run(name, flags(**values))

        DEMOS[name] = flags
        return flags

    return register


@_demo("rts")
@dataclass(frozen=True)
class RtsFlags(TunedFlags):
    """Command an army of thousands against another."""

    units: Annotated[int, typer.Option(metavar="N", help="Units in both armies: 2 to 100,000.")] = 2000
    map_path: Annotated[
        Path | None,
        typer.Option(
            "--map", metavar="FILE", help="Fight on this Tiled, Moving AI or ASCII map, not a generated one."
        ),
    ] = None
    blue: Annotated[str, typer.Option(metavar="KIND", help="Your army: mixed, soldier or archer.")] = "mixed"
    red: Annotated[str, typer.Option(metavar="KIND", help="The enemy's: mixed, soldier or archer.")] = "mixed"


@_demo("skirmish")
@dataclass(frozen=True)
class SkirmishFlags(TunedFlags):
    """Gather, build and fight against a commander, or watch two of them."""

    red: Annotated[
        str, typer.Option(metavar="LEVEL", help="Your enemy: easy, normal, hard, or the scripted rush.")
    ] = "normal"
    blue: Annotated[
        str, typer.Option(metavar="LEVEL", help="Give a level to watch it play in your place.")
    ] = "player"
    terrain: Annotated[str, typer.Option(metavar="NAME", help="land or islands.")] = "land"
    map_path: Annotated[
        Path | None,
        typer.Option(
            "--map", metavar="FILE", help="Play on this Tiled, Moving AI or ASCII map, not a generated one."
        ),
    ] = None


@_demo("paths")
@dataclass(frozen=True)
class PathsFlags(TunedFlags):
    """Paint walls and swamp, and compare every way of finding a path."""

    map_path: Annotated[
        Path | None, typer.Option("--map", metavar="FILE", help="Open this Tiled, Moving AI or ASCII map.")
    ] = None


@_demo("crowd")
@dataclass(frozen=True)
class CrowdFlags(TunedFlags):
    """Watch crowds, flocks and formations find their way, and give them orders."""

    scene: Annotated[
        str, typer.Option(metavar="NAME", help="circle, doorway, counterflow, flock or formations.")
    ] = "circle"


@_demo("arena")
@dataclass(frozen=True)
class ArenaFlags(SceneFlags):
    """Fight waves in locked arenas, against enemies that take turns, reel and fall out."""


@_demo("dogfight")
@dataclass(frozen=True)
class DogfightFlags(TunedFlags):
    """Fly a fighter, and sink one convoy while you guard another."""

    difficulty: Annotated[
        str, typer.Option(metavar="NAME", help="How well the raiders aim: easy, normal or hard.")
    ] = "normal"


@_demo("zombies")
@dataclass(frozen=True)
class ZombiesFlags(SceneFlags):
    """Cross a town to the safe room, while a director paces the horde."""


@_demo("keycard")
@dataclass(frozen=True)
class KeycardFlags(SceneFlags):
    """Find the keycard and get out, against a director that learns what hurts you."""


@_demo("race")
@dataclass(frozen=True)
class RaceFlags(TunedFlags):
    """Drive against rule-based and neural drivers, on a generated circuit."""

    difficulty: Annotated[
        str, typer.Option(metavar="NAME", help="How fast the rivals are: easy, normal or hard.")
    ] = "normal"
    laps: Annotated[int, typer.Option(metavar="N", help="Laps in a race: 1 to 20.")] = 3
    weights: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The neural drivers' network, as `rabble train race` writes it."),
    ] = None
    track: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Race on this track, not a generated one.")
    ] = None


@_demo("vgdl")
@dataclass(frozen=True)
class VgdlFlags(Flags):
    """Play three games that are written in VGDL, or watch an agent that has never seen them."""

    game: Annotated[
        str, typer.Option(metavar="NAME", help="Skip the menu, for wildfire, scrapyard or thinice.")
    ] = ""
    level: Annotated[int, typer.Option(metavar="N", help="0, 1 or 2.")] = 0
    mode: Annotated[
        str, typer.Option(metavar="WHO", help="one or two, for so many people, or watch for agents alone.")
    ] = "one"
    agent: Annotated[
        str, typer.Option(metavar="NAME", help="random, one-step, mcts, rhea or alpha-beta.")
    ] = "mcts"
