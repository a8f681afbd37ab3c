"""What a rig is made of."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass

from rabble.components import AnimationLayer
from rabble.engine import InvalidValueError
from rabble.systems.callbacks import AnyQuestion, batched, check_name


@dataclass(frozen=True)
class Clip:
    """Atlas images shown in turn, `fps` a second, for as long as `when` holds.

    One that does not `loop` stays on its last frame. One that `aims` turns its layer toward `Weapon.aim`.
    """

    name: str
    frames: Sequence[str]
    _: KW_ONLY
    fps: float = 10.0
    when: AnyQuestion | None = None
    loop: bool = True
    aims: bool = False

    def __post_init__(self) -> None:
        check_name("Clip", self.name)
        place = f"Clip {self.name!r}"
        if self.when is not None:
            batched(place, "when", self.when)
        frames = (self.frames,) if isinstance(self.frames, str) else tuple(self.frames)
        if not frames or not all(type(frame) is str for frame in frames):
            raise InvalidValueError(f"{place}: expected the names of one or more images, got {frames!r:.60}")
        if not 0 < self.fps < math.inf:
            raise InvalidValueError(f"{place}: expected an fps above 0, got {self.fps!r}")
        object.__setattr__(self, "frames", frames)


class Rig:
    """Clips for each layer, under a name that `Animator.rig` refers to.

    A layer plays the first of its clips whose condition holds, and shows nothing if none does.
    """

    def __init__(self, name: str, layers: Mapping[type[AnimationLayer], Iterable[Clip]]) -> None:
        check_name("Rig", name)
        self.name = name
        self.layers = {layer: tuple(clips) for layer, clips in layers.items()}
        for layer, clips in self.layers.items():
            if not isinstance(layer, type) or not issubclass(layer, AnimationLayer):
                raise TypeError(
                    f"Rig {name!r}: expected Legs, Torso or another AnimationLayer, got {layer!r:.60}"
                )
            self._check_clips(f"{layer.__name__} of rig {name!r}", clips)

    @staticmethod
    def _check_clips(place: str, clips: tuple[Clip, ...]) -> None:
        for index, clip in enumerate(clips):
            if not isinstance(clip, Clip):
                raise TypeError(f"{place}: expected a list of Clip, got {clip!r:.60} in it")
            for earlier in clips[:index]:
                if earlier.name == clip.name:
                    raise InvalidValueError(f"{place} has two clips named {clip.name!r}")
                if earlier.when is None:
                    raise InvalidValueError(
                        f"{place}: {clip.name!r} can never play, since {earlier.name!r} comes before it "
                        "and has no condition"
                    )

    def __repr__(self) -> str:
        return f"<Rig {self.name!r}: {', '.join(layer.__name__ for layer in self.layers)}>"
