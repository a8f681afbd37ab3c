"""The open plane: a view that holds the units, and lines that show them move."""

import math

import numpy as np

from rabble.components import Position, Steering
from rabble.engine import World
from rabble.engine.graphics import Camera, Canvas

_MARGIN = 3.0  # cells
_LEAST_GAP = 16  # pixels between lines


class Framing:
    """A transient resource. The camera's home starts round everything, and grows to hold the bodies."""

    def __init__(self) -> None:
        self._started = False

    def aim(self, world: World) -> None:
        held = world.query(Position, Steering) if self._started else world.query(Position)
        if not held:
            return
        camera = world.resource(Camera)
        x, y = held[Position.x], held[Position.y]
        low, high = np.array([x.min(), y.min()]) - _MARGIN, np.array([x.max(), y.max()]) + _MARGIN
        home_low, home_high = np.reshape(camera.home, (2, 2))
        if not self._started and ((low < home_low).any() or (high > home_high).any()):
            shift = (low + high - home_low - home_high) / 2
            home_low, home_high = home_low + shift, home_high + shift
        left, top, right, bottom = np.append(np.minimum(low, home_low), np.maximum(high, home_high)).tolist()
        camera.home = left, top, right, bottom
        self._started = True


def draw_plane(canvas: Canvas) -> None:
    left, top, right, bottom = canvas.view
    gap = 5.0 ** max(0, math.ceil(math.log(_LEAST_GAP * (right - left) / canvas.size[0], 5)))
    for axis, (low, high) in enumerate([(left, right), (top, bottom)]):
        numbers = np.arange(math.ceil(low / gap), math.floor(high / gap) + 1)
        start, end = np.tile([left, top], (len(numbers), 1)), np.tile([right, bottom], (len(numbers), 1))
        start[:, axis] = end[:, axis] = numbers * gap
        canvas.line(start, end, np.where(numbers % 5 == 0, 0xB4C8FF20, 0xB4C8FF0E))
