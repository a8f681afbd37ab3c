import numpy as np
import pytest
import shapely

from rabble.engine import InvalidValueError
from rabble.systems.racing.tracks import Track, generate_track


def follow(track, points, row=0):
    found = []
    for point in points:
        found.append(at := track.locate(point, row))
        row = at.row
    return type(at)(*map(np.concatenate, zip(*found, strict=True)))


def test_places_agree_with_shapely():
    track = generate_track(4, shortcut=False)
    rng = np.random.default_rng(0)
    progress, offset = rng.uniform(1, track.length - 1, 500), rng.uniform(-6, 6, 500)
    xy, heading = track.place(progress, offset)
    centre, points = shapely.LinearRing(track.samples.xy), shapely.points(xy)
    for rows in (None, np.clip(progress.astype(int) + rng.integers(-6, 6, 500), 0, None)):
        at = track.locate(xy, rows)
        assert np.abs(at.offset) == pytest.approx(shapely.distance(points, centre), abs=0.02)
        assert at.progress == pytest.approx(shapely.line_locate_point(centre, points), abs=0.4)
        assert at.progress == pytest.approx(progress, abs=0.02)
        assert at.offset == pytest.approx(offset, abs=0.01)
    road = shapely.Polygon(track.roads[0].left).symmetric_difference(shapely.Polygon(track.roads[0].right))
    clear = shapely.distance(points, road.boundary) > 0.1
    assert (at.on_road == shapely.contains(road, points))[clear].all()
    assert (at.grip[~at.on_road] == track.verge.grip).all()
    ahead = track.place(progress + 0.5)[0] - track.place(progress - 0.5)[0]
    assert np.cos(np.arctan2(ahead[:, 1], ahead[:, 0]) - heading).min() > 0.999


@pytest.mark.parametrize("seed", [1, 3, 8])
@pytest.mark.parametrize(("believed", "driven"), [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_progress_follows_the_road_that_is_really_driven(seed, believed, driven):
    track = generate_track(seed, shortcut=True)
    first = track.samples.first
    at = follow(track, track.line().xy[first[driven] + 1 : first[driven + 1] : 2], first[believed])
    assert at.on_road.all()
    assert track.samples.route[at.row[-1]] == driven
    assert at.progress[0] < 2 and at.progress[-1] > track.length - 3
    steps = np.diff(at.progress)
    assert steps.min() > (0 if believed == driven else -8) and steps.max() < 12


def test_a_choice_of_route_holds_between_fork_and_join():
    track = generate_track(1, shortcut=True)
    samples, shortcut = track.samples, track.roads[1]
    rows = np.array([shortcut.leaves - 1, shortcut.leaves + 20, shortcut.rejoins + 1])
    moved = track.reroute(rows, 1)
    assert samples.route[moved].tolist() == [1, 0, 1]
    assert (samples.xy[moved] == samples.xy[rows]).all()
    assert track.reroute(moved, 0).tolist() == rows.tolist()
    assert samples.route[track.locate(shortcut.xy[len(shortcut.xy) // 2]).row] == 1


def test_a_figure_of_eight_is_followed_through_its_crossing():
    angles = np.arange(40) * np.pi / 20
    track = Track(np.stack([80 * np.cos(angles), 40 * np.sin(2 * angles)], axis=1))
    progress = np.arange(0.5, track.length, 2)
    assert follow(track, track.place(progress, 2)[0]).progress == pytest.approx(progress, abs=0.02)


def test_odd_arguments():
    track = generate_track(0)
    assert len(track.locate([]).row) == 0
    assert not track.locate([(1e9, -1e9)], [10**9]).on_road[0]
    assert track.locate(track.place(-3)[0]).progress == pytest.approx(track.length - 3)
    for call in (
        lambda: track.locate([(0, np.nan)]),
        lambda: track.locate([1, 2, 3]),
        lambda: track.locate([(0, 0)], [1, 2]),
        lambda: track.reroute([-1], 0),
        lambda: track.place(np.inf),
    ):
        with pytest.raises(InvalidValueError, match="expected"):
            call()
