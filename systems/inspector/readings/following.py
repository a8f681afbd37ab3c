"""The trace of the selected unit."""

from rabble.systems.explain import Trace
from rabble.systems.inspector.inspection import Inspection


class _Following:
    def __init__(self, inspection: Inspection) -> None:
        self.trace: Trace | None = None
        inspection.on_close(self.drop)

    def drop(self) -> None:
        if self.trace:
            self.trace.close()
        self.trace = None


def trace_of(inspection: Inspection) -> Trace | None:
    following, entity = inspection.keep(_Following, inspection), inspection.selected
    if entity and not (following.trace and following.trace.entity == entity):
        following.drop()
        following.trace = Trace(inspection.app, entity)
    return following.trace
