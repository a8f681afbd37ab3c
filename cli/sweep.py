"""`rabble sweep GAME`: its flags, beside those that each demo has of its own."""

import dataclasses
import inspect
import typing
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperGroup

from rabble.cli.demo import DEMOS
from rabble.cli.exits import clean_exits
from rabble.cli.flags import Flags, Json, Plugins, takes_flags

_OWN = "FILE.py"


@dataclass(frozen=True)
class SweepFlags:
    settings: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="PATH=VALUES",
            help="Values to try at a path of the rules: 40,55,70 or, in steps, 40..70:15. May be repeated.",
        ),
    ] = None
    seeds: Annotated[
        str | None,
        Option(
            metavar="N",
            help="A count, or seeds such as 100..199. By default 20, and 100 to confirm a search.",
        ),
    ] = None
    metric: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Show only this, such as ticks or winner=blue. May be repeated."),
    ] = None
    confidence: Annotated[float, Option(metavar="SHARE", help="Of the intervals.")] = 0.95
    search: Annotated[
        list[str] | None,
        Option(metavar="PATH=LOW..HIGH", help="Look here for the --target of the --metric. May be repeated."),
    ] = None
    target: Annotated[str | None, Option(metavar="VALUE", help="What to search for, such as 50% or 900.")] = (
        None
    )
    search_runs: Annotated[
        int | None, Option(metavar="N", help="Runs to spend on a search: 400 by default.")
    ] = None
    json: Json = False
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write a row for each point.")] = None
    runs_csv: Annotated[Path | None, Option(metavar="FILE", help="Write a row for each run.")] = None
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw it, as .png, .svg or .pdf.")] = None
    store: Annotated[
        Path | None,
        Option(metavar="FILE", help="Keep the runs here, to resume: sweep-GAME.jsonl by default."),
    ] = None
    depends_on: Annotated[
        list[Path] | None,
        Option(
            metavar="PATH", help="Kept runs are not used once this file or folder changes. May be repeated."
        ),
    ] = None
    workers: Annotated[
        int | None, Option(min=0, metavar="N", help="Local processes: by default, one for each core.")
    ] = None
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None
    timeout: Annotated[float, Option(metavar="SECONDS", help="A run that takes longer has hung.")] = 600
    ticks: Annotated[
        int | None, Option(min=0, metavar="N", help="Stop a game that is not over after this many ticks.")
    ] = None
    plugin: Plugins = None
    reproduce: Annotated[
        int | None, Option(min=0, metavar="SEED", help="Play this one run here, and print its report.")
    ] = None


@dataclass(frozen=True)
class _OwnFlags(SweepFlags):
    """Your game: a script that calls launch, or a Game or function as FILE.py:NAME or MODULE:NAME."""

    scene: Annotated[str | None, Option(metavar="NAME", help="Start a script's game in this scene.")] = None


class _Games(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> Any:
        if args and args[0].startswith("-") and args[0] not in ctx.help_option_names:
            ctx.fail("The game comes before the flags, as in: rabble sweep main.py --seeds 50")
        return super().parse_args(ctx, args)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0].endswith(".py") or ":" in args[0]:
            return args[0], self.commands[_OWN], args[1:]
        if args[0] not in self.commands:
            from rabble.engine.errors import NotFoundError, suggest

            raise NotFoundError(
                f"There is no demo called {args[0]!r}. {suggest(args[0], DEMOS)} "
                "A game of your own is FILE.py, FILE.py:NAME or MODULE:NAME."
            )
        return super().resolve_command(ctx, args)


command = typer.Typer(
    cls=_Games,
    help="Play a game over many seeds and values of its rules, or search for the values that reach a target.",
    subcommand_metavar="GAME [FLAGS]",
    epilog="The flags come after the game. To list them: rabble sweep GAME --help",
)


@command.callback(invoke_without_command=True)
def _list_games(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        print(context.get_help(), flush=True)


def _with_own_flags(demo: type[Flags]) -> type[SweepFlags]:
    hints, own = typing.get_type_hints(demo, include_extras=True), demo().own()
    fields = [(name, hints[name], dataclasses.field(default=default)) for name, default in own.items()]
    return dataclasses.make_dataclass(
        "DemoFlags", fields, bases=(SweepFlags,), namespace={"__doc__": demo.__doc__}, frozen=True
    )


def _register(name: str, flags: type[SweepFlags]) -> None:
    def run(context: typer.Context, **values: Any) -> None:
        shared = SweepFlags(
            **{field.name: values.pop(field.name) for field in dataclasses.fields(SweepFlags)}
        )
        with clean_exits(culprit="the game"):
            from rabble.cli.sweeping import run_sweep

            status = run_sweep(
                str(context.info_name), shared, values, _as_typed(context, {*values, "ticks", "plugin"})
            )
        raise typer.Exit(status)

    takes_flags(flags)(run)
    signature = inspect.signature(run)
    first = inspect.Parameter("context", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=typer.Context)
    vars(run)["__signature__"] = signature.replace(parameters=[first, *signature.parameters.values()])
    run.__annotations__["context"] = typer.Context
    command.command(name)(run)


def _as_typed(context: typer.Context, names: set[str]) -> list[str]:
    """The words that give these flags the values that they have."""
    words = []
    for option in context.command.params:
        given = context.params.get(str(option.name))
        if option.name in names and given != option.default:
            for value in given if isinstance(given, list | tuple) else [given]:
                is_switch = isinstance(value, bool)
                words += (
                    [(option.opts if value else option.secondary_opts)[0]]
                    if is_switch
                    else [option.opts[0], str(value)]
                )
    return words


_register(_OWN, _OwnFlags)
for _name, _flags in DEMOS.items():
    _register(_name, _with_own_flags(_flags))
