import numpy as np
import pytest

from rabble.components import Steering
from rabble.engine import App, InvalidValueError, NotFoundError
from rabble.systems import default_plugins
from rabble.systems.formations import MoveInFormation, add_shape, join_formation, move_in_formation


@pytest.fixture
def app():
    with App() as app:
        app.add_plugins(*default_plugins())
        yield app


def test_offsets_that_coincide_are_refused(app):
    def closed_ring(count):
        angles = np.linspace(0, 2 * np.pi, count)
        return np.c_[np.cos(angles), np.sin(angles)]

    units = app.world.spawn_batch(5, Steering())
    with pytest.raises(InvalidValueError, match=r"shape: offsets 1 and 2 are both \(0.0, 1.0\)"):
        MoveInFormation(units.ids, (9, 9), [(0, 0), (0, 1), (0, 1)])
    with pytest.raises(InvalidValueError, match="'heap': offsets 0 and 1"):
        add_shape(app, "heap", [(0, 0)] * 2)
    add_shape(app, "ring", closed_ring)
    with pytest.raises(InvalidValueError, match="'ring': offsets 0 and 4"):
        move_in_formation(app.world, units, (9, 9), "ring")


def test_a_shape_function_with_the_wrong_arguments_is_refused_where_it_is_added(app):
    with pytest.raises(TypeError, match=r"function of \(count\), but .* takes \(world, count\)"):
        add_shape(app, "ring", lambda world, count: [])


def test_an_id_from_an_array_is_named_as_a_plain_number(app):
    units = app.world.spawn_batch(2, Steering())
    with pytest.raises(NotFoundError, match=f"join_formation: {units.ids[0]} is not"):
        join_formation(app.world, units, units.ids[0])
