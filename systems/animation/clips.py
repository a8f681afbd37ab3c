"""A clip: frames, their times, and what happens while they play."""

import math
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from rabble.components import AnimationState
from rabble.components.space import FAR
from rabble.engine import InvalidValueError, Vec2
from rabble.systems.callbacks import AnyQuestion, batched, check_name

if TYPE_CHECKING:
    from rabble.engine.assets.sheets import Tag

SHORTEST_FRAME = 1e-4  # seconds; it bounds the events of one tick
HIT = "hit"


@dataclass(frozen=True)
class Clip:
    """Atlas images shown in turn, `fps` a second or each for its `durations`, for as long as `when` holds.

    A sheet's `Tag` gives frames, durations and `loop`. Any other clip loops unless told not to.
    One that does not `loop` stays on its last frame. One that `aims` turns its layer toward `Weapon.aim`.
    """

    name: str
    frames: "Sequence[str] | Tag"
    _: KW_ONLY
    fps: float = 10.0
    durations: Sequence[float] | None = None
    when: AnyQuestion | None = None
    loop: bool | None = None
    aims: bool = False
    on_demand: bool = False
    fade: float | None = None
    stride: float | None = None
    events: Mapping[int, str | Sequence[str]] = field(default_factory=dict, hash=False)
    hit: int | Sequence[int] = ()
    immobile: bool = False
    motion: float | Sequence[float] | Sequence[Vec2] | None = None
    bend: float | None = None
    gap: float = 0.0
    _images: tuple[str, ...] = field(init=False, repr=False)
    _seconds: tuple[float, ...] = field(init=False, repr=False)
    _marks: tuple[tuple[int, str, bool], ...] = field(init=False, repr=False)  # frame, name, is a blow
    _steps: tuple[Vec2, ...] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        check_name("Clip", self.name)
        if self.when is not None:
            batched(self._place, "when", self.when)
            if self.on_demand:
                raise InvalidValueError(f"{self._place}: a clip that plays on_demand takes no condition")
        self._read_frames()
        object.__setattr__(self, "_seconds", self._read_times())
        object.__setattr__(self, "_marks", self._read_marks())
        object.__setattr__(self, "_steps", self._read_motion())
        for role, low in (("fade", 0.0), ("stride", 0.01), ("bend", 0.0)):
            if getattr(self, role) is not None:
                check_number(self._place, role, getattr(self, role), low)
        check_number(self._place, "gap", self.gap)
        if self.bend is not None and not self._steps:
            raise InvalidValueError(f"{self._place}: there is no motion to bend")
        if self.stride and (self._steps or self.immobile):
            raise InvalidValueError(
                f"{self._place}: a clip with a stride plays only as its unit walks, "
                "which motion and immobile prevent"
            )

    @property
    def _place(self) -> str:
        return f"Clip {self.name!r}"

    @property
    def _strikes(self) -> bool:
        return any(is_blow for _, _, is_blow in self._marks)

    @property
    def _is_plain(self) -> bool:
        """Whether its frame follows from the tick alone, and nothing else comes of it."""
        extras = (self.durations, self.on_demand, self.fade, self.stride, self.immobile)
        measured = AnimationState in getattr(self.when, "needs", ())
        return not (any(extras) or self._marks or self._steps or measured)

    def _read_frames(self) -> None:
        given: Any = self.frames
        if self.loop is None:
            object.__setattr__(self, "loop", getattr(given, "loop", True))
        if self.durations is None:
            object.__setattr__(self, "durations", getattr(given, "durations", None))
        frames = listed(getattr(given, "frames", given))
        if not frames or not all(type(frame) is str for frame in frames):
            raise InvalidValueError(
                f"{self._place}: expected the names of one or more images, got {frames!r:.60}"
            )
        object.__setattr__(self, "frames", frames)
        object.__setattr__(self, "_images", frames)

    def _read_times(self) -> tuple[float, ...]:
        if not isinstance(self.fps, numbers.Real) or not 0 < self.fps <= 1 / SHORTEST_FRAME:
            raise InvalidValueError(
                f"{self._place}: expected an fps above 0, up to {1 / SHORTEST_FRAME:g}, got {self.fps!r:.60}"
            )
        if self.durations is None:
            return (1 / self.fps,) * len(self._images)
        given = tuple(self.durations) if np.iterable(self.durations) else ()
        if len(given) != len(self._images):
            raise InvalidValueError(
                f"{self._place}: expected durations for its {len(self._images)} frames, "
                f"got {self.durations!r:.60}"
            )
        for seconds in given:
            check_number(self._place, "each of durations", seconds, SHORTEST_FRAME)
        object.__setattr__(self, "durations", given)
        return tuple(map(float, given))

    def _read_marks(self) -> tuple[tuple[int, str, bool], ...]:
        if not isinstance(self.events, Mapping):
            raise InvalidValueError(
                f'{self._place}: expected events such as {{2: "step"}}, got {self.events!r:.60}'
            )
        marks = [(frame, name, False) for frame, names in self.events.items() for name in listed(names)]
        marks += [(frame, HIT, True) for frame in listed(self.hit)]
        for frame, name, is_blow in marks:
            whole = isinstance(frame, numbers.Integral) and not isinstance(frame, bool)
            if not whole or not 0 <= int(frame) < len(self._images):
                raise InvalidValueError(
                    f"{self._place}: expected a frame from 0 to {len(self._images) - 1} "
                    f"in {'hit' if is_blow else 'events'}, got {frame!r:.60}"
                )
            if not isinstance(name, str) or not name:
                raise InvalidValueError(f"{self._place}: expected the name of an event, got {name!r:.60}")
        return tuple(sorted(marks, key=lambda mark: mark[0]))

    def _read_motion(self) -> tuple[Vec2, ...]:
        if self.motion is None:
            return ()
        count = len(self._images)
        try:
            steps = np.array(self.motion)
        except ValueError:
            steps = np.empty(0)
        fits = steps.dtype.kind in "fiu" and steps.shape in ((), (count,), (count, 2))
        if not (fits and (np.abs(steps) <= FAR).all() and steps.any()):
            raise InvalidValueError(
                f"{self._place}: expected as motion a distance other than 0, or for each of its {count} "
                f"frames a distance or an (ahead, right), got {self.motion!r:.60}"
            )
        if steps.ndim == 0:
            steps = steps * np.divide(self._seconds, math.fsum(self._seconds))
        if steps.ndim == 1:
            steps = np.column_stack([steps, np.zeros(count)])
        return tuple((float(ahead), float(right)) for ahead, right in steps)


def listed(given: Any) -> tuple[Any, ...]:
    return (given,) if isinstance(given, str) or not np.iterable(given) else tuple(given)


def check_number(place: str, role: str, value: object, low: float = 0.0) -> None:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not low <= float(value) <= FAR:
        raise InvalidValueError(
            f"{place}: expected a number from {low:g} to {FAR:g} as {role}, got {value!r:.60}"
        )
