"""What a trace and a tripwire share: they hear an app's brains, and go back in time with it."""

from typing import Self

from rabble.engine import App
from rabble.engine.saving.snapshots import Watcher
from rabble.systems.witness import WITNESSES, Witness, witnesses


class Listener(Watcher, Witness):
    def __init__(self, app: App) -> None:
        super().__init__(app)
        self._world = app.world
        app._watchers.append(self)
        WITNESSES[app.world] = (*witnesses(app.world), self)

    def close(self) -> None:
        """Stop listening. What has been found can still be read."""
        if self in self._app._watchers:
            self._app._watchers.remove(self)
        if others := tuple(each for each in witnesses(self._world) if each is not self):
            WITNESSES[self._world] = others
        else:
            WITNESSES.pop(self._world, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
