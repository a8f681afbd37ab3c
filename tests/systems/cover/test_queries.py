"""The searches, against brute force and scipy."""

import itertools
import math

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from rabble.components import CoverPoint, CoverUse, Facing, FlankSide, Position, Steering, Weapon
from rabble.engine import App, Grid, InvalidValueError, NotFoundError
from rabble.systems import cover
from rabble.systems.movement import Movement, add_movements
from rabble.systems.perception import line_of_sight

SIZE = 22
RING = [(0, 0), *((0.6 * math.cos(k * math.pi / 4), 0.6 * math.sin(k * math.pi / 4)) for k in range(8))]
CENTRES = np.argwhere(np.ones((SIZE, SIZE)))[:, ::-1] + 0.5


def random_map(seed):
    rng = np.random.default_rng(seed)
    costs = rng.uniform(0.7, 1.5, (SIZE, SIZE))
    for x, y, width, height in rng.integers((0, 0, 1, 1), (SIZE, SIZE, 4, 4), (16, 4)):
        costs[y : y + height, x : x + width] = np.inf
    free = rng.permutation(CENTRES[np.isfinite(costs).ravel()])
    return Grid(costs), free + rng.uniform(-0.4, 0.4, free.shape)


def cell(point):
    return int(point[1]) * SIZE + int(point[0])


def share_seen(grid, point, threat):
    samples = np.add(point, RING)
    samples = samples[line_of_sight(grid, samples, samples)]
    return line_of_sight(grid, samples, np.broadcast_to(threat, samples.shape)).mean()


def walks_from(grid, starts, weigh):
    """`weigh(a, b)` multiplies the cost of a step between two cells, and 0 forbids it."""
    edges, walls = [], grid.walls
    for (y, x), dx, dy in itertools.product(np.argwhere(~walls).tolist(), (-1, 0, 1), (-1, 0, 1)):
        i, j = x + dx, y + dy
        if 0 <= i < SIZE and 0 <= j < SIZE and not (walls[j, i] or walls[y, i] or walls[j, x]):
            a, b = y * SIZE + x, j * SIZE + i
            edges.append((a, b, math.hypot(dx, dy) * grid.costs[j, i] * weigh(a, b)))
    a, b, costs = np.array([each for each in edges if each[2]]).T
    graph = csr_array((costs, (a.astype(np.int32), b.astype(np.int32))), (SIZE**2,) * 2)
    return dijkstra(graph, indices=[cell(each) for each in starts])


def test_points_line_the_walls_and_leave_doorways_clear():
    picture = [".o#o.....", ".o#o.ooo.", ".....o#o.", ".o#o.ooo.", ".o#o....."]
    cells = np.array([list(row) for row in picture])
    expected = np.argwhere(cells == "o")[:, ::-1] + 0.5
    assert cover.find_cover_points(cells == "#").tolist() == expected.tolist()
    grid = Grid(np.where(cells == "#", np.inf, 1))
    grid.set((2, 2), np.inf)
    assert {*map(tuple, cover.find_cover_points(grid))} == {*map(tuple, expected), (1.5, 2.5), (3.5, 2.5)}


@pytest.mark.parametrize("seed", range(3))
def test_exposure_is_the_share_of_samples_in_sight(seed):
    grid, free = random_map(seed)
    points, threats = free[:120], free[120:240]
    expected = [share_seen(grid, *pair) for pair in zip(points, threats, strict=True)]
    assert cover.exposure(grid.walls, points, threats) == pytest.approx(expected)
    assert len(set(expected)) > 5


@pytest.mark.parametrize(("use", "seed"), list(itertools.product(CoverUse, range(3))))
def test_points_go_by_score_and_then_id(use, seed):
    grid, free = random_map(seed)
    world, threat, firing = App(grid).world, free[0], use is CoverUse.FIRING
    units = world.spawn_batch(40, Position(), Weapon(reach=10))
    units[Position.xy] = free[[*range(1, 21), *[21] * 20]]  # half of them tie, and outbid one another
    points = {cell(each): (each, 0) for each in cover.find_cover_points(grid)}
    for place, bonus in zip(free[30:40].astype(np.float32), range(-3, 7), strict=True):
        world.spawn(Position(*place), CoverPoint(bonus))
        points[cell(place)] = place.astype(float), bonus

    apart = np.hypot(*(CENTRES - threat).T)
    walks = walks_from(grid, units[Position.xy], lambda a, b: apart[b] >= min(apart[a], 3))
    bids = []
    for at, (point, bonus) in points.items():
        share, distance = share_seen(grid, point, threat), math.dist(point, threat)
        suits = share >= 0.6 and distance <= 8.5 if firing else share <= 0.25
        if suits and distance >= 3 and line_of_sight(grid, point, threat) == firing:
            rest = 8 * (1 - share if firing else share) + distance * (use is CoverUse.AMBUSH) - bonus
            bids += [(walk + rest, unit, at) for unit, walk in enumerate(walks[:, at]) if walk <= 9]
    scores, places, taken = np.full(40, np.inf), np.array(units[Position.xy], float), set()
    for score, unit, at in sorted(bids):
        if scores[unit] == np.inf and at not in taken:
            scores[unit], places[unit] = score, points[at][0]
            taken.add(at)

    chosen = cover.best_cover(world, units, threat, use, radius=9)
    assert chosen.scores == pytest.approx(scores) and chosen.points == pytest.approx(places)
    assert chosen.found.tolist() == np.isfinite(scores).tolist() and taken


def test_a_unit_is_offered_only_what_its_movement_can_reach():
    costs, water = np.ones((9, 12)), np.zeros((9, 12), bool)
    costs[3:6, 8], water[:, 5] = np.inf, True
    app = App(Grid(costs, terrain={"water": water}))
    add_movements(app, Movement("dry", terrain={"water": math.inf}))
    units = app.world.spawn_batch(2, Position(3.5, 4.5), Steering())
    units[Steering.movement] = ["dry", ""]
    assert cover.best_cover(app.world, units, (0.5, 4.5)).found.tolist() == [False, True]


@pytest.mark.parametrize("seed", range(6))
def test_a_flank_is_the_cheapest_way_to_a_side(seed):
    grid, free = random_map(seed)
    threat = free[0]
    start = next(each for each in free if math.dist(each, threat) > 10)
    front = math.atan2(*(start - threat)[::-1])
    ways = CENTRES - threat
    apart, turn = np.hypot(*ways.T), (np.arctan2(*ways.T[::-1]) - front + math.pi) % math.tau - math.pi
    seen, off = line_of_sight(grid, CENTRES, np.broadcast_to(threat, ways.shape)), np.degrees(np.abs(turn))
    risk = 1 + 6 * seen * np.where(off <= 60, 1, 0.25) * np.where(apart < 3, 3, 1)
    (walks,) = walks_from(grid, [start], lambda a, b: risk[b] * (apart[b] >= 1))
    sides = np.where(off > 135, FlankSide.BEHIND, np.where(turn > 0, FlankSide.RIGHT, FlankSide.LEFT))
    goals = seen & (apart >= 1) & (apart <= 4) & (off >= 70) & np.isfinite(walks)

    taken = []
    assert goals.any()
    while goals.any():
        route = cover.find_flank(grid, start, threat, front, taken=taken)
        end = cell(route.points[-1])
        assert goals[end] and route.side == sides[end] and route.cost == pytest.approx(walks[goals].min())
        corners = np.vstack([np.floor(start) + 0.5, route.points])
        assert line_of_sight(grid, corners[:-1], corners[1:]).all()
        goals &= sides != route.side
        taken.append(route.points[-1])


def test_there_is_no_flank_through_the_threat_or_off_the_map():
    walls = np.ones((3, 12), bool)
    walls[1] = False
    assert cover.find_flank(walls, (10.5, 1.5), (0.5, 1.5), 0) is None
    assert cover.find_flank(walls, (10.5, 1.5), (4.5, 1.5), 0) is None
    assert cover.find_flank(walls, (10.5, 1.5), (4.5, 1.5), math.pi).side is FlankSide.BEHIND
    assert cover.find_flank(walls, (-9, 1.5), (4.5, 1.5), 0) is None
    assert cover.find_flank(walls, (10.5, 1.5), (1e5, -1e5), 0) is None


def test_the_nearest_flanker_chooses_its_side_first():
    world = App(Grid(np.ones((30, 30)))).world
    threat, units = world.spawn(Position(15, 15), Facing(0)), world.spawn_batch(3, Position())
    units[Position.xy] = [(28, 10), (25, 10), (22, 10)]
    sides = [route.side for route in cover.flank_routes(world, units, threat)]
    assert sides[2] is FlankSide.LEFT and len(set(sides)) == 3
    nobody = world.batch([])
    assert cover.flank_routes(world, nobody, threat) == []
    assert cover.best_cover(world, nobody, (1, 1)).points.shape == (0, 2)


def test_mistakes_are_explained():
    world, walls = App(Grid(np.ones((5, 5)))).world, np.zeros((5, 5), bool)
    units, plane = world.spawn_batch(2, Position()), App().world
    for call, words in [
        (lambda: cover.find_cover_points(np.ones((3, 3))), "array of bools"),
        (lambda: cover.exposure(walls, [(1, math.nan)], (0, 0)), "as points"),
        (lambda: cover.exposure(walls, (1, 1), (0, 0), spread=2), "as spread"),
        (lambda: cover.find_flank(walls, (1, 1), (2, 2), math.nan), "as front"),
        (lambda: cover.best_cover(world, units, [(0, 0)] * 3), "one for each of 2"),
        (lambda: cover.best_cover(world, units.ids, (0, 0)), "a Batch"),
        (lambda: cover.best_cover(world, units, (0, 0), "firing"), "a CoverUse"),
        (lambda: cover.best_cover(world, units, (0, 0), CoverUse.FIRING), "no Weapon"),
        (lambda: cover.best_cover(plane, plane.spawn_batch(1, Position()), (0, 0)), "has no grid"),
        (lambda: cover.flank_routes(world, units, 99), "entity 99"),
        (lambda: cover.CoverTuning(hidden=2), "as hidden"),
    ]:
        with pytest.raises((InvalidValueError, NotFoundError, TypeError), match=words):
            call()
