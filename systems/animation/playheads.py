"""The components that stand beside a layer, on the units that have an `AnimationState`."""

import functools
from typing import Any, NamedTuple

from rabble.components import AnimationLayer, Sprite
from rabble.engine import NO_ENTITY, Column, Component, Entity, Vec2, column
from rabble.engine.component import stored_name


class Playhead(Component):
    """Where a layer is in its clip. Each layer has a subclass."""

    begun: Column[bool] = column(False)
    time: Column[float] = column(0.0)
    frame: Column[int] = column(0)
    ended: Column[bool] = column(False)
    # What `play` and `stop_playing` have asked for, and what came of it.
    cue: Column[str] = column("")
    stopping: Column[bool] = column(False)
    cued: Column[bool] = column(False)
    finished: Column[str] = column("")
    # Where root motion and blows are going, and how far the motion has come.
    target: Column[Entity] = column(NO_ENTITY)
    point: Column[Vec2] = column((0.0, 0.0))
    has_point: Column[bool] = column(False)
    travelled: Column[float] = column(0.0)
    # A cross-fade from `old_image` to `image`, over `fade` seconds.
    image: Column[str] = column("")
    old_image: Column[str] = column("")
    fade: Column[float] = column(0.0)
    faded: Column[float] = column(1.0)


class Companions(NamedTuple):
    head: type[Playhead]
    fading_from: type[Sprite]
    fading_to: type[Sprite]


def companions(layer: type[AnimationLayer]) -> Companions:
    return _named_after(stored_name(layer))


@functools.cache
def _named_after(layer: str) -> Companions:
    """One class for a name, so that a save finds it. Sprites draw in order of name: the new over the old."""

    def subclass(base: Any, ending: str) -> Any:
        return type(base)(layer + ending, (base,), {"__module__": __name__})

    return Companions(
        subclass(Playhead, "Playhead"), subclass(Sprite, "FadeFrom"), subclass(Sprite, "FadeTo")
    )
