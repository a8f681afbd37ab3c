import pytest

from rabble.components import Flight, Health, NeuralPilot
from rabble.engine import App
from rabble.systems.neural import Network, NeuralChoice, add_pilot

pytestmark = pytest.mark.gl


def test_the_mind_panel_shows_a_pilots_outputs_and_what_it_read(inspect):
    app = App()
    add_pilot(
        app, NeuralChoice("veer", Network([[[-0.01, 0]]], [[0, 1]]), [Health.current], ["turn", "pace"])
    )
    craft = app.world.spawn(Flight(), Health(25), NeuralPilot("veer"))
    driver = inspect(app)
    driver.inspection.select(craft)
    driver.show("Mind")
    for _ in range(3):
        app.step()
        driver.frame()
    assert all(words in driver.text for words in ("turn", "-0.250", "Health.current"))
