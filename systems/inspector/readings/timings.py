"""How long each system takes."""

from dataclasses import dataclass

from rabble.engine import App, Phase
from rabble.engine.schedule import Stopwatch

TICKS_KEPT = 90


@dataclass(frozen=True)
class Timing:
    """In seconds a tick."""

    name: str
    phase: Phase
    plugin: str
    mean: float
    worst: float


class SystemTimes:
    def __init__(self) -> None:
        self._stopwatch = Stopwatch(TICKS_KEPT)

    def start(self, app: App) -> None:
        # The schedule's own entries: while a unit is traced, the app runs wrappers of them.
        own = {entry.name: entry for entry in app._schedule._entries}
        self._stopwatch.start(own[entry.name] for entry in app._systems())

    def stop(self) -> None:
        self._stopwatch.stop()

    def by_system(self) -> list[Timing]:
        """In the order in which they run. It is empty until a tick has."""
        return [
            Timing(entry.name, entry.phase, entry.plugin, sum(seconds) / len(seconds), max(seconds))
            for entry, seconds in self._stopwatch.seconds.items()
            if seconds
        ]

    def by_tick(self) -> list[float]:
        """The total of each of the latest ticks, oldest first."""
        latest_first = [reversed(each) for each in self._stopwatch.seconds.values() if each]
        return [sum(tick) for tick in zip(*latest_first, strict=False)][::-1]
