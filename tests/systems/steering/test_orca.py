import numpy as np
import pytest
from scipy.spatial import cKDTree

from rabble.engine import InvalidValueError
from rabble.systems.steering import neighbours, orca_velocities


def scene(seed, spacing):
    rng = np.random.default_rng(seed)
    places = np.mgrid[:25, :20].reshape(2, -1).T * spacing + rng.uniform(-0.4, 0.4, (500, 2))
    velocities, wishes = rng.uniform(-0.6, 0.6, (500, 2)), rng.uniform(-2, 2, (500, 2))
    return [each.astype(np.float32) for each in (places, velocities, wishes, rng.uniform(0.3, 0.5, 500))]


@pytest.mark.parametrize(("spacing", "agreeing"), [(3.0, 1.0), (2.2, 0.99), (1.6, 0.9)])
@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_pyrvo(seed, spacing, agreeing):
    # They differ by design where no velocity avoids all ten neighbours, which takes a crush.
    pyrvo = pytest.importorskip("pyrvo")
    places, velocities, wishes, radii = scene(seed, spacing)
    peer = pyrvo.RVOSimulator()
    peer.set_time_step(1 / 30)
    peer.set_agent_defaults(4, 10, 2, 2, 0.5, 2)
    for i in range(500):
        peer.add_agent(tuple(places[i]))
        peer.set_agent_radius(i, radii[i])
        peer.set_agent_velocity(i, tuple(velocities[i]))
        peer.set_agent_pref_velocity(i, tuple(wishes[i]))
    peer.do_step()
    theirs = np.array([peer.get_agent_velocity(i).to_tuple() for i in range(500)])
    ours = orca_velocities(places, velocities, wishes, radius=radii, max_speed=2, dt=1 / 30)
    assert (np.hypot(*(theirs - wishes).T) > 0.05).mean() > 0.7
    assert (np.hypot(*(ours - theirs).T) < 1e-3).mean() >= agreeing


def test_discs_that_follow_it_barely_overlap():
    places, _, _, radii = scene(0, 3.0)
    goals, velocities = np.random.default_rng(1).permutation(places), (0, 0)
    start = np.hypot(*(goals - places).T).mean()
    for _ in range(300):
        velocities = orca_velocities(places, velocities, goals - places, radius=radii, max_speed=2, dt=1 / 30)
        assert np.hypot(*velocities.T).max() < 2.001
        places += velocities / 30
        gaps, nearest = cKDTree(places).query(places, [2])
        assert (gaps[:, 0] > 0.88 * (radii + radii[nearest[:, 0]])).all()
    assert np.hypot(*(goals - places).T).mean() < start - 10


@pytest.mark.parametrize("count", [1, 2, 9, 17, 700])
@pytest.mark.parametrize("spread", [0.5, 1.5, 3e4])
def test_neighbours_agree_with_a_kd_tree(count, spread):
    rng = np.random.default_rng(count)
    xy = (rng.uniform(-0.5, 0.5, (count, 2)) * spread * count**0.5).astype(np.float32)
    xy[1::5] = xy[::5][: len(xy[1::5])] + np.float32(0.75)
    keys, rows = np.empty((2, count), np.int64), np.tile(np.arange(count, dtype=np.uint32), (2, 1))
    side = neighbours.sort_into_strips(xy, 2.0, keys, rows)
    assert sorted(rows[side]) == list(range(count))
    xy = xy[rows[side]]
    ranges = rng.choice([1.0, 2.5, 4.0], count).astype(np.float32)
    found = np.empty((count, 10), np.uint32)
    neighbours.find_neighbours(*xy.T.copy(), ranges, keys[side], 2.0, neighbours.LANES, found)
    expected = cKDTree(xy).query(xy, range(2, 12))[0]
    expected[expected >= ranges[:, None]] = 0  # padded with the unit itself
    assert np.linalg.norm(xy[found] - xy[:, None], axis=2) == pytest.approx(expected, abs=2e-3)


def test_no_discs_and_stacked_discs():
    options = {"radius": 0.5, "max_speed": 2, "dt": 0.1}
    assert orca_velocities(np.empty((0, 2)), (0, 0), (1, 0), **options).shape == (0, 2)
    assert (orca_velocities(np.ones((3000, 2)), (0, 0), (1, 0), **options) == (1, 0)).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"positions": [1, 2]}, "positions must be n x 2"),
        ({"positions": [(0, 0), (np.nan, 1)]}, r"positions\[1\] is"),
        ({"velocities": np.zeros((3, 2))}, r"velocities must have the shape \(2, 2\)"),
        ({"preferred": "north"}, "preferred must be an array of numbers"),
        ({"radius": [1, -1]}, r"radius\[1\] is -1"),
        ({"max_speed": np.inf}, r"max_speed\[0\] is inf"),
        ({"dt": 0}, "dt must be"),
        ({"reach": np.nan}, "reach must be"),
    ],
)
def test_bad_input_is_named(change, message):
    good = {"positions": [(0, 0), (3, 0)], "velocities": (0, 0), "preferred": (1, 0)}
    with pytest.raises(InvalidValueError, match=message):
        orca_velocities(**good | {"radius": 0.5, "max_speed": 2, "dt": 0.1} | change)
