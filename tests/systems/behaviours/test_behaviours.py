import math

import numpy as np
import pytest
import shapely

from rabble.components import (
    Agility,
    Arrive,
    AvoidObstacles,
    Blend,
    Evade,
    Flee,
    Flock,
    FollowTrack,
    Position,
    Pursue,
    Seek,
    Steering,
    SteerMode,
    Wander,
)
from rabble.engine import NO_ENTITY, Grid, InvalidValueError, NotFoundError
from rabble.engine.testing import assert_survives_save
from rabble.systems.behaviours import looking, set_track
from rabble.systems.behaviours.state import Tracks, Trails
from rabble.systems.navigation import Movement, MoveTo, add_movements

BLOCK = np.mgrid[:8, :8].reshape(2, -1).T * 1.5


def speeds(walk):
    return np.linalg.norm(np.diff(walk, axis=0), axis=-1) * 30


def test_seek_goes_straight_at_top_speed_and_flee_stops_at_its_range(scene_of):
    scene = scene_of()
    seeker = scene.world.spawn(Seek((30, 40)))
    coward = scene.world.spawn(Position(-21, 0), Flee((-20, 0), range=6))
    on_the_spot = scene.world.spawn(Position(0, -40), Flee((0, -40)))
    scene.run(1.5)
    assert scene.at(seeker) == pytest.approx((1.8, 2.4), abs=1e-3)
    assert [*scene.at(coward), *scene.at(on_the_spot)] == pytest.approx([-24, 0, 3, -40], abs=1e-3)
    scene.run(6)
    assert scene.at(coward) == pytest.approx((-26, 0), abs=0.05)
    assert speeds(scene.record(coward, 1)).max() == 0


@pytest.mark.parametrize("agility", [(), (Agility(1.0, 1.0),)])
def test_arrive_stops_short_of_overshooting_and_comes_back_when_moved(scene_of, agility):
    scene = scene_of()
    unit = scene.world.spawn(Arrive((-12, 0), within=0.05), *agility)
    walk = scene.record(unit, 14)
    assert walk[:, 0].min() > -12.01 and math.dist(walk[-1], (-12, 0)) <= 0.05
    assert speeds(walk)[-10:].max() == 0 and scene.world.get(unit, Arrive).arrived
    scene.world.get(unit, Position).y = 3
    assert math.dist(scene.record(unit, 10)[-1], (-12, 0)) <= 0.05


def test_a_group_that_arrives_packs_and_stands_still(scene_of):
    scene = scene_of()
    units = scene.crowd(BLOCK, Arrive((25, 5)))
    scene.run(25)
    assert units[Arrive.arrived].all() and speeds(scene.record(units, 1)).max() == 0
    assert np.hypot(*(scene.at(units) - (25, 5)).T).max() < 7


def test_pursuit_takes_the_straight_line_to_the_meeting_place(scene_of):
    scene = scene_of()
    hare = scene.world.spawn(Position(12, 0), Steering(max_speed=3), Seek((12, 1000)))
    hound = scene.world.spawn(Steering(max_speed=5), Pursue(hare, foresight=10))
    scene.run(2)
    assert scene.at(hound) == pytest.approx((8, 6), abs=0.15)  # on the way to (12, 9), 3 s off
    scene.run(8)
    assert math.dist(scene.at(hound), scene.at(hare)) == pytest.approx(1.5, abs=0.1)
    assert speeds(scene.record(hound, 1)) == pytest.approx(3, abs=0.1)
    scene.world.remove(hare, Seek)
    scene.run(2)
    assert speeds(scene.record(hound, 1)).max() == 0


def test_evading_steps_out_of_a_faster_threats_line(scene_of):
    scene = scene_of()
    cart = scene.world.spawn(Position(-7, 0), Steering(velocity=(6, 0), max_speed=6), Seek((1000, 0)))
    unit = scene.world.spawn(Position(0, 1), Evade(cart, range=10))
    scene.app.step()
    away = np.array([3.5, 1])  # from where the cart is halfway to its closest
    assert scene.world.get(unit, Blend).wish == pytest.approx(2 * away / math.hypot(*away), abs=1e-4)


@pytest.mark.parametrize("kind", [Pursue, Evade])
def test_with_nobody_there_lower_behaviours_take_over(scene_of, kind):
    scene = scene_of()
    gone, nowhere = scene.world.spawn(Position()), scene.world.spawn()
    scene.world.despawn(gone)
    for place, other in enumerate((gone, nowhere, NO_ENTITY, 10**12)):
        scene.world.spawn(Position(0, 3 * place), kind(other), Seek((1e5, 0), priority=-1))
    scene.run(1)
    assert scene.world.query(kind)[Position.x] == pytest.approx(2, abs=1e-3)


def test_wanderers_cover_their_range_and_keep_within_it(scene_of):
    scene, homes = scene_of(), BLOCK * 20
    units = scene.crowd(homes, Wander(radius=5, min_pace=0.4, max_pace=0.8))
    scene.world.add(units.ids[::2], Agility(2, 2))
    stray = scene.world.spawn(Position(-40, 0), Wander((-60, 0), radius=3))
    walk = scene.record(units, 40)
    out, speed = (walk - homes).reshape(-1, 2), speeds(walk)
    assert 4.3 < np.hypot(*out.T).max() < 5.1 and abs(out.mean(axis=0)).max() < 0.5
    assert np.ptp(walk, axis=0).max(axis=1).min() > 2
    assert 1.5 < speed.max() <= 1.61 and 0.05 < (speed == 0).mean() < 0.35
    steps = np.diff(walk, axis=0)[speed > 0]
    octants = np.histogram(np.arctan2(*steps.T), 8, (-math.pi, math.pi))[0]
    assert octants.min() > 0.6 * octants.max()
    assert math.dist(scene.at(stray), (-60, 0)) < 3


def test_a_wanderer_does_not_stay_against_a_wall(scene_of):
    scene = scene_of(np.ones((4, 4)))
    unit = scene.world.spawn(Position(2, 2), Wander(radius=50, interval=100, pauses=0))
    assert speeds(scene.record(unit, 20)).mean() > 0.4


ZIGZAG = [(0, 0), (10, 0), (10, 8), (2, 8), (2, -4), (14, -4)]  # it crosses itself


def test_a_track_is_followed_in_order_to_its_end(scene_of):
    scene = scene_of()
    set_track(scene.world, "round", [(50, 50), (60, 50), (60, 60)], closed=True)
    set_track(scene.world, "zigzag", ZIGZAG)
    unit = scene.world.spawn(Position(0, 0.2), FollowTrack("zigzag", lookahead=1))
    walk = scene.record(unit, 28)
    assert shapely.distance(shapely.points(walk), shapely.LineString(ZIGZAG)).max() < 0.5
    to_corners = np.linalg.norm(walk[:, None] - ZIGZAG, axis=2)
    assert to_corners.min(axis=0).max() < 0.75 and (np.diff(to_corners.argmin(axis=0)) > 0).all()
    assert math.dist(walk[-1], ZIGZAG[-1]) <= 0.1 and scene.world.get(unit, FollowTrack).arrived


def test_a_closed_track_is_joined_at_the_nearest_point_and_walked_for_ever(scene_of):
    scene, square = scene_of(), [(-3, -3), (3, -3), (3, 3), (-3, 3)]
    set_track(scene.world, "beat", square, closed=True)
    unit = scene.world.spawn(Position(8, 1), FollowTrack("beat", lookahead=0.5))
    assert scene.record(unit, 2)[-1] == pytest.approx((4, 1), abs=1e-3)
    walk = scene.record(unit, 25)
    assert np.ptp(np.unwrap(np.arctan2(walk[:, 1], walk[:, 0]))) > 2 * math.tau
    assert shapely.distance(shapely.points(walk[60:]), shapely.LinearRing(square)).max() < 0.3
    set_track(scene.world, "beat", [(0, 0)])
    assert math.hypot(*scene.record(unit, 4)[-1]) <= 0.1


def test_a_sluggish_unit_slows_for_the_bends_of_its_track(scene_of):
    scene = scene_of()
    set_track(scene.world, "zigzag", ZIGZAG)
    unit = scene.world.spawn(Steering(max_speed=5), FollowTrack("zigzag"), Agility(3, 2))
    walk = scene.record(unit, 28)
    assert shapely.distance(shapely.points(walk), shapely.LineString(ZIGZAG)).max() < 0.8
    assert speeds(walk).max() > 2.5 and math.dist(walk[-1], ZIGZAG[-1]) <= 0.1


def test_a_group_stops_at_the_end_of_a_track(scene_of):
    scene = scene_of()
    set_track(scene.world, "road", [(0, 0), (20, 0), (20, 15)])
    units = scene.crowd(BLOCK[:24], FollowTrack("road", lookahead=3))
    scene.run(30)
    assert units[FollowTrack.arrived].all() and speeds(scene.record(units, 1)).max() == 0
    assert np.hypot(*(scene.at(units) - (20, 15)).T).max() < 5


def test_bad_tracks_are_refused(scene_of):
    scene = scene_of()
    set_track(scene.world, "road", ZIGZAG)
    for points in ([], [1, 2], [(0, math.nan)], [(0, 1), (2,)], "road"):
        with pytest.raises(InvalidValueError, match="'road' needs one or more points"):
            set_track(scene.world, "road", points)
    scene.world.spawn(FollowTrack())
    unit = scene.world.spawn(Position(0, 3), FollowTrack("road"))
    scene.app.step()
    scene.world.get(unit, FollowTrack).track = "raod"
    with pytest.raises(NotFoundError, match=r"Entity 2 follows the track 'raod'.*Did you mean 'road'"):
        scene.app.step()


def test_a_swept_disc_fits_where_shapely_says():
    random = np.random.default_rng(2)
    walls = random.random((30, 40)) < 0.02
    room, (rows, columns) = looking._room_of(Grid(np.where(walls, np.inf, 1))), walls.nonzero()
    solid = shapely.union_all(
        [*shapely.box(columns, rows, columns + 1, rows + 1), shapely.box(0, 0, 40, 30).boundary]
    )
    answers = []
    for x, y, dx, dy, radius in random.uniform((0, 0, -15, -15, 0.2), (40, 30, 15, 15, 1.2), (600, 5)):
        gap = solid.distance(shapely.LineString([(x, y), (x + dx, y + dy)]))
        if solid.distance(shapely.Point(x, y)) > radius and not 0.85 * radius < gap < radius:
            answers.append(looking.fits(room, x, y, dx, dy, radius))
            assert answers[-1] == (gap >= radius)
    assert 100 < sum(answers) < len(answers) - 100


@pytest.mark.parametrize("obstacle", ["wall", "guards"])
def test_avoidance_turns_in_time_and_never_slows(scene_of, obstacle):
    costs = np.ones((24, 30))
    costs[9:15, 14:16] = np.inf if obstacle == "wall" else 1
    scene = scene_of(costs)
    shape = shapely.box(14, 9, 16, 15)
    if obstacle == "guards":
        posts = [(15, y + 0.5) for y in range(9, 15)]
        scene.crowd(posts, Steering(mode=SteerMode.HOLD))
        shape = shapely.MultiPoint(posts).buffer(0.5)
    unit = scene.world.spawn(Position(3, 12), Seek((27, 12)), AvoidObstacles())
    walk = scene.record(unit, 15)
    assert math.dist(walk[-1], (27, 12)) < 0.01
    assert speeds(walk)[:360].min() > 1.6 and shape.distance(shapely.LineString(walk)) > 0.48
    headings = np.unwrap(np.arctan2(*np.diff(walk[:360], axis=0).T))
    assert abs(np.diff(headings)).sum() < 5


def test_avoidance_sees_the_walls_of_a_units_own_class(scene_of):
    scene = scene_of(np.ones((24, 30)))
    scene.world.grid.set([(15, y) for y in range(9, 15)], 1, terrain="water")
    add_movements(scene.app, Movement("dry", terrain={"water": math.inf}))
    cat = scene.world.spawn(Position(3, 10), Steering(movement="dry"), Seek((27, 10)), AvoidObstacles())
    duck = scene.world.spawn(Position(3, 14.2), Seek((27, 14.2)), AvoidObstacles())
    assert np.ptp(scene.record(duck, 15)[:, 1]) < 1e-3
    assert math.dist(scene.at(cat), (27, 10)) < 0.01


def everything(scene_of, seconds):
    costs = np.ones((30, 40))
    costs[:22, 20] = np.inf
    scene = scene_of(costs, seed=3)
    world = scene.world
    set_track(world, "beat", [(2, 25), (15, 25), (15, 28)], closed=True)
    leader = world.spawn(Position(16, 10), Steering(max_speed=4))
    scene.crowd(BLOCK[:30] + 3, Flock(leader), Steering(max_speed=4))
    for x, kind in enumerate((Pursue(leader), Evade(leader), Wander(), FollowTrack("beat"), Arrive((30, 5)))):
        world.spawn(Position(2 + 3 * x, 18), kind, AvoidObstacles(), Agility(4, 3))
    scene.app.send(MoveTo([leader], (30, 5)))
    scene.run(seconds)
    return scene


def test_all_of_them_survive_a_save(scene_of):
    assert_survives_save(everything(scene_of, 5).app, lambda: scene_of(np.ones((2, 2))).app, 20)


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (Trails, "laid", np.array([0])),
        (Trails, "crumbs", np.zeros((1, 8, 2), np.float32)),
        (Tracks, "starts", np.array([0, 99])),
        (Tracks, "names", []),
    ],
)
def test_a_save_with_unsound_trails_or_tracks_is_refused(scene_of, tmp_path, kind, name, value):
    scene = everything(scene_of, 0.1)
    setattr(scene.world.resource(kind), name, value)
    scene.app.save(tmp_path / "bad.save")
    with pytest.raises(Exception, match=rf"{kind.__name__}\.\w+: expected"):
        scene_of().app.load(tmp_path / "bad.save")


def test_a_wanderer_whose_speeds_are_swapped_is_refused():
    with pytest.raises(InvalidValueError, match=r"Wander.min_pace: .* max_pace, which is 0.1, got 0.9"):
        Wander(min_pace=0.9, max_pace=0.1)
    assert Wander(min_pace=0.7).max_pace == pytest.approx(0.7)
    assert Wander(max_pace=0.3).min_pace == pytest.approx(0.3)
