"""Notices that a file was saved, and shows how that went."""

from __future__ import annotations

import textwrap
import time
from pathlib import Path
from typing import TYPE_CHECKING

from rabble.engine import App, ReplayPlayer, World
from rabble.engine.saving.snapshots import Watcher
from rabble.systems.rules import last_good
from rabble.systems.rules.book import Book, ReloadRules
from rabble.systems.rules.files import Files
from rabble.systems.rules.problems import Problem
from rabble.systems.rules.reloading import lacking_assets, objections
from rabble.systems.rules.weights import read_weights, send_weights, stamp

if TYPE_CHECKING:
    from rabble.engine.graphics import Canvas

EVERY = 0.25  # seconds between looks, in a window
SETTLING = 0.1  # seconds without a change, since half a file may be valid too
_SHOWN, _WIDTH, _NOTICE_SECONDS = 5, 100, 2.0


class Watch:
    """A transient resource. It compares texts, since a file's time stamp can miss a quick second save."""

    def __init__(self, app: App) -> None:
        self._app, self._book = app, app.world.resource(Book)
        self._seen: tuple[dict[str, str], list[Problem]] | None = None
        self._unsettled: tuple[object, float] | None = None  # what was read, and when it first was
        self._next_look = 0.0
        self.in_window = True
        self.ticks: EachTick | None = None

    def each_frame(self) -> None:
        if self.in_window and time.monotonic() >= self._next_look:
            self.look()
            self._next_look = time.monotonic() + (SETTLING if self._unsettled else EVERY)

    def look(self) -> None:
        app, book = self._app, self._book
        for watcher in app._watchers:
            if isinstance(watcher, ReplayPlayer) or watcher._repeating:
                return
        if any(path.is_fifo() or path.is_char_device() for path in book.sources):  # it can be read only once
            return
        files = Files(book.sources)
        stamps = {path: stamp(path) for path in book.weights}
        if (files.texts, files.problems) == (self._seen or (book.on_disk, [])) and stamps == book.weights:
            self._unsettled = None
            return
        if not self._has_settled(files, stamps):
            return
        self._seen, self._unsettled = (files.texts, files.problems), None
        book.paths |= files.paths
        problems = files.problems or objections(app.world, files.texts)
        weights = read_weights(app.world, book.rules(files.texts))
        book.weights = weights.stamps
        problems = problems or lacking_assets(app.world, files.texts) or weights.problems
        book.report(problems)
        if not problems:
            book.on_disk = files.texts
            last_good.remember(files)
            send_weights(app.world, weights)
            app.send(ReloadRules(files.texts, from_disk=True))

    def _has_settled(self, files: Files, stamps: dict[str, object]) -> bool:
        read = files.texts, files.problems, stamps
        if self._unsettled is None or self._unsettled[0] != read:
            self._unsettled = read, time.monotonic()
        if time.monotonic() - self._unsettled[1] >= SETTLING:
            return True
        # A file that is missing has no stamp, and may be about to come back.
        all_there = not files.problems and files.texts.keys() >= self._book.on_disk.keys()
        return all_there and all(map(_is_old, [*files.paths.values(), *stamps]))

    def knows(self, files: Files, texts: dict[str, str]) -> None:
        """The game has been given these texts, so where the files hold them that is no change."""
        if self._seen:
            saved = {name: text for name, text in texts.items() if files.texts.get(name) == text}
            self._seen = self._seen[0] | saved, self._seen[1]

    def forget(self) -> None:
        self._seen = self._unsettled = None


def _is_old(path: str) -> bool:
    """Stamps in whole seconds are too coarse to tell."""
    try:
        stamp = Path(path).stat().st_mtime
    except OSError:
        return False
    return not stamp.is_integer() and time.time() - stamp >= SETTLING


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
