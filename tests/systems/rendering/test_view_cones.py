import math

import numpy as np
import pytest

from rabble.components import Facing, Faction, Position, Sight, Think, ViewCone
from rabble.engine import App, Grid
from rabble.engine.testing import assert_survives_save
from rabble.systems.perception import perception_plugin
from rabble.systems.rendering import Terrain, rendering_plugin

RED, GREEN, BLUE = 0xFF0000FF, 0x00FF00FF, 0x0000FFFF


def build():
    costs = np.ones((10, 20))
    costs[4, 6] = costs[1, 17] = np.inf
    app = App(Grid(costs))
    app.add_plugins(perception_plugin, rendering_plugin)
    app.world.resource(Terrain).use([])
    return app


def guard(app, x, y, facing, **sight):
    parts = Position(x, y), Facing(facing), Faction("guards"), Think(0)
    return app.world.spawn(*parts, Sight(**sight), ViewCone(GREEN, BLUE, RED))


def lit(app, *points):
    pixels = np.asarray(app.screenshot(size=(400, 200)))
    colors = [pixels[int(y * 20), int(x * 20)] for x, y in points]
    return "".join("rgb"[color.argmax()] if color.max() > 128 else "-" for color in colors)


@pytest.mark.gl
def test_each_cone_has_its_own_reach_and_is_cut_by_walls():
    with build() as app:
        guard(app, 3.5, 4.5, 0, range=7, angle=math.pi / 2)
        guard(app, 15.5, 8.5, math.pi, range=2)
        guard(app, 17.5, 1.5, math.pi, range=4, angle=1)  # a tower on a wall
        guard(app, 500, 500, 0)
        guard(app, 1.5, 8.5, 0, angle=0)
        before_wall, beside_wall, behind_wall = (5.5, 4.5), (8.5, 6.5), (8.5, 4.5)
        assert lit(app, before_wall, beside_wall, behind_wall) == "gg-"
        assert lit(app, (2.5, 4.5), (4.5, 6.5), (10.6, 6.5), (2.5, 8.5)) == "----"
        assert lit(app, (17, 8.5), (14, 8.5), (18, 8.5), (14, 1.5), (13, 1.5)) == "gg-g-"


@pytest.mark.gl
def test_the_colour_tells_what_the_unit_knows():
    with build() as app:
        guard(app, 3.5, 4.5, 0, range=1e6, angle=1, memory=0.2)
        thief = app.world.spawn(Position(5.5, 4.5), Faction("thieves"))
        app.step()
        seen = lit(app, (5, 4.5))
        app.world.get(thief, Position).x = 8.5
        for ticks in (1, 30):
            app.step(ticks)
            seen += lit(app, (5, 4.5))
        assert seen == "rbg"


def test_it_survives_a_save():
    with build() as app:
        guard(app, 3.5, 4.5, 0)
        assert_survives_save(app, build, ticks=3)
