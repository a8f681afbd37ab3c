"""Clips in a brain: a node, effects and conditions, for Python and for rules."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rabble.components import AnimationState, Status, Steering
from rabble.engine import Batch, Column, Entity, InvalidValueError, Vec2, World
from rabble.systems.animation import cues
from rabble.systems.animation.clips import check_number
from rabble.systems.animation.plugin import animation_plugin
from rabble.systems.callbacks import Effect, Mask, Question, check_name
from rabble.systems.decision import Action, Node

F = TypeVar("F")


def _entry(name: str, function: F, *needs: type) -> F:
    marked: Any = function
    marked.__name__, marked.needs, marked.plugins = name, needs, (animation_plugin,)
    return function


def start_clip(clip: str, toward: Vec2 | Column[Any] | None = None) -> Effect:
    """Start a clip, turned `toward` a point, or the entity or point that a column holds."""
    check_name("start_clip", clip)
    if isinstance(toward, Column) and toward.holds not in (Entity, Vec2):
        raise InvalidValueError(
            f"Clip {clip!r}: expected a column of entities or points as toward, got {toward}"
        )

    def effect(world: World, units: Batch) -> None:
        if not isinstance(toward, Column):
            cues.play(world, units, clip, point=toward)
            return
        cues.play(world, units.where(~world.present(toward.owner).take(units.rows)), clip)
        having = units.having(toward.owner)
        cues.play(world, having, clip, **{"target" if toward.holds == Entity else "point": having[toward]})

    return _entry(f"start_clip({clip})", effect)


def stop_clip(clip: str) -> Effect:
    """End a clip, if it is playing."""
    check_name("stop_clip", clip)
    return _entry(f"stop_clip({clip})", lambda world, units: cues.stop_playing(world, units, clip))


def play_clip(clip: str, toward: Vec2 | Column[Any] | None = None) -> Node:
    """Play a clip to its end. It fails if the clip is refused or cut short, and a halt stops the clip."""
    check_name("play_clip", clip)

    def run(world: World, units: Batch) -> NDArray[np.int64]:
        under_way, finished = cues.outcome(world, units, clip)
        return np.where(under_way, Status.RUNNING, np.where(finished, Status.SUCCESS, Status.FAILURE))

    name = f"play_clip({clip})"
    return Action(_entry(name, run), start=start_clip(clip, toward), halt=stop_clip(clip), name=name)


def is_playing(clip: str) -> Question:
    """A layer of the unit is playing this clip."""
    check_name("is_playing", clip)
    return _entry(f"is_playing({clip})", lambda world, units: cues.playing(world, units, clip))


def moves_faster_than(speed: float) -> Question:
    """It is moving at more than so many cells a second, whatever moves it."""
    check_number("moves_faster_than", "speed", speed)

    def holds(world: World, units: Batch) -> Mask:
        rows = units.rows
        own = np.hypot(*world.array(Steering.velocity).take(rows, 0).T) * world.present(Steering).take(rows)
        measured = world.present(AnimationState).take(rows) & world.array(AnimationState.begun).take(rows)
        return np.where(measured, world.array(AnimationState.speed).take(rows), own) > speed

    return _entry(f"moves_faster_than({speed:g})", holds, AnimationState)
