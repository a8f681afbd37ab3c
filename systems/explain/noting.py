"""How a user's function adds its own detail to a reason."""

from typing import Any

import numpy as np

from rabble.engine import Batch
from rabble.systems.unit import Unit
from rabble.systems.witness import WITNESSES, add_detail


def because(units: Batch | Unit, text: str, *values: Any) -> None:
    """In a condition or an action, say what its answer rests on. Unless a unit is traced, it does nothing.

    `values` fill the `{}` in `text`. An array or a list with one for each of `units` gives each its own.
    """
    if not isinstance(units, Batch | Unit) or not isinstance(text, str):
        raise TypeError(
            f"because: expected the units or the unit, and then text, got {units!r:.40}, {text!r:.40}"
        )
    if not WITNESSES:
        return

    def own(value: Any, place: int) -> Any:
        is_many = isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim)
        if is_many and isinstance(units, Batch) and len(value) == len(units):
            value = value[place]
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else value

    def words(_: Unit, place: int) -> str:
        try:
            return text.format(*(own(each, place) for each in values)) if values else text
        except (ValueError, LookupError, TypeError, AttributeError) as error:  # looking must not end the game
            return f"{text} [cannot be filled in: {error}]"

    add_detail(units if isinstance(units, Batch) else units.batch, words)
