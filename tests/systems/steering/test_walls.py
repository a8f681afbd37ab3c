import numpy as np
import pytest
from scipy import ndimage

from rabble.components import SteerMode
from rabble.systems.navigation import MoveTo


@pytest.mark.parametrize(
    ("seed", "by_hand", "speed"), [(0, False, 2), (1, False, 2), (2, True, 2), (3, True, 60)]
)
def test_a_thousand_stay_in_a_pen_with_slanted_walls(crowd_of, seed, by_hand, speed):
    y, x = np.mgrid[:64, :64]
    ring = abs(x - 32) + abs(y - 32)
    places = np.argwhere(ring.T < 25)[:1000] + np.random.default_rng(seed).uniform(0.4, 0.6, (1000, 2))
    # Its cells touch only at their corners.
    crowd = crowd_of(places, np.where(ring == 27, np.inf, 1), max_speed=speed)
    if by_hand:
        crowd.set(target=(62, 50), mode=SteerMode.SEEK)
    else:
        crowd.app.send(MoveTo(crowd.units.ids, (62, 50)))
    for _ in range(30):
        crowd.app.step(20)
        assert (np.abs(np.floor(crowd.xy) - 32).sum(axis=1) < 27).all()
        assert crowd.wall_depth() < 0.03
    assert crowd.xy[:, 0].mean() > places[:, 0].mean() + 3


@pytest.mark.parametrize("seed", range(6))
def test_no_speed_or_size_gets_into_or_through_a_wall(crowd_of, seed):
    rng = np.random.default_rng(seed)
    walls = rng.random((20, 24)) < 0.4
    regions, _ = ndimage.label(~walls)
    cells = rng.permutation(np.argwhere(~walls.T))[:150]
    crowd = crowd_of(cells + 0.5, np.where(walls, np.inf, 1), tick_rate=[30, 4][seed % 2])
    crowd.set(radius=rng.uniform(0.01, 0.5, 150), max_speed=10 ** rng.uniform(0, 3, 150))
    for tick in range(60):
        if tick % 15 == 0:
            modes = [SteerMode(each) for each in rng.integers(0, 4, 150)]
            crowd.set(target=rng.uniform(-30, 60, (150, 2)), mode=modes)
        crowd.app.step()
        x, y = crowd.xy.astype(int).T
        assert (regions[y, x] == regions[cells[:, 1], cells[:, 0]]).all()
        assert crowd.wall_depth() < 0.03


def test_a_unit_slides_along_the_edge_of_the_grid(crowd_of):
    crowd = crowd_of([(2, 2)], np.ones((4, 30)), target=(20, 9), mode=SteerMode.SEEK)
    crowd.run(30)
    assert crowd.xy[0] == pytest.approx((20, 3.5), abs=0.5)
    assert crowd.wall_depth() < 0.001


@pytest.mark.parametrize(("radius", "passes"), [(0.5, True), (0.6, False), (1.5, False)])
def test_a_gap_admits_only_a_body_that_fits(crowd_of, radius, passes):
    costs = np.ones((9, 20))
    costs[:4, 10] = costs[5:, 10] = np.inf
    crowd = crowd_of([(5, 4.2)], costs, radius=radius, target=(16, 4.5), mode=SteerMode.ARRIVE)
    crowd.run(10)
    assert (crowd.xy[0, 0] > 10) == passes
    assert crowd.wall_depth() < 0.03


@pytest.mark.parametrize("mode", list(SteerMode))
@pytest.mark.parametrize(
    ("place", "ground"), [((4.2, 5.5), (3.5, 5.5)), ((6.9, 5.5), (7.5, 5.5)), ((-1e6, 2.5), (0.5, 2.5))]
)
def test_a_unit_placed_in_a_wall_is_put_on_the_nearest_ground(crowd_of, mode, place, ground):
    costs = np.ones((10, 10))
    costs[:, 4:7] = np.inf
    crowd = crowd_of([place], costs, mode=mode, target=ground)
    crowd.app.step()
    assert crowd.xy[0] == pytest.approx(ground)
    assert crowd.speeds[0] == 0


def test_units_that_are_walled_over_are_moved_out(crowd_of, block):
    crowd = crowd_of(block(8, 8, 1.1, (6, 6)), np.ones((20, 20)))
    crowd.run(1)
    crowd.world.grid.set(block(4, 4, 1, (8, 8)), np.inf)
    crowd.app.step()
    assert crowd.wall_depth() < 0.03
    crowd.run(5)
    assert crowd.overlap() < 0.1


def test_with_no_ground_or_no_room_a_unit_stays_in_place(crowd_of):
    buried = crowd_of([(1, 1)], np.full((3, 3), np.inf), target=(9, 9), mode=SteerMode.SEEK)
    buried.run(1)
    assert buried.xy.tolist() == [[1, 1]]
    huge = crowd_of([(1.5, 1.5)], np.ones((3, 3)), radius=64, target=(9, 9), mode=SteerMode.SEEK)
    huge.run(1)
    assert huge.distances((1.5, 1.5))[0] < 0.1


def test_a_unit_that_is_walled_over_takes_the_nearest_ground_even_beyond_a_wall(crowd_of):
    crowd = crowd_of([(4.6, 0.5)], [[1, 1, 1, 1, 1, np.inf, 1]], radius=0.3)
    crowd.world.grid.set([(3, 0), (4, 0)], np.inf)
    crowd.app.step()
    assert crowd.xy[0] == pytest.approx((6.3, 0.5))
