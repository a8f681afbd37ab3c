"""The rules for a scene that opens in a running window, where a bad edit must not end the game."""

from rabble.engine import World
from rabble.systems.rules.assets import unknown_assets
from rabble.systems.rules.book import Book
from rabble.systems.rules.files import Files
from rabble.systems.rules.weights import read_weights

# By their sources. It outlives the scenes, which share nothing else.
_last_good: dict[tuple[object, ...], Files] = {}


def remember(files: Files) -> None:
    _last_good[files.sources] = files


def to_start_with(world: World, files: Files) -> Files:
    """`files`, or the last good ones if these are in doubt. The edit is then judged as any other is."""
    good = _last_good.get(files.sources)
    if good is None or (good.texts, []) == (files.texts, files.problems):
        return files
    from rabble.engine.graphics import context

    if context.on_screen is None:
        return files
    book = world.resource(Book)
    book.paths = good.paths | files.paths
    old, new = book.rules(good.texts), book.rules(files.texts)
    if old.problems:  # they were good for a scene with other words
        return files
    known = {(each.what, each.at.held) for each in old.mentions}
    brought_in = [each for each in new.mentions if (each.what, each.at.held) not in known]
    in_doubt = (
        files.problems
        or new.problems
        or read_weights(world, new).problems
        or old.archetypes.keys() - new.archetypes.keys()  # the scene may be about to spawn one
        or unknown_assets(world, brought_in, paint=False)
    )
    return good if in_doubt else files
