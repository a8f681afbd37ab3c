import numpy as np
import pytest

from rabble.components import Faction, Position, Sight, Weapon
from rabble.engine import App, Grid
from rabble.systems.fog import fog_plugin
from rabble.systems.influence import influence_plugin
from rabble.systems.rendering import rendering_plugin


@pytest.mark.gl
@pytest.mark.parametrize("overlay", ["Fog", "Influence"])
def test_an_overlay_shows_the_selected_units_faction_and_changes_nothing(inspect, overlay):
    app = App(Grid(np.ones((20, 30))))
    app.add_plugins(rendering_plugin, fog_plugin, influence_plugin)
    app.world.spawn(Position(10, 10), Faction("blue"), Sight(range=8), Weapon())
    red = app.world.spawn(Position(16, 10), Faction("red"), Sight(range=2), Weapon(damage=40))
    app.step()
    driver, before = inspect(app, size=(640, 360)), app.checksum()
    driver.overlay("Selected unit", False)
    pictures = [np.asarray(driver.screenshot())]
    driver.overlay(overlay)
    for entity in (0, red):
        driver.inspection.select(entity)
        driver.frame()
        pictures.append(np.asarray(driver.screenshot()))
    plain, blues, reds = (picture[100:240, 250:370].astype(int) for picture in pictures)
    assert np.abs(plain - blues).mean() > 2 and np.abs(blues - reds).mean() > 2
    assert app.checksum() == before and not driver.notices
