"""Calls the function of a game's own behaviour, and checks what it answers."""

import numpy as np

from rabble.components import Behaviour
from rabble.components.space import FAR
from rabble.engine import Batch, InvalidValueError, World
from rabble.engine.schedule import name_of
from rabble.systems.behaviours.plugin import Wisher
from rabble.systems.behaviours.wishes import Numbers, Wishes
from rabble.systems.callbacks import call, describe


def ask_custom(world: World, kind: type[Behaviour], wisher: Wisher, units: Batch) -> Wishes:
    place = f"the behaviour {kind.__name__}"
    answer = call(place, wisher, world, units)
    place = f"In {place}: expected {name_of(wisher)} to return"
    # A plain (x, y) is one velocity for all.
    paired = isinstance(answer, tuple) and len(answer) == 2 and not np.isscalar(answer[0])
    velocities, urgency = answer if paired and isinstance(answer, tuple) else (answer, None)
    pairs = _numbers(f"{place} velocities", velocities, units, (2,), -FAR, FAR)
    velocity = pairs[:, 0] + 1j * pairs[:, 1]
    if urgency is None:
        return Wishes(velocity, velocity != 0)
    return Wishes(velocity, _numbers(f"{place} urgencies", urgency, units, (), 0, 1))


def _numbers(
    place: str, given: object, units: Batch, shape: tuple[int, ...], low: float, high: float
) -> Numbers:
    whole = (len(units), *shape)
    try:
        values = np.asarray(given)
    except ValueError:
        values = np.asarray(None)
    if values.dtype.kind not in "fiub" or values.shape not in (shape, whole):
        raise InvalidValueError(f"{place} of shape {whole}, or one for all, got {describe(given)}")
    values = np.broadcast_to(values, whole).astype(np.float64)
    fits = (values >= low) & (values <= high)
    if not fits.all():
        first = np.argwhere(~fits)[0, 0]
        raise InvalidValueError(
            f"{place} from {low:g} to {high:g}, got {values[first].tolist()} for entity {units.ids[first]}"
        )
    return values
