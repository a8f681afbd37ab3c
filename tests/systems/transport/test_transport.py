import runpy
from math import inf
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from rabble.components import (
    Boarding,
    BrainFSM,
    Faction,
    Ferry,
    Footprint,
    Health,
    Passenger,
    Position,
    Sight,
    Steering,
    Weapon,
)
from rabble.engine import App, Grid, InvalidValueError
from rabble.engine.testing import assert_survives_save
from rabble.systems import default_plugins
from rabble.systems.combat import Died
from rabble.systems.commanding import FIGHTER, TOWER, Halt, Move
from rabble.systems.decision import State, StateMachine, add_brains
from rabble.systems.navigation import Movement, add_movements, connected_regions, grid_for
from rabble.systems.transport import Board, Boarded, Landed, Unload, passengers, transport_plugin

FOOT = Movement("foot", terrain={"water": inf})
BOAT = Movement("boat", terrain={"water": 1}, elsewhere=inf)
Y, X = np.mgrid[:24, :48]
STRAIT = abs(X - 24) < 9


def build(water=STRAIT, walls=False):
    app = App(
        Grid(np.where(np.broadcast_to(walls, X.shape), inf, 1.0), terrain={"water": water}), tick_rate=10
    )
    app.add_plugins(*default_plugins(), transport_plugin)
    add_movements(app, FOOT, BOAT)
    return app


def launch(world, at=(20, 5), capacity=4):
    hull = Steering(radius=0.9, max_speed=8, movement="boat")
    return world.spawn(Position(*at), hull, Ferry(capacity, interval=0.1), Health(100), Faction("blue"))


def muster(world, places, *more, side="blue"):
    body = Steering(radius=0.4, max_speed=6, movement="foot")
    units = world.spawn_batch(len(places), body, Health(50), Faction(side), *more)
    units[Position.xy] = places
    return units


def run_until(app, kind, count, ticks=200):
    events = []
    while len(events) < count and ticks:
        app.step()
        events, ticks = events + app.world.events(kind), ticks - 1
    assert len(events) == count
    return events


def loaded(app, *more):
    boat, units = launch(app.world), muster(app.world, [(12, 5), (12, 6), (12, 7)], *more)
    app.send(Board(units.ids, boat))
    run_until(app, Boarded, 3)
    return boat, units


@pytest.mark.parametrize("seed", range(4))
def test_all_cross_a_ragged_strait(seed):
    rng = np.random.default_rng(seed)
    rags, rocks = (ndimage.gaussian_filter(rng.normal(size=X.shape), 1.2) for _ in range(2))
    water = abs(X - 24) + 3 * rags / rags.std() < 10
    # On odd seeds the water is a wall of the grid, which only the boats' class opens.
    with build(water, ((rocks > 1.6 * rocks.std()) & ~water) | (water & bool(seed % 2))) as app:
        world = app.world

        def room(movement, part):
            regions = connected_regions(grid_for(world.grid, movement=movement, radius=0.9))
            return np.argwhere((regions == np.bincount(regions[part & (regions > 0)]).argmax()).T) + 1.0

        home, sea, abroad = room(FOOT, X < 12), room(BOAT, X > 0), room(FOOT, X > 36)
        assert home[:, 0].max() < 30
        boats = [launch(world, place, 5) for place in rng.choice(sea, 2, replace=False)]
        units = muster(world, rng.choice(home, 10, replace=False), BrainFSM(FIGHTER.name))
        units[Steering.radius] = [0.9, *[0.4] * 9]
        goal = rng.choice(abroad)
        for boat in boats:
            app.send(Board(units.ids[boats.index(boat) :: 2], boat))
        app.send(Unload(boats, goal, queue=True))
        landings = run_until(app, Landed, 10, 300)
        x, y = np.array([each.position for each in landings], int).T
        assert not (water | world.grid.walls)[y, x].any() and {each.faction for each in landings} == {"blue"}
        app.step(50)
        assert np.hypot(*(units[Position.xy] - goal).T).max() < 6
        assert not world.query(Ferry)[Ferry.unloading].any()


def test_the_nearest_friends_board_as_far_as_there_is_room():
    with build() as app:
        world = app.world
        boat, units = launch(world, capacity=3), muster(world, [(x, 5) for x in (4, 12, 6, 10, 8)])
        enemy = muster(world, [(14, 5)], side="red")
        app.send(Board([*units.ids, *enemy.ids, launch(world, (22, 5)), 999], boat))
        app.step(50)
        assert passengers(world, boat).ids.tolist() == units.ids[[1, 3, 4]].tolist()
        assert not world.query(Boarding) and units.having(Position)[Position.x].tolist() == [4, 6]


def test_a_boat_collects_from_two_shores_and_not_from_behind_a_cliff():
    with build(walls=X == 6) as app:
        world = app.world
        boat, units = launch(world), muster(world, [(12, 5), (36, 18), (3, 5)])
        app.send(Board(units.ids, boat))
        app.step(140)
        assert passengers(world, boat).ids.tolist() == units.ids[:2].tolist() and not world.query(Boarding)


def test_the_beach_is_that_with_the_shortest_walk_and_not_the_nearest():
    with build(walls=(X == 36) & (Y < 21) | (X > 32) & (X < 36) & (Y == 12)) as app:
        boat, _ = loaded(app)
        app.send(Unload([boat], (39, 3)))
        assert min(each.position[1] for each in run_until(app, Landed, 3)) > 13


def test_a_boat_goes_on_to_another_beach_if_a_building_takes_its_own():
    with build() as app:
        boat, _ = loaded(app)
        app.send(Unload([boat], (40, 5)))
        app.step(3)
        app.world.spawn(Position(35, 6), Footprint(4, 12))
        assert min(each.position[1] for each in run_until(app, Landed, 3)) > 12


def test_passengers_are_out_of_play():
    with build() as app:
        world, places = app.world, []
        add_brains(
            app, StateMachine("clerk", State("note", update=lambda unit: places.append(unit[Position.x])))
        )
        boat, units = loaded(app, BrainFSM("clerk"))
        world.remove(boat, Faction)
        parts = Weapon(reach=30, target=units.ids[0]), Sight(range=30), BrainFSM(TOWER.name)
        tower = world.spawn(Position(12, 5), Faction("red"), *parts)
        places.clear()
        app.send(Move(units.ids, (3, 3)))
        app.send(Move([boat], (26, 18)))
        app.step(40)
        assert not places and not world.get(tower, Sight).target and (units[Health.current] == 50).all()
        assert np.abs(units[Passenger.at] - (26, 18)).max() < 1


@pytest.mark.parametrize("sunk", [True, False], ids=["sunk", "despawned"])
def test_passengers_die_with_their_boat(sunk):
    with build() as app:
        world = app.world
        boat, units = loaded(app)
        app.step(5)
        place = world.get(boat, Position).xy
        if sunk:
            world.add(boat, Health(0, 100, last_attacker=77))
        else:
            world.despawn(boat)
        app.step()
        drowned = [each for each in world.events(Died) if each.entity != boat]
        assert drowned == [Died(unit, place, "blue", 77 * sunk) for unit in units] and not units.alive()


def test_another_order_calls_it_off():
    with build() as app:
        world = app.world
        boat, units = launch(world), muster(world, [(2, 5), (2, 6)])
        app.send(Board(units.ids, boat))
        app.send(Unload([boat], (40, 5), queue=True))
        app.send(Halt(units.ids[:1]))
        app.step(2)
        assert world.query(Boarding).ids.tolist() == [units.ids[1]]
        app.send(Move([boat], (26, 20)))
        app.step(40)
        assert not world.query(Boarding) and not world.get(boat, Ferry).unloading
        assert units[Position.x].max() < 5 and world.get(boat, Position).y > 18


def test_it_survives_a_save_while_boarding_and_landing():
    with build() as app:
        boat = launch(app.world)
        units = muster(app.world, [(x, 5) for x in (6, 9, 12, 14)], BrainFSM(FIGHTER.name))
        app.send(Board(units.ids, boat))
        app.send(Unload([boat], (36, 5), queue=True))
        run_until(app, Boarded, 1)
        assert_survives_save(app, build, 45)
        assert (units[Position.x] > 32).all()


def test_in_the_example_the_band_lands_and_takes_the_fort():
    with runpy.run_path(str(Path(__file__).parents[3] / "examples" / "a_landing.py"))["build"]() as app:
        run_until(app, Landed, 12, 600)
        app.step(600)
        assert not app.world.query(Footprint)


def test_a_plane_has_no_shore():
    with App() as app:
        app.add_plugins(*default_plugins(), transport_plugin)
        app.send(Unload([app.world.spawn(Ferry())], (1, 1)))
        with pytest.raises(InvalidValueError, match="Unload: an open plane has no shore"):
            app.step()
