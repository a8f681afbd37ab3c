import pytest

from rabble.components import Position, Steering
from rabble.engine import App, NotFoundError, Phase
from rabble.systems import default_plugins
from rabble.systems.navigation import MoveTo
from rabble.systems.steering import steering_plugin


@pytest.mark.parametrize("without", ["steering", steering_plugin, ["steering", "combat"]])
def test_a_built_in_can_be_replaced_and_keeps_its_place_by_label(without):
    ran = []

    def teleport(world, dt):
        ran.append("teleport")
        units = world.query(Steering)
        units[Position.xy] = units[Steering.target]

    app = App()
    app.add_system(lambda world, dt: ran.append("after"), phase=Phase.STEERING, after="steering")
    app.add_plugins(*default_plugins(without=without))
    app.add_system(teleport, phase=Phase.STEERING, label="steering")
    unit = app.world.spawn(Steering())
    app.send(MoveTo([unit], (30, 40)))
    app.step()
    assert ran == ["teleport", "after"]
    assert app.world.get(unit, Position).xy == (30, 40)


def test_an_unknown_name_is_an_error():
    with pytest.raises(
        NotFoundError, match=r"'steer' is not one of the default plugins\. Did you mean 'steering'"
    ):
        default_plugins(without="steer")
