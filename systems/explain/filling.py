"""Gives a trace the past from before it began, a slice at a time, so that a window stays alive."""

import time

from rabble.engine.saving.timeline import Timeline
from rabble.systems.explain.listening import unheard
from rabble.systems.explain.tracing import Trace


class Filling:
    """After each `go_on` the game is where it was."""

    def __init__(self, timeline: Timeline, trace: Trace, start: int) -> None:
        self._timeline, self.trace = timeline, trace
        self.start = self.reached = start
        self._course = timeline._course
        self._scout: Trace | None = None

    @property
    def is_stale(self) -> bool:
        timeline = self._timeline
        return self._course != timeline._course or not timeline.earliest <= self.reached <= timeline.tick

    def go_on(self, seconds: float) -> bool:
        """Play at least a tick, and for about so long. Returns whether `trace` now has it all."""
        timeline, app, now = self._timeline, self._timeline._app, self._timeline.tick
        with unheard(app):
            if timeline.in_past:  # or else the way back would be played again each time
                timeline._past.keep_stopover(timeline._snapshot())
            try:
                timeline.seek(self.reached)
                self._play(now, time.perf_counter() + seconds)
            finally:
                timeline.seek(now)
        if self._scout and self.reached == now:
            self.trace._take_over(self._scout)
        return self.reached == now

    def _play(self, end: int, deadline: float) -> None:
        timeline, app = self._timeline, self._timeline._app
        if self._scout:
            self._scout._join()
            self._scout._came_back()
        else:
            self._scout = Trace(app, self.trace.entity)
        try:
            with timeline._unseen():
                while self.reached < end:
                    app.step()
                    self.reached += 1
                    if self.reached < end and time.perf_counter() > deadline:
                        timeline._past.keep_stopover(timeline._snapshot())
                        break
        finally:
            self._scout._leave()
