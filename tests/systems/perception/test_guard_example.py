import runpy
from pathlib import Path

from rabble.components import Position, Sight

EXAMPLE = Path(__file__).parents[3] / "examples" / "guard_sees_you.py"


def test_a_thief_takes_a_coin_then_is_seen_and_caught():
    game = runpy.run_path(str(EXAMPLE))
    with game["build"]() as app:
        world = app.world
        (thief,) = world.query(game["Thief"])
        app.send(game["Sneak"](0.15, 1))
        app.step(90)
        assert len(world.query(game["Coin"])) == 4
        assert world.get(thief, Position).y < 16  # the wall
        assert not world.query(Sight)[Sight.target].any()

        app.send(game["Sneak"](0, 0))
        world.get(thief, Position).xy = 16.5, 7.5
        app.step(300)
        assert world.get(thief, game["Thief"]).caught >= 1
