import warnings

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

from benchmarks.rewards import keep_to_the_middle, play
from rabble.components import Driver, Pedals, Racer
from rabble.demos.environments import race
from rabble.demos.race.environment import build
from rabble.engine import InvalidValueError, load_replay
from rabble.engine.testing import assert_survives_save
from rabble.lab.environments import Episode, ParallelEnv
from rabble.systems.racing import Race, place_cars


def test_the_libraries_own_checks_pass_without_a_warning(has_gl):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make("rabble/Race-v0", tracks=[1, 2]).unwrapped, skip_render_check=not has_gl)
        parallel_api_test(ParallelEnv(race(2, rivals=1, tracks=[1])), 10)
        parallel_seed_test(lambda: ParallelEnv(race(2, tracks=[1])), 5)


def test_a_lap_earns_its_length_less_its_time():
    steps, report = play(race(), keep_to_the_middle, 1)
    length = build(seed=1).world.resource(Race).track.length
    assert report["place"].tolist() == [1] and report["time"][0] == pytest.approx(len(steps) / 10, abs=0.1)
    assert sum(step[3][0] for step in steps) == pytest.approx((length - 5 * report["time"][0]) / 10, abs=1)


def test_driving_into_the_barrier_is_fined():
    with Episode(race(), 1) as episode:
        start = episode.agents[Racer.progress][0]
        earned = sum(episode.step([[1, 0.25]]).rewards[0] for _ in range(30))
        assert earned < (episode.agents[Racer.progress][0] - start - 5 * 3) / 10 - 0.2


def test_a_car_that_finishes_leaves_the_others_to_race_on():
    with Episode(race(2), 1) as episode:
        world, cars = episode.app.world, episode.agents
        place_cars(world, [1], world.resource(Race).track.length - 1, speed=15)
        assert episode.step([[1, 0], [1, 0]]).terminated.tolist() == [True, False]
        episode.step([[-0.5, 0.25]])
        assert list(cars.having(Driver)) == [1] and world.get(2, Pedals) == Pedals(-0.5, 0, 0.25)


def test_a_race_survives_a_save_and_is_kept_as_a_replay(tmp_path):
    with Episode(race(rivals=2, tracks=range(1, 3)), 3, replay=tmp_path / "a.replay") as episode:
        for _ in range(5):
            episode.step(keep_to_the_middle(episode.observations))
    replay = load_replay(tmp_path / "a.replay")
    with build(**replay.setup) as app:
        replay.verify(app)
        assert app.world.tick == 15
        assert_survives_save(app, lambda: build(seed=1), ticks=5)


@pytest.mark.parametrize(
    "settings", [{"cars": 0}, {"rivals": -1}, {"laps": 1.5}, {"tracks": 3}, {"tracks": [-1]}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(InvalidValueError, match=next(iter(settings))):
        race(**settings)
