"""The scenes against their limits, judged with scipy and not by the demo's own score."""

import json

import numpy as np
import pytest
from scipy.spatial import KDTree

from rabble.components import Facing, Formation, Position, Steering
from rabble.demos.crowd import build, is_over, report
from rabble.demos.crowd.commands import Lead, Open, Send
from rabble.demos.crowd.scenes import SCENES
from rabble.demos.crowd.state import Show, goals_of, walkers
from rabble.engine import InvalidValueError, RabbleError
from rabble.engine.testing import assert_survives_save


def overlap(places):
    return 1 - KDTree(places, balanced_tree=False).query(places, [2], distance_upper_bound=1)[0].min(
        initial=1
    )


@pytest.mark.parametrize("name", SCENES)
def test_a_scene_starts_apart_and_on_open_ground_and_differs_by_seed(name):
    scene = SCENES[name](1)
    corners = scene.starts[:, None] + [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)]
    x, y = np.concatenate([*corners, scene.goals]).astype(int).T
    assert (scene.costs()[y, x] == 1).all() and overlap(scene.starts) == 0
    assert (
        not scene.arrived(scene.starts, scene.goals).any() and scene.arrived(scene.goals, scene.goals).all()
    )
    assert (SCENES[name](1).starts == scene.starts).all() and (SCENES[name](2).starts != scene.starts).all()


@pytest.mark.parametrize(
    ("name", "count", "seconds", "seed"),
    [
        *(("circle", 250, 2 * 66.7, seed) for seed in (1, 2)),
        *(("doorway", 500, 400, seed) for seed in (1, 2)),
        *(("counterflow", 400, 400, seed) for seed in (1, 2)),
        ("flock", 151, 150, 1),
        ("formations", 144, 150, 1),
    ],
)
@pytest.mark.long
def test_all_arrive_in_time_with_little_overlap(name, count, seconds, seed):
    scene = SCENES[name](seed)
    with build(scene=name, seed=seed) as app:
        world, units = app.world, walkers(app.world)
        arrived, worst = np.zeros(count, bool), 0
        while not arrived.all():
            assert world.tick < seconds * 30, f"only {arrived.mean():.0%} arrived"
            app.step(15)
            arrived |= scene.arrived(units[Position.xy], goals_of(world, units))
            worst = max(worst, overlap(units[Position.xy]))
        found = report(world)
        assert is_over(world) and found["share_arrived"] == 1
        assert found["seconds"] == pytest.approx(world.tick / 30 - 0.25, abs=0.3)
        assert worst - 0.01 <= found["overlap"] < 0.25
        if seed == 1:
            app.step(30 * 30)  # the last still has up to 30 cells to go
            places, angles = units[Position.xy], units[Facing.angle]
            app.step(30)
            assert np.abs(units[Position.xy] - places).max() < 0.01 and (units[Facing.angle] == angles).all()


def test_the_score_measures_overlap_as_scipy_does():
    with build(scene="doorway") as app:
        units, worst = walkers(app.world), 0
        for _ in range(80):
            app.step(3)
            worst = max(worst, overlap(units[Position.xy]))
        assert worst > 0.02 and report(app.world)["overlap"] == pytest.approx(worst, abs=1e-4)
        assert json.loads(json.dumps(report(app.world)))["seconds"] is None


@pytest.mark.parametrize("name", SCENES)
def test_a_scene_survives_a_save_into_another_scene(name):
    def play(app):
        if app.world.tick == 65:
            app.send(Send(walkers(app.world).ids[:20].tolist(), (20, 20), "wedge" * (name == "formations")))
            app.send(Lead((5, 30)))
        if app.world.tick == 77:
            app.send(Open("doorway", 4))

    with build(scene=name, seed=2) as app:
        app.step(60)
        assert_survives_save(app, lambda: build(scene="flock"), 20, play=play)


def test_a_scene_opened_after_others_runs_as_a_new_game_does():
    with build(scene="formations") as app, build(scene="doorway", seed=3) as new:
        app.step(20)
        app.send(Open("flock", 0))
        app.step(10)
        app.send(Open("doorway", 3))
        app.step(15)
        new.step(15)
        assert (app.world.grid.costs == new.world.grid.costs).all()
        assert len(app.world.query(Steering)) == 500 and not app.world.query(Formation)
        assert np.abs(walkers(app.world)[Position.xy] - walkers(new.world)[Position.xy]).mean() < 0.1


def test_an_unknown_scene_is_refused_in_a_flag_and_in_a_save(tmp_path):
    with pytest.raises(InvalidValueError, match=r"no scene called 'door'.*doorway"):
        build(scene="door")
    with pytest.raises(InvalidValueError, match="seed"):
        Open("circle", -1)
    with build() as app:
        app.world.resource(Show).name = "maze"
        app.save(tmp_path / "maze.save")
    with build() as app:
        with pytest.raises(RabbleError, match="no scene called 'maze'"):
            app.load(tmp_path / "maze.save")
        assert report(app.world)["scene"] == "circle"
