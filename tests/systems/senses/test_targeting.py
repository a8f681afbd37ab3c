import math
from collections import Counter

import numpy as np
import pytest

from rabble.components import Faction, Position, Relations, Stance, Targetable, Targeting, Think
from rabble.engine import NO_ENTITY, App, Grid
from rabble.engine.testing import assert_survives_save
from rabble.systems.perception.rays import line_of_fire
from rabble.systems.senses import senses_plugin


def build(grid=None):
    app = App(grid)
    app.add_plugins(senses_plugin)
    return app


def place(world, points, *components):
    units = world.spawn_batch(len(points), Position(), *components)
    units[Position.xy] = points
    return units


def by_the_manual(world, held, due):
    """The manual's two rounds, with every pair tried."""
    everyone, relations = list(world.query(Position, Faction)), world.resource(Relations)
    xy = np.array([world.get(each, Position).xy for each in everyone], np.float32)
    choices = {}
    for unit in held:
        me, own = world.get(unit, Targeting), xy[everyone.index(unit)]
        clear = line_of_fire(world.grid, np.tile(own, (len(xy), 1)), xy) | me.through_walls
        choices[unit] = []
        for other, there, seen in zip(everyone, xy.tolist(), clear, strict=True):
            mark = world.try_get(other, Targetable) or Targetable()
            stance = relations.get(world.get(unit, Faction).name, world.get(other, Faction).name)
            if seen and other != unit and stance is Stance.HOSTILE and me.kind in ("", mark.kind):
                choices[unit].append((other, math.dist(own.tolist(), there), mark.worth))

    def wish(unit):
        me, claims, options = world.get(unit, Targeting), Counter(held.values()), [(math.inf, 0, NO_ENTITY)]
        for other, distance, worth in choices[unit]:
            mine = held[unit] == other
            if distance <= me.range + me.loyalty * mine:
                score = distance + me.crowding * (claims[other] - mine) - worth - me.loyalty * mine
                options.append((score, not mine, other))
        return min(options)[::2]

    def bids(units):
        return sorted((score, unit, to) for unit in units for score, to in [wish(unit)] if to != held[unit])

    touched, outbid = set(), []
    for _, unit, target in bids(due):
        if target and touched & {target, held[unit]} - {NO_ENTITY}:
            outbid.append(unit)
        else:
            touched |= {target, held[unit]}
            held[unit] = target
    for _, unit, _ in bids(outbid):
        held[unit] = wish(unit)[1]
    return held


@pytest.mark.parametrize("seed", range(4))
def test_choices_agree_with_brute_force(seed):
    rng = np.random.default_rng(seed)
    app = build(Grid(np.where(rng.random((30, 30)) < 0.08, np.inf, 1)) if seed % 2 else None)
    world = app.world
    world.resource(Relations).set("a", "b", Stance.NEUTRAL, mutual=False)
    world.resource(Relations).set("b", "b", Stance.HOSTILE)
    units = place(world, rng.uniform(0, 30, (90, 2)), Targeting())
    marked = place(world, rng.uniform(0, 30, (20, 2)), Targetable())
    for group in (units, marked):
        group[Faction.name] = rng.choice(["a", "b", "c", "d", ""], len(group))
    marked[Targetable.kind], marked[Targetable.worth] = rng.choice(["x", ""], 20), rng.integers(-3, 6, 20)
    for column, values in (
        (Targeting.range, [4, 12, math.inf]),
        (Targeting.crowding, [0, 3, 100]),
        (Targeting.loyalty, [0, 2]),
        (Targeting.kind, ["", "", "x"]),
        (Targeting.through_walls, [False, True]),
        (Think.interval, [0, 0, 0.1]),
    ):
        units[column] = rng.choice(values, len(units))
    for _ in range(3):
        units[Position.xy] = (units[Position.xy] + rng.normal(0, 2, (90, 2))).clip(0, 29.9)
        held = dict(zip(units, units[Targeting.target].tolist(), strict=True))
        app.step()
        expected = by_the_manual(world, held, list(units.where(units[Think.due])))
        assert units[Targeting.target].tolist() == list(expected.values())
    assert len(set(expected.values())) > 20


def test_the_nearer_keeps_a_contested_target_whatever_the_ids():
    for xs in ([3, 1], [1, 3]):
        app = build()
        near, far = place(app.world, [(0, 0), (9, 0)], Faction("red"))
        units = place(app.world, [(x, 0) for x in xs], Faction("blue"), Targeting())
        app.step()
        assert units[Targeting.target].tolist() == [near if x == 1 else far for x in xs]


def test_a_fleet_far_away_shares_out_its_enemies_and_then_keeps_them():
    rng, app = np.random.default_rng(0), build()
    place(app.world, rng.uniform(0, 100, (50, 2)) + 90_000, Faction("red"))
    fleet = place(app.world, rng.uniform(0, 100, (200, 2)), Faction("blue"), Targeting(math.inf, 1000, 5))
    app.step()
    assert set(Counter(fleet[Targeting.target].tolist()).values()) == {4}
    chosen = fleet[Targeting.target].tolist()
    for _ in range(30):
        fleet[Position.xy] += rng.normal(0, 1, (200, 2))
        app.step()
        assert fleet[Targeting.target].tolist() == chosen


def test_only_as_many_leave_a_crowded_target_as_gain_by_it():
    app = build()
    first = app.world.spawn(Position(0, 0), Faction("red"))
    mob = place(app.world, [(0, 5)] * 10, Faction("blue"), Targeting(loyalty=0))
    app.step()
    second = app.world.spawn(Position(0, 10), Faction("red"))
    for _ in range(5):
        app.step()
        assert Counter(mob[Targeting.target].tolist()) == {first: 5, second: 5}


def test_a_dead_target_is_replaced_without_waiting_for_a_turn():
    app = build()
    near, far = place(app.world, [(1, 0), (5, 0)], Faction("red"))
    unit = app.world.spawn(Faction("blue"), Targeting(target=near), Think(100))
    for gone, expected in ((near, far), (far, NO_ENTITY)):
        app.world.despawn(gone)
        app.step()
        assert app.world.get(unit, Targeting).target == expected


def test_claims_survive_a_save():
    rng, app = np.random.default_rng(0), build()
    app.world.code("so that the fork numbers its texts otherwise")
    for side in ("red", "blue"):
        place(app.world, rng.uniform(0, 20, (30, 2)), Faction(side), Targeting(), Think(0.3))
    app.step(4)
    assert_survives_save(app, build, ticks=12)
