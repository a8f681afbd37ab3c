"""Giving an app its rules."""

import copy
import functools
import os
from pathlib import Path

from rabble.engine import App
from rabble.engine.assets.paths import asset_or_given
from rabble.engine.files import FilePath
from rabble.systems.arguments import check_app
from rabble.systems.rules import last_good, reloading, weights
from rabble.systems.rules.book import Book, ReloadRules, RulesText, digest
from rabble.systems.rules.files import Files
from rabble.systems.rules.overrides import note_files, overridden
from rabble.systems.rules.problems import RulesError
from rabble.systems.rules.updating import update_tuning
from rabble.systems.rules.vocabulary import vocabulary_of
from rabble.systems.rules.watching import EachTick, Watch, draw_outcome

_ABOVE_ANY_HUD = 901


def add_rules(app: App, *paths: FilePath, watch: bool | None = None) -> None:
    """Read these files and folders. They are watched while a window is open; `watch` says always or never."""
    check_app(app, "add_rules")
    if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
        raise TypeError(f"add_rules: expected the paths of files or folders, got {paths!r:.60}")
    app.require(_rules_plugin)
    world, book = app.world, app.world.resource(Book)
    state = world.resource(RulesText)
    sources = [*book.sources, *(Path(asset_or_given(path)).absolute() for path in paths)]
    files = Files(sources)
    old = book.rules(state.texts)
    book.forget()  # the vocabulary may have grown
    if world.resource(Watch).in_window if watch is None else watch:
        files = last_good.to_start_with(world, files)
    if files.problems:
        raise RulesError(files.problems)
    book.paths = files.paths
    other_texts = overridden(book, files)
    texts = other_texts or files.texts
    new = book.rules(texts).checked()
    weights.add_weights(app, new)
    note_files([*files.paths.values(), *book.weights])
    last_good.remember(files)
    book.sources, book.on_disk = sources, texts
    state.texts, state.on_disk = dict(texts), digest(texts)
    state.first_archetypes = list(new.archetypes)
    reloading.require_plugins(book, new)  # first, so that they note their tuning as the game left it
    for kind, values in new.tuning.items():
        if kind not in world._resources:
            app.add_resource(copy.deepcopy(values))
    update_tuning(world, old, new)
    state.has_words = book.has_words
    reloading.follow_state(world)
    _watch(app, False if other_texts else watch)  # a reload would undo the values


def _watch(app: App, wanted: bool | None) -> None:
    watch = app.world.resource(Watch)
    watch.forget()
    if wanted is not None:
        watch.in_window = wanted
        if watch.ticks:
            watch.ticks.close()
        watch.ticks = EachTick(app) if wanted else None
        if watch.ticks:
            app._watchers.insert(0, watch.ticks)  # a recorder is to see the command that it sends


def _rules_plugin(app: App) -> None:
    book = app.add_resource(Book(app, vocabulary_of(app)), transient=True)
    app.add_resource(RulesText())
    app.add_command(ReloadRules, reloading.handle_reload)
    app._load_previews.append(functools.partial(reloading.preview_load, book))
    app._load_hooks.insert(0, reloading.on_load)  # the others look up brains
    app.on_restore(reloading.follow_state)
    app._each_frame.append(app.add_resource(Watch(app), transient=True).each_frame)
    app.add_draw(draw_outcome, order=_ABOVE_ANY_HUD)
