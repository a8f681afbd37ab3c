"""`rabble schedule`: a game's systems, in the order in which they run."""

from typing import Annotated

from typer import Option

from rabble.cli.exits import clean_exits
from rabble.cli.flags import Plugins
from rabble.cli.output import as_table, print_result, reserve_stdout
from rabble.cli.vocabularies import app_for


def command(
    game: Annotated[
        str | None, Option("--game", metavar="MODULE:NAME", help="A function that returns the game.")
    ] = None,
    demo: Annotated[str | None, Option("--demo", metavar="NAME", help="Or a demo.")] = None,
    plugin: Plugins = None,
) -> None:
    """Print a game's systems in the order in which they run. With no game, those of the default plugins."""
    with clean_exits():
        results = reserve_stdout()

        from rabble.engine.schedule import name_of
        from rabble.systems import default_plugins

        with app_for(demo, game, plugin or ()) as app:
            for each in () if demo or game else default_plugins():
                app.require(each)
            rows, phase = [["Phase", "System", "Label", "Added by", "Runs when"]], None
            for entry in app._systems():
                heading, phase = "" if entry.phase is phase else entry.phase.name, entry.phase
                when = name_of(entry.when) if entry.when else ""
                rows.append([heading, entry.name, entry.label or "", entry.plugin, when])
        print_result(as_table(rows), results)
