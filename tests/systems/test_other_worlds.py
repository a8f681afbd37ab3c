"""Kernels check no indices, so the calls that lead straight to one refuse the rows of another world."""

import numpy as np
import pytest

from rabble.components import Health, Steering, Weapon
from rabble.engine import App, InvalidValueError
from rabble.systems.animation import is_aiming, is_hurt, is_moving, is_striking
from rabble.systems.navigation import move_to, stop


@pytest.mark.parametrize("call", [is_aiming, is_hurt, is_moving, is_striking, move_to, stop])
def test_a_batch_of_another_app_is_refused(call):
    with App() as small, App() as large:
        units = large.world.spawn_batch(500, Steering(), Health(), Weapon())
        with pytest.raises(InvalidValueError, match=f"{call.__name__}: these units belong to another app"):
            call(small.world, units, *[np.ones((500, 2))] * (call is move_to))
