"""What a trace and a tripwire share: they hear an app's brains, and go back in time with it."""

import contextlib
import dataclasses
from collections.abc import Iterator
from typing import Self

from rabble.engine import App, World
from rabble.engine.saving.snapshots import Watcher
from rabble.engine.schedule import Entry
from rabble.systems.witness import WITNESSES, Witness, witnesses


class Listener(Watcher, Witness):
    def __init__(self, app: App) -> None:
        super().__init__(app)
        self._world = app.world
        self._join()

    def close(self) -> None:
        """Stop listening. What has been found can still be read."""
        self._leave()

    def _join(self) -> None:
        self._app._watchers.append(self)
        WITNESSES[self._world] = (*witnesses(self._world), self)

    def _leave(self) -> None:
        if self in self._app._watchers:
            self._app._watchers.remove(self)
        if others := tuple(each for each in witnesses(self._world) if each is not self):
            WITNESSES[self._world] = others
        else:
            WITNESSES.pop(self._world, None)
            if isinstance(order := self._app._order, _Announced):
                self._app._order = order.plain

    def _before_tick(self) -> None:
        if self._follows and not isinstance(self._app._order, _Announced):
            self._app._order = _Announced(self._app._systems())

    def _came_back(self) -> None:
        """The game is as it was, though rows and codes may be others."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Announced(list[Entry]):
    """An app's systems, each of which tells the witnesses when it has run."""

    def __init__(self, plain: list[Entry]) -> None:
        super().__init__(map(_announcing, plain))
        self.plain = plain


def _announcing(entry: Entry) -> Entry:
    def run(world: World, dt: float) -> None:
        entry.run(world, dt)
        for witness in WITNESSES.get(world, ()):
            witness._ran(entry.name)

    return dataclasses.replace(entry, run=run)


@contextlib.contextmanager
def unheard(app: App) -> Iterator[None]:
    """For a trip to the past and back, of which the app's present listeners are to notice nothing."""
    listeners = [each for each in app._watchers if isinstance(each, Listener)]
    tick = app.world.tick
    for each in listeners:
        each._leave()
    try:
        yield
    finally:
        for each in listeners:
            each._join()
            if app.world.tick == tick:
                each._came_back()
            else:
                each._restored()
