"""Giving an app its rules."""

import copy
import os
from pathlib import Path

from rabble.engine import App
from rabble.engine.files import FilePath
from rabble.systems.rules.book import Book, RulesText, digest
from rabble.systems.rules.files import Files
from rabble.systems.rules.problems import RulesError
from rabble.systems.rules.updating import update_tuning
from rabble.systems.rules.vocabulary import vocabulary_of


def add_rules(app: App, *paths: FilePath, watch: bool | None = None) -> None:
    """Read these files and folders. They are watched while a window is open; `watch` says always or never."""
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise TypeError(f"add_rules: expected the paths of files or folders, got {paths!r:.60}")
    app.require(_rules_plugin)
    world, book = app.world, app.world.resource(Book)
    state = world.resource(RulesText)
    sources = [*book.sources, *(Path(path).absolute() for path in paths)]
    files = Files(sources)
    if files.problems:
        raise RulesError(files.problems)
    book.paths = files.paths
    old, new = book.rules(state.texts), book.rules(files.texts).checked()
    book.sources, book.on_disk = sources, files.texts
    for kind, values in new.tuning.items():
        if kind not in world._resources:
            app.add_resource(copy.deepcopy(values))
    update_tuning(world, old, new)
    state.texts, state.on_disk = dict(files.texts), digest(files.texts)
    state.first_archetypes = list(new.archetypes)


def _rules_plugin(app: App) -> None:
    app.add_resource(Book(vocabulary_of(app)), transient=True)
    app.add_resource(RulesText())
