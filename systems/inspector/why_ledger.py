"""The lines of the Why panel: the selected unit's decisions, on both sides of the present tick."""

from rabble.engine.saving.timeline import Timeline
from rabble.systems.explain import Decision, Trace
from rabble.systems.explain.filling import Filling
from rabble.systems.inspector.inspection import Inspection
from rabble.systems.inspector.readings.following import trace_of
from rabble.systems.inspector.time_control import TimeControl

LOOK_BACK = 10.0  # seconds of the game
SLICE = 0.04  # seconds of a frame
_CALM = 3  # frames with no seek, so that scrubbing is not held up
_MOST_LINES = 500


class Ledger:
    def __init__(self, inspection: Inspection) -> None:
        self._inspection = inspection
        self.trace: Trace | None = None
        self.filling: Filling | None = None
        self.lines: list[Decision] = []
        self.is_seen = False  # only then is the past worth playing again
        self._course: object = None
        self._wanted_from: int | None = None
        self._calm = 0
        inspection.on_frame(self._each_frame)

    @property
    def can_look_further(self) -> bool:
        timeline = Timeline.of(self._inspection.app)
        return bool(timeline and self.trace and timeline.earliest < self.trace.since)

    def look_further(self) -> None:
        if self.trace:
            world = self._inspection.world
            self._wanted_from = self.trace.since - max(world.tick - self.trace.since, world.ticks(LOOK_BACK))

    def _each_frame(self) -> None:
        inspection, timeline = self._inspection, Timeline.of(self._inspection.app)
        trace = trace_of(inspection)
        trace = trace if trace and trace.entity == inspection._chosen else None  # it may be dead
        course = timeline and (timeline, timeline._course)
        if trace is not self.trace or course != self._course:
            self.trace, self._course, self.lines, self.filling, self._wanted_from = (
                trace,
                course,
                [],
                None,
                None,
            )
        is_seeking = inspection.keep(TimeControl, inspection).target is not None
        self._calm = 0 if is_seeking else self._calm + 1
        if trace is None:
            return
        if timeline and self.is_seen and self._calm >= _CALM:
            self._fill(timeline, trace)
        self.is_seen, now = False, inspection.world.tick
        earlier = [each for each in self.lines if each.tick < trace.since]
        made = trace.decisions[-_MOST_LINES:]
        later = [each for each in self.lines if each.tick >= now and not (each.tick == now and each in made)]
        self.lines = [*[*earlier, *made][-_MOST_LINES:], *later[:_MOST_LINES]]

    def _fill(self, timeline: Timeline, trace: Trace) -> None:
        if self.filling and self.filling.is_stale:
            self.filling = None
        if self.filling is None:
            span, start = self._inspection.world.ticks(LOOK_BACK), self._wanted_from
            if start is None and timeline.tick - trace.since < span // 2:
                is_blank = timeline.tick - trace.since < span // 10  # the latest lines come first, and soon
                start = timeline.tick - (span // 5 if is_blank else span)
            self._wanted_from = None
            if (
                start is None
                or (start := max(start, timeline.earliest)) >= trace.since
                or timeline._app._half_way
            ):
                return
            self.filling = Filling(timeline, trace, start)
        if self.filling.go_on(SLICE):
            self.filling = None
