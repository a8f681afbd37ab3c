"""Looking changes nothing, in any demo, with every panel and overlay on."""

import importlib

import pytest

from rabble.components import BrainFSM, BTree, Position

DEMOS = {
    "rts": {"units": 60},
    "dogfight": {},
    "zombies": {},
    "keycard": {},
    "arena": {},
    "paths": {},
    "crowd": {},
}


def start(name):
    demo = importlib.import_module(f"rabble.demos.{name}")
    app = getattr(demo, "GAME", demo).build(seed=1, **DEMOS[name])
    del app.draws[:], app._draw_orders[:]  # the demo's own art takes seconds to paint
    app.step(60)
    return app


@pytest.mark.gl
@pytest.mark.parametrize("name", DEMOS)
def test_every_panel_and_overlay_leaves_the_checksum_alone(inspect, name):
    with start(name) as app, start(name) as unseen:
        driver = inspect(app, size=(640, 360), paused=False)
        desk, world = driver.inspector.desk, app.world
        desk.overlay_shown.update(dict.fromkeys(desk.overlays, True))
        units = world.query(BrainFSM) or world.query(BTree) or world.query(Position)
        driver.inspection.select(units.ids[-1] if units else 0, look=True)
        for title in desk.panels:
            driver.inspection.show_panel(title)
            driver.frame(2)
        assert world.tick > 60 + len(desk.panels) and all(desk.overlay_shown.values())
        for _ in range(2):
            unseen.step(world.tick - unseen.world.tick)
            assert app.checksum() == unseen.checksum()
            driver.press("f12")
