"""`rabble explain FILE`: its flags."""

import gc
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from rabble.cli.exits import DIFFERS, clean_exits
from rabble.cli.flags import Json, Plugins, takes_flags
from rabble.cli.output import as_json, print_result, reserve_stdout


@dataclass(frozen=True)
class ExplainFlags:
    """Say why a unit of a replay did what it did. Without --entity, list the units."""

    file: Annotated[Path, Argument(metavar="FILE", help="What --save-replay wrote.", readable=False)]
    entity: Annotated[int | None, Option(min=1, max=2**63 - 1, metavar="N", help="The unit's id.")] = None
    tick: Annotated[
        int | None, Option(metavar="T", help="Up to and with this tick. By default, to the end.")
    ] = None
    last: Annotated[int, Option(min=1, metavar="N", help="Show at most this many decisions.")] = 20
    json: Json = False
    plugin: Plugins = None
    game: Annotated[
        str | None,
        Option(
            metavar="MODULE:NAME",
            help="For a game of your own: its scenes, as in main.py:SCENES, or a function that takes the "
            "replay's setup and returns an App.",
        ),
    ] = None
    scene: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="In a game of scenes: play, or play#2 for its second time. By default, the longest.",
        ),
    ] = None


@takes_flags(ExplainFlags)
def command(**values: Any) -> None:
    flags = ExplainFlags(**values)
    with clean_exits():
        results = reserve_stdout() if flags.json else sys.stdout
        gc.set_threshold(50_000)  # launching makes many objects and little garbage

        from rabble.cli.explainer import explain, in_words

        result = explain(flags)
        print_result(as_json(result) if flags.json else in_words(result), results)
    if result["error"] or result["mismatch"]:
        raise typer.Exit(DIFFERS)
