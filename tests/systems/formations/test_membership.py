"""Leaving, joining, dying, and saving."""

import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from rabble.components import Destination, Formation, InFormation, LeftFormation, Position, Steering, Travel
from rabble.engine import NO_ENTITY, InvalidValueError, NotFoundError
from rabble.engine.testing import assert_survives_save
from rabble.systems.formations import MoveInFormation, add_shape, join_formation, move_in_formation
from rabble.systems.formations.state import Marches
from rabble.systems.navigation import move_to, stop


@pytest.mark.parametrize("order", ["move", "same goal", "stop", "remove", "disband"])
def test_any_other_order_takes_a_unit_out_and_restores_its_pace(parade, order):
    p = parade()
    fast = p.world.batch(p.units.ids[:2])
    fast[Steering.max_speed], fast[Steering.pace] = 6, 0.9
    group = move_in_formation(p.world, p.units, (60, 10))
    p.app.step(150)
    assert fast[Steering.pace].max() < 0.5
    {
        "move": lambda: move_to(p.world, fast, (0, 40)),
        "same goal": lambda: move_to(p.world, fast, fast[Destination.goal]),
        "stop": lambda: stop(p.world, fast),
        "remove": lambda: p.world.remove(fast, InFormation),
        "disband": lambda: p.world.despawn(group),
    }[order]()
    p.app.step()
    assert not fast.having(InFormation) and fast[Steering.pace] == pytest.approx(0.9)
    assert (
        fast[Destination.status] == (Travel.MOVING if order in ("move", "same goal") else Travel.IDLE)
    ).all()


def test_a_pace_given_on_the_march_holds_for_all_and_is_kept(parade):
    p = parade()
    p.order((25, 10))
    p.app.step(120)
    p.world.get(p.units.ids[0], Steering).pace = 0.5
    p.app.step(30)
    assert p.units[Steering.velocity][:, 0] == pytest.approx(1, abs=0.1)
    p.finish(20)
    assert p.units[Steering.pace].tolist() == [0.5] + [1] * 11


def test_all_may_leave_to_fight_and_take_up_the_march_again(parade):
    p = parade(max_speed=4)
    p.order((50, 10), "line", facing=0)
    p.app.step(90)
    move_to(p.world, p.units, (20, 25))
    p.app.step(150)
    assert len(p.world.query(LeftFormation)) == 12
    assert len(join_formation(p.world, p.units)) == 12
    p.finish(25)
    p.assert_stands(0)
    assert np.abs(p.xy[:, 0] - 50).max() < 0.05 and not p.world.query(LeftFormation)


def test_recruits_join_and_strangers_are_passed_over(parade):
    p = parade(count=4, max_speed=4)
    group = move_in_formation(p.world, p.units, (40, 10), facing=0)
    recruits = p.crowd(5, (12, 18), max_speed=4)
    p.app.step(30)
    assert not join_formation(p.world, recruits)
    with pytest.raises(NotFoundError, match="not an entity that has Formation"):
        join_formation(p.world, recruits, p.units.ids[0])
    join_formation(p.world, recruits, group)
    p.units = p.world.query(Steering)
    p.finish(25)
    assert np.ptp(p.xy, axis=0) == pytest.approx((2.8, 2.8), abs=0.1)


@pytest.mark.parametrize("ticks", [120, 450])
def test_the_dead_leave_no_holes(parade, ticks):
    p = parade(max_speed=4)
    p.order((45, 10), "line", facing=0)
    p.app.step(ticks)
    p.world.despawn(p.units.ids[p.xy[:, 1].argsort()[[2, 5, 6]]])
    p.app.step(120)
    assert np.diff(np.sort(p.xy[:, 1])) == pytest.approx(1.4, abs=0.1)
    assert pdist(p.xy).max() == pytest.approx(8 * 1.4, abs=0.1)


def test_a_formation_that_nobody_remembers_is_cleared_away(parade):
    p = parade()
    for step in range(5):
        p.order((30, step), [(0, 0), (0, 1)])
    p.app.step(31)
    assert len(p.world.query(Formation)) == 1
    p.world.despawn(p.units)
    p.app.step(31)
    marches = p.world.resource(Marches)
    assert not p.world.query() and not marches.offsets and not len(marches.stations)
    assert move_in_formation(p.world, p.units.alive(), (0, 0)) == NO_ENTITY


def test_dead_ids_and_things_that_cannot_walk_are_passed_over(parade):
    p = parade(count=2)
    p.app.send(MoveInFormation([*p.units.ids, p.world.spawn(Position()), 999], (20, 10)))
    p.app.step()
    assert p.world.query(InFormation).ids.tolist() == p.units.ids.tolist()


def test_a_march_survives_a_save(parade):
    costs = np.ones((24, 44))
    costs[:10, 20] = costs[13:, 20] = np.inf
    p = parade(costs, 14, (13, 11), max_speed=6)
    p.order((32, 12), [(0, 0), (-1, 1), (-1, -1)], facing=1)
    p.app.step(40)

    def play(app):
        world, few = app.world, app.world.batch(p.units.ids[:3])
        if world.tick == 45:
            world.despawn(p.units.ids[-1])
            move_to(world, few, (5, 5))
        elif world.tick == 80:
            join_formation(world, few)
        elif world.tick == 120:
            app.send(MoveInFormation(p.units.ids, (28, 18), "wedge"))

    assert_survives_save(p.app, p.build, 120, play=play)


def test_a_save_needs_its_shapes_and_sound_routes(parade, tmp_path):
    p = parade()
    add_shape(p.app, "pair", [(0, 0), (0, 1)])
    p.order((40, 10), "pair")
    p.app.save(tmp_path / "a.save")
    other = p.build()
    with pytest.raises(NotFoundError, match="pair"):
        other.load(tmp_path / "a.save")
    other.add_renames({"pair": "line"})
    other.load(tmp_path / "a.save")
    assert other.world.query(Formation)[Formation.shape].tolist() == ["line"]

    p.world.query(Formation)[Formation.last] = 10**6
    p.app.save(tmp_path / "a.save")
    with pytest.raises(InvalidValueError, match="route of formation"):
        other.load(tmp_path / "a.save")


def test_a_game_with_no_formation_loads_none_of_the_kernels():
    code = (
        "import sys; from rabble.engine import App; from rabble.systems import default_plugins\n"
        "app = App(); app.add_plugins(*default_plugins()); app.step()\n"
        "print(sorted(name.split('.')[-1] for name in sys.modules if '.formations.' in name))"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert loaded.strip() == "['orders', 'plugin', 'shapes', 'state']"
