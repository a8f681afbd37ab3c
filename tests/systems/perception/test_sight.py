import math

import numpy as np
import pytest

from rabble.components import Facing, Faction, Position, Relations, Sight, Stance, Think
from rabble.engine import NO_ENTITY, App, Grid, Phase
from rabble.systems.perception import line_of_sight, perception_plugin, raycast
from rabble.systems.perception.plugin import _Scratch


@pytest.fixture
def new_app():
    apps = []

    def make(grid=None, **options):
        apps.append(App(grid, **options))
        apps[-1].add_plugins(perception_plugin)
        return apps[-1]

    yield make
    for app in apps:
        app.close()


def grid_of(*rows):
    return Grid([[math.inf if c == "#" else 1.0 for c in row] for row in rows])


def in_sight(grid, eye, places):
    """The public rays, on a grid with the two cells at their ends cleared."""
    if grid is None:
        return True

    def cleared(*points):
        costs = grid.costs.copy()
        for x, y in points:
            if 0 <= x < grid.width and 0 <= y < grid.height:
                costs[int(y), int(x)] = 1
        return Grid(costs)

    around = cleared(eye)
    clear, rays = line_of_sight(around, eye, places), raycast(around, eye, places)
    for i in np.flatnonzero(rays.hit & (rays.cell == np.floor(places)).all(axis=1)):
        clear[i] = line_of_sight(cleared(eye, places[i]), eye, places[i])
    return clear


def brute_force(world):
    """The id and distance of each seer's nearest visible enemy, by trying every pair."""
    everyone, seers = world.query(Position, Faction), world.query(Sight)
    places, names = np.array(everyone[Position.xy], float), everyone[Faction.name].tolist()
    relations = world.resource(Relations)
    enemies = {a: np.array([relations.get(a, b) is Stance.HOSTILE for b in names]) for a in set(names)}
    targets, distances = [], []
    for seer in seers:
        sight, eye = world.get(seer, Sight), world.get(seer, Position).xy
        dx, dy = (places - eye).T
        squared = dx * dx + dy * dy
        turn = (np.arctan2(dy, dx) - world.get(seer, Facing).angle + math.pi) % math.tau - math.pi
        fits = enemies[world.get(seer, Faction).name] & (everyone.ids != seer) & (squared <= sight.range**2)
        fits &= (np.abs(turn) <= sight.angle / 2 + 1e-6) | (squared == 0)
        fits[fits] = in_sight(world.grid, eye, places[fits])
        nearest = np.where(fits, squared, math.inf).argmin()
        targets.append(everyone.ids[nearest] if fits.any() else NO_ENTITY)
        distances.append(math.sqrt(squared[nearest]) if fits.any() else math.inf)
    return np.array(targets), np.array(distances)


def assert_agrees_with_brute_force(app):
    """Step once, and return the share of seers that see someone."""
    app.step()
    seers = app.world.query(Sight)
    targets, distances = brute_force(app.world)
    seeing = targets != NO_ENTITY
    assert seers[Sight.visible].tolist() == seeing.tolist()
    assert seers[Sight.target][seeing].tolist() == targets[seeing].tolist()
    assert seers[Sight.distance][seeing].tolist() == distances[seeing].astype(np.float32).tolist()
    assert (seers[Sight.last_seen][seeing] == app.world.gather(Position.xy, targets[seeing])).all()
    return seeing.mean()


def populate(world, rng, places, ranges, factions=("blue", "red")):
    count = len(places)
    units = world.spawn_batch(count, Sight())
    units[Position.xy] = places
    units[Sight.range] = rng.choice(ranges, count)
    units[Sight.angle] = rng.choice([0, 0.3, math.pi / 2, math.pi, 5, math.tau, math.tau, math.tau], count)
    units[Facing.angle] = np.where(rng.random(count) < 0.5, rng.uniform(-9, 9, count), 0)
    units[Faction.name] = rng.choice(factions, count).tolist()
    world.remove(units.where(rng.random(count) < 0.1), Sight)
    world.despawn(units.where(rng.random(count) < 0.1))


@pytest.mark.parametrize("step", [1, 0.5, 2**-16])
@pytest.mark.parametrize("wall_share", [0.03, 0.15, 0.4])
@pytest.mark.parametrize("ranges", [(9, 12), (0, 1, 3), (2, 1e6)])
def test_sight_among_walls_agrees_with_brute_force(new_app, step, wall_share, ranges):
    rng = np.random.default_rng([int(1 / step), int(wall_share * 100), len(ranges)])
    app = new_app(Grid(np.where(rng.random((33, 47)) < wall_share, math.inf, 1.0)))
    populate(app.world, rng, np.round(rng.uniform(-1, (48, 34), (600, 2)) / step) * step, ranges)
    assert 0.01 < assert_agrees_with_brute_force(app) < 0.95


@pytest.mark.parametrize("seed", range(3))
def test_two_armies_at_a_gate_agree_with_brute_force(new_app, seed):
    rng = np.random.default_rng(seed)
    costs = np.ones((30, 30))
    costs[:, 14 : 15 + seed] = math.inf
    costs[13:16] = 1
    app = new_app(Grid(costs))
    populate(app.world, rng, rng.uniform((2, 0), (14, 30), (600, 2)), (9, 12), ["blue"])
    populate(app.world, rng, rng.uniform((15 + seed, 0), (29, 30), (600, 2)), (9, 12), ["red"])
    assert 0.03 < assert_agrees_with_brute_force(app) < 0.5


CROWDS = {
    "even": lambda rng: rng.uniform(-60, 60, (400, 2)),
    "lattice": lambda rng: rng.integers(-12, 12, (400, 2)),
    "one spot": lambda rng: np.full((200, 2), -2.5),
    "speck": lambda rng: rng.normal(0, 1e-20, (200, 2)),
    "line": lambda rng: np.column_stack([np.zeros(300), rng.normal(0, 900, 300)]),
    "outliers": lambda rng: np.vstack([rng.normal(0, 9, (300, 2)), rng.choice([-1e6, 1e6], (12, 2))]),
    "camps": lambda rng: rng.normal(0, 5, (400, 2)) + rng.integers(-2, 3, (400, 2)) * 2.0**18,
    "dust": lambda rng: rng.uniform(-1e6, 1e6, (300, 2)),
}


@pytest.mark.parametrize("crowd", CROWDS)
@pytest.mark.parametrize("ranges", [(10,), (0,), (1e6,), (0.5, 40, 1e6), (3,) * 60 + (1e6,)])
def test_sight_on_the_plane_agrees_with_brute_force(new_app, crowd, ranges):
    rng = np.random.default_rng(7)
    app = new_app()
    populate(app.world, rng, CROWDS[crowd](rng), ranges)
    assert assert_agrees_with_brute_force(app) > 0 or crowd == "dust" or ranges == (0,)


@pytest.mark.parametrize(("factions", "listed"), [(4, 4), (9, 3), (150, 0), (150, 62), (150, 63), (150, 100)])
def test_any_table_of_relations_agrees_with_brute_force(new_app, factions, listed):
    rng = np.random.default_rng(8)
    app = new_app()
    names = ["", *(f"clan {number}" for number in range(factions - 1))]
    populate(app.world, rng, rng.uniform(0, 40, (400, 2)), (4, 10), names)
    for _ in range(2):
        for a in names[:listed]:
            for b in names[:listed]:
                if rng.random() < 0.8:
                    app.world.resource(Relations).set(a, b, list(Stance)[rng.integers(3)], mutual=False)
        assert assert_agrees_with_brute_force(app) > 0.2


def test_a_tower_on_a_wall_sees_and_is_seen_but_not_through_the_next_wall(new_app):
    app = new_app(grid_of("..##.."))
    units = app.world.spawn_batch(3, Sight(), Position(0, 0.5))
    units[Position.x], units[Faction.name] = [0.5, 2.5, 4.5], ["red", "blue", "red"]
    app.step()
    assert units[Sight.target].tolist() == [2, 1, NO_ENTITY]
    assert not line_of_sight(app.world.grid, (0.5, 0.5), (2.5, 0.5))


def test_only_what_has_a_place_and_a_side_is_seen(new_app):
    app = new_app()
    guard = app.world.spawn(Sight(), Faction("guards"))
    app.world.spawn(Position(1, 0))
    app.world.spawn(Faction("thieves"))
    app.world.spawn(Position(1, 0), Faction(""))
    app.step()
    assert knowledge(app, guard)[:3] == (NO_ENTITY, False, math.inf)


@pytest.fixture
def yard(new_app):
    """A guard who sees a thief at (3.5, 0.5), and would not at (4.5, 2.5)."""
    app = new_app(grid_of(".....", "#####", "....."))
    guard = app.world.spawn(Position(0.5, 0.5), Sight(memory=1.0), Faction("guards"))
    thief = app.world.spawn(Position(3.5, 0.5), Faction("thieves"))
    app.step(5)
    return app, guard, thief


def knowledge(app, seer):
    sight = app.world.get(seer, Sight)
    return sight.target, sight.visible, sight.distance, sight.last_seen, sight.last_seen_tick


def test_a_hidden_target_is_remembered_where_it_was_then_forgotten(yard):
    app, guard, thief = yard
    assert knowledge(app, guard) == (thief, True, 3.0, (3.5, 0.5), 4)
    app.world.get(thief, Position).xy = 4.5, 2.5
    app.world.get(guard, Position).x = 1.5
    app.step(30)
    assert knowledge(app, guard) == (thief, False, 2.0, (3.5, 0.5), 4)
    app.step()
    assert knowledge(app, guard) == (NO_ENTITY, False, math.inf, (3.5, 0.5), 4)


@pytest.mark.parametrize(("memory", "ticks", "kept"), [(0, 1, False), (math.inf, 500, True)])
def test_no_memory_and_endless_memory(yard, memory, ticks, kept):
    app, guard, thief = yard
    app.world.get(guard, Sight).memory = memory
    app.world.get(thief, Position).y = 2.5
    app.step(ticks)
    assert app.world.get(guard, Sight).target == (thief if kept else NO_ENTITY)


@pytest.mark.parametrize(
    "change",
    [
        lambda world, thief: world.despawn(thief),
        lambda world, thief: world.remove(thief, Position),
        lambda world, thief: world.remove(thief, Faction),
        lambda world, thief: world.add(thief, Faction("guards")),
        lambda world, thief: world.resource(Relations).set("guards", "thieves", Stance.NEUTRAL),
    ],
)
def test_a_target_that_is_gone_or_at_peace_is_forgotten(yard, change):
    app, guard, thief = yard
    app.world.spawn(Position(4.5, 2.5), Faction("thieves"))
    change(app.world, thief)
    app.step()
    assert knowledge(app, guard)[:3] == (NO_ENTITY, False, math.inf)


def test_memory_outlasts_the_moving_of_rows(new_app):
    app = new_app()
    filler = app.world.spawn_batch(20, Faction("crates"), Position(99, 99))
    guard = app.world.spawn(Sight(), Faction("guards"))
    thief = app.world.spawn(Position(3, 4), Faction("thieves"))
    app.step()
    app.world.get(thief, Position).x = 50
    app.world.despawn(filler)
    app.world.spawn_batch(1000, Faction("crates"), Position(99, 99))
    app.step()
    assert knowledge(app, guard) == (thief, False, 5.0, (3, 4), 0)


def test_an_enemy_in_sight_replaces_a_remembered_or_a_farther_one(yard):
    app, guard, thief = yard
    other = app.world.spawn(Position(4.5, 0.5), Faction("thieves"))
    app.world.get(thief, Position).y = 2.5
    app.step()
    assert knowledge(app, guard)[:3] == (other, True, 4.0)
    app.world.get(thief, Position).xy = 4.4, 0.5
    app.step()
    assert knowledge(app, guard)[0] == thief


@pytest.mark.parametrize("eye", [(1.5, -0.5), (1.5, -7), (-0.5, 0.5), (1.5, 3), (5, 0.5)])
def test_nothing_is_seen_from_outside_the_grid(yard, eye):
    app, guard, _ = yard
    app.world.spawn(Position(1, -9), Faction("thieves"))
    app.world.spawn(Position(*eye), Faction("thieves"))
    app.world.get(guard, Position).xy = eye
    app.step()
    assert not app.world.get(guard, Sight).visible


def test_sight_follows_edits_of_the_grid(yard):
    app, guard, _ = yard
    for cost, visible in [(math.inf, False), (5.0, True)]:
        app.world.grid.set((2, 0), cost)
        app.step()
        assert app.world.get(guard, Sight).visible is visible


def test_only_units_that_are_due_look(new_app):
    app = new_app()
    guards = app.world.spawn_batch(12, Sight(), Think(0.2), Faction("guards"))
    app.world.spawn(Position(1, 0), Faction("thieves"))
    for tick in range(6):
        app.step()
        assert guards[Sight.visible].sum() == 2 * (tick + 1)
        assert (guards.where(guards[Think.due])[Sight.last_seen_tick] == tick).all()


def test_a_system_between_the_labels_can_make_a_unit_look(new_app):
    def alarm(world, dt):
        world.query(Think)[Think.due] = True

    app = new_app()
    app.add_system(alarm, phase=Phase.PERCEPTION, after="thinking", before="sight")
    guards = app.world.spawn_batch(5, Sight(), Think(100), Faction("guards"))
    app.world.spawn(Position(1, 0), Faction("thieves"))
    app.step()
    assert guards[Sight.visible].all()


@pytest.mark.parametrize("needed", [Position, Facing, Think, Faction])
def test_a_unit_that_lost_what_sight_needs_does_not_look(yard, needed):
    app, guard, _ = yard
    app.world.remove(guard, needed)
    app.step()
    assert app.world.get(guard, Sight).last_seen_tick == 4


def test_text_codes_and_leftover_scratch_change_nothing(new_app):
    def play(disturbed):
        rng = np.random.default_rng(9)
        app = new_app(Grid(np.where(rng.random((30, 30)) < 0.2, math.inf, 1.0)))
        world = app.world
        for number in range(70 if disturbed else 0):
            world.code(f"clan {70 - number}")
        populate(world, rng, rng.integers(0, 60, (300, 2)) / 2, (3, 9), [f"clan {n}" for n in range(4)])
        world.query(Think)[Think.interval] = 0.1
        for _ in range(20):
            for leftovers in vars(world.resource(_Scratch)).values():
                if disturbed and isinstance(leftovers, np.ndarray):
                    leftovers.fill(3)
            units = world.query(Position)
            units[Position.xy] += rng.integers(-1, 2, (len(units), 2)) / 2
            world.despawn(rng.choice(units.ids, 3))
            app.step()
        assert world.query(Sight)[Sight.visible].any()
        return app.checksum()

    assert play(disturbed=True) == play(disturbed=False)
