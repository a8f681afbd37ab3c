"""Notices that a file was saved, and shows how that went."""

from __future__ import annotations

import textwrap
import time
from pathlib import Path
from typing import TYPE_CHECKING

from rabble.engine import App, History, ReplayPlayer, World
from rabble.engine.saving.snapshots import Watcher
from rabble.systems.rules.book import Book, ReloadRules, rules_of
from rabble.systems.rules.files import Files
from rabble.systems.rules.problems import Problem
from rabble.systems.rules.reloading import objections

if TYPE_CHECKING:
    from rabble.engine.graphics import Canvas

EVERY = 0.25  # seconds between looks, in a window
SETTLING = 0.03  # seconds for an editor to finish writing
_SHOWN, _WIDTH, _NOTICE_SECONDS = 5, 100, 2.0


class Watch:
    """A transient resource. It compares texts, since a file's time stamp can miss a quick second save."""

    def __init__(self, app: App) -> None:
        self._app, self._book = app, app.world.resource(Book)
        self._seen: object = None
        self._next_look = 0.0
        self.in_window = True
        self.ticks: EachTick | None = None

    def each_frame(self) -> None:
        if self.in_window and time.monotonic() >= self._next_look:
            self.look()
            self._next_look = time.monotonic() + EVERY

    def look(self) -> None:
        app, book = self._app, self._book
        for watcher in app._watchers:
            if isinstance(watcher, ReplayPlayer) or (isinstance(watcher, History) and watcher._repeating):
                return
        if any(path.is_fifo() or path.is_char_device() for path in book.sources):  # it can be read only once
            return
        files = Files(book.sources)
        if (files.texts, files.problems) == (self._seen or (book.on_disk, [])):
            return
        time.sleep(SETTLING)
        again = Files(book.sources)
        if (again.texts, again.problems) != (files.texts, files.problems):
            return
        self._seen = files.texts, files.problems
        book.paths |= files.paths
        problems = files.problems or objections(app.world, files.texts)
        if not problems:
            from rabble.systems.rules.assets import unknown_assets  # it loads graphics

            problems = unknown_assets(app.world, rules_of(app.world), book.rules(files.texts))
        book.report(problems)
        if not problems:
            book.on_disk = files.texts
            app.send(ReloadRules(files.texts, from_disk=True))

    def forget(self) -> None:
        self._seen = None


class EachTick(Watcher):
    def _before_tick(self) -> None:
        self._app.world.resource(Watch).look()


def draw_outcome(world: World, canvas: Canvas) -> None:
    from rabble.engine.graphics import notice

    book = world.resource(Book)
    if book.problems:
        lines = ["The edit has problems, so the old rules stay."]
        for problem in book.problems[:_SHOWN]:
            lines += textwrap.wrap(_brief(problem), _WIDTH, subsequent_indent="    ", max_lines=3)
        if len(book.problems) > _SHOWN:
            lines.append(f"The terminal lists {len(book.problems) - _SHOWN} more.")
        notice.draw_lines(canvas, "\n".join(lines), notice.ALARM, centred=False)
    elif time.monotonic() - book.accepted_at < _NOTICE_SECONDS:
        notice.draw_notice(canvas, "Reloaded the rules", notice.GOLD)


def _brief(problem: Problem) -> str:
    return str(problem).replace(problem.file, Path(problem.file).name) if problem.file else str(problem)
