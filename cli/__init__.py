"""The `rabble` command. Each subcommand is a module, and imports the engine only when it runs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rabble.engine import App, Plugin, World

__all__ = ["launch", "main"]


def launch(
    *scenes: Callable[..., App],
    title: str = "Rabble",
    size: tuple[int, int] = (1280, 720),
    bot: Callable[[World], object] | Mapping[str, Callable[[World], object]] | None = None,
    plugins: Iterable[Plugin | str] = (),
) -> None:
    """Play a game as the flags in `sys.argv` ask, and exit. A scene is a function `(seed) -> App`.

    With no window, `bot(world)` is called before each tick, to send the player's commands. Given by
    scene, as in `{"play": bot}`, the run starts in the first of those and ends in any that has no bot.
    `plugins` are added to every scene, once it is built.
    """
    from rabble.cli.launching import run_command_line
    from rabble.cli.own_games import describe

    run_command_line(lambda: describe(scenes, title, size, bot, plugins), title)


def main() -> None:
    """Run the command line on `sys.argv`, and exit."""
    # Imported late, so that `python -m rabble.cli` can first take the working directory off the path.
    from rabble.cli.exits import clean_exits
    from rabble.cli.output import open_missing_streams

    open_missing_streams()
    with clean_exits():
        from rabble.cli.root import rabble

        rabble(prog_name="rabble")
