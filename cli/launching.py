"""`launch`: the command line of a user's own game."""

import contextvars
import gc
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from rabble.cli.exits import DIFFERS, clean_exits
from rabble.cli.flags import Flags, takes_flags
from rabble.cli.output import as_json, open_missing_streams, print_result, reserve_stdout, summary

if TYPE_CHECKING:
    from rabble.engine import App, Plugin, World


@dataclass(frozen=True)
class GameFlags(Flags):
    scene: Annotated[str | None, Option(metavar="NAME", help="Start in this scene.")] = None
    replay: Annotated[
        Path | None, Option(metavar="FILE", help="Play what --save-replay wrote.", readable=False)
    ] = None
    verify: Annotated[
        bool, Option("--verify", help="With --replay. No window: exit with 1 at the first tick that differs.")
    ] = False


@dataclass(frozen=True)
class OwnGame:
    scenes: "Mapping[str, Callable[..., App]]"
    title: str
    size: tuple[int, int]
    bots: "Mapping[str, Callable[[World], object]]"
    plugins: "tuple[Plugin | str, ...]"


class Launched(BaseException):  # like SystemExit, which `launch` otherwise ends with
    def __init__(self, game: OwnGame) -> None:
        self.game = game


# While it is set, `launch` raises `Launched` in place of playing. So a sweep gets at a script's game.
intercepting = contextvars.ContextVar("intercepting", default=False)


def run_command_line(describe: Callable[[], OwnGame], title: str) -> None:
    if intercepting.get():
        raise Launched(describe())
    command = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

    @command.command(help=f"Play {title}.", context_settings={"help_option_names": ["-h", "--help"]})
    @takes_flags(GameFlags)
    def run(**values: Any) -> None:
        with clean_exits(culprit="the game"):
            status = _run(describe(), GameFlags(**values))
        raise typer.Exit(status)

    open_missing_streams()
    command()


def _run(game: OwnGame, flags: GameFlags) -> int:
    results = reserve_stdout() if flags.json else sys.stdout
    gc.set_threshold(50_000)  # launching makes many objects and little garbage

    from rabble.cli.own_games import play_own, replay_own
    from rabble.cli.plugins import load_plugin
    from rabble.cli.runner import check_output_files

    _check_together(flags)
    check_output_files(flags)
    plugins = [load_plugin(spec) for spec in flags.plugin or ()]
    result, failure = (
        (replay_own(game, flags, plugins), None) if flags.replay else play_own(game, flags, plugins)
    )
    if result:
        print_result(as_json(result) if flags.json else summary(result), results)
    if failure:
        raise failure
    return DIFFERS if result.get("error") or (flags.verify and result["mismatch"]) else 0


def _check_together(flags: GameFlags) -> None:
    from rabble.engine import InvalidValueError

    if flags.verify and not flags.replay:
        raise InvalidValueError("--verify checks a replay: give --replay FILE too.")
    for flag, given in (
        ("--seed", flags.seed),
        ("--scene", flags.scene),
        ("--save-replay", flags.save_replay),
    ):
        if flags.replay and given:
            raise InvalidValueError(f"{flag} is for a new game, and --replay plays one that is recorded.")
