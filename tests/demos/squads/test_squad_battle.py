import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

from benchmarks.rewards import charge, play
from rabble.components import Health, Position, Weapon
from rabble.demos.environments import squad_battle
from rabble.demos.squads import build
from rabble.demos.squads.state import Battle, Fighter, Orders
from rabble.engine import InvalidValueError, load_replay
from rabble.engine.testing import assert_survives_save
from rabble.lab.environments import Episode, ParallelEnv


def test_the_libraries_own_checks_pass_without_a_warning(has_gl):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make("rabble/SquadBattle-v0", size=3).unwrapped, skip_render_check=not has_gl)
        parallel_api_test(ParallelEnv(squad_battle(4, max_steps=150)), 200)
        parallel_seed_test(lambda: ParallelEnv(squad_battle(3, versus_ai=True)), 20)


@pytest.mark.parametrize("size", [1, 5, 150])
def test_each_sees_its_nearest_as_brute_force_finds_them(size):
    with Episode(squad_battle(size), 2) as episode:
        for _ in range(6):
            for _ in range(8):
                episode.step(charge(episode.observations))
            units, seen = episode.agents, episode.observations
            xy, red = units[Position.xy], units[Fighter.red]
            ways = (xy[None] - xy[:, None]) * np.where(red, -1, 1)[:, None, None] ** [1, 0]
            apart = np.linalg.norm(ways, axis=2) + np.diag(np.full(len(units), np.inf))
            others = seen[:, 11:].reshape(-1, 2, 4, 5)
            for friends in (0, 1):
                distances = np.where((red[:, None] == red) == friends, apart, np.inf)
                distances = np.sort(np.pad(distances, ((0, 0), (0, 4)), constant_values=np.inf))[:, :4]
                there, found = others[:, friends, :, 0] > 0, 8 * others[:, friends, :, 1:3]
                assert there[distances < 7.98].all() and not there[distances > 8.02].any()
                assert np.linalg.norm(found, axis=2)[there] == pytest.approx(distances[there], abs=0.03)
                whom = np.linalg.norm(ways[:, None] - found[:, :, None], axis=3).argmin(2)[there]
                assert 100 * others[:, friends, :, 3][there] == pytest.approx(units[Health.current][whom])
                assert (others[:, friends, :, 4][there] == units[Fighter.archer][whom]).all()
                assert not others[:, friends][~there].any()


def test_ahead_is_toward_the_enemy_for_both_sides():
    with Episode(squad_battle(1)) as episode:
        before = episode.agents[Position.xy]
        for _ in range(5):
            seen = episode.step([2, 2]).observations  # ahead and down
        assert episode.agents[Position.xy] - before == pytest.approx(np.array([[1, 1], [-1, 1]]), abs=0.05)
        assert (seen[:, [5, 6, 7]] > 0.6).all() and (seen[:, 3] < 0).all()


def test_an_order_to_attack_names_the_enemy_in_that_place_of_the_observation():
    with Episode(squad_battle(4)) as episode:
        while not episode.observations[:, 11 + 3 * 5].all():
            episode.step(np.ones(8, int))
        units, slots = episode.agents, np.arange(8) % 4
        ways = 8 * episode.observations[:, 11:31].reshape(8, 4, 5)[np.arange(8), slots, 1:3]
        xy = units[Position.xy]
        episode.step(9 + slots)
        assert abs(xy[units[Weapon.target] - 1] - xy) == pytest.approx(abs(ways), abs=1e-4)


def test_a_duel_earns_the_health_that_was_taken_and_the_victory():
    with Episode(squad_battle(1)) as episode:
        earned = np.zeros(2)
        while episode.agents:
            step = episode.step([charge(episode.observations)[0], 0])
            earned += step.rewards
        assert earned == pytest.approx([1 + 1, -0.5])  # five blows of 22 take 100, not 110
        assert step.terminated.all() and not step.truncated.any()
        assert episode.report() == {"winner": "blue", "survivors": {"blue": 1, "red": 0}}


def test_against_the_ai_charging_earns_more_than_random_orders_and_those_more_than_standing():
    rng, task = np.random.default_rng(0), squad_battle(versus_ai=True)
    policies = charge, lambda seen: rng.integers(13, size=len(seen)), lambda seen: np.zeros(len(seen), int)
    games = [play(task, policy, 1) for policy in policies]
    charging, at_random, standing = (sum(step[3].sum() for step in steps) for steps, _ in games)
    assert charging > 0 > at_random > standing == pytest.approx(-0.5 * (6 + 2 * 0.55))
    assert games[2][1] == {"winner": "red", "survivors": {"blue": 0, "red": 8}}


def test_a_battle_survives_a_save_and_is_kept_as_a_replay(tmp_path):
    with Episode(squad_battle(5, versus_ai=True, max_steps=50), 3, replay=tmp_path / "a.replay") as episode:
        while episode.agents:
            episode.step(charge(episode.observations))
        replay = load_replay(tmp_path / "a.replay")
        with build(**replay.setup) as app:
            replay.verify(app)
            assert app.checksum() == episode.app.checksum()
        assert_survives_save(episode.app, build, ticks=20)


def test_bad_settings_orders_and_saves_are_refused(tmp_path):
    for settings in ({"size": 0}, {"size": 2.5}, {"archers": 2}):
        with pytest.raises(InvalidValueError, match=next(iter(settings))):
            squad_battle(**settings)
    with build(size=1) as app:
        for orders in ([0], [0, 13], [-1, 0]):
            app.send(Orders(np.array(orders)))
            with pytest.raises(InvalidValueError, match="from 0 to 12 for each learner"):
                app.step()
        app.step()
        app.world.resource(Battle).nearest[0] = 2
        app.save(tmp_path / "odd.save")
        with pytest.raises(InvalidValueError, match="do not fit"):
            app.load(tmp_path / "odd.save")


def test_workers_that_are_spawned_play_as_this_process_does():
    def course(mode, **options):
        envs = gymnasium.make_vec("rabble/SquadBattle-v0", 1, mode, options, size=2, max_steps=3)
        try:
            return [envs.reset(seed=5)[0], *(envs.step(np.ones((1, 2), int))[0] for _ in range(5))]
        finally:
            envs.close()

    assert np.array_equal(course("async", context="spawn"), course("sync"))
    assert pickle.loads(pickle.dumps(ParallelEnv(squad_battle(2)))).reset(seed=1)[0]["red_1"][0] == 1


@pytest.mark.gl
def test_a_frame_shows_blue_on_the_left_and_red_on_the_right_and_changes_nothing():
    env = ParallelEnv(squad_battle(4), "rgb_array")
    env.reset(seed=0)
    before, frame = env.app.checksum(), env.render()
    assert (frame.shape, frame.dtype, env.metadata["render_fps"]) == ((360, 640, 3), np.uint8, 10)
    red, green, blue = frame.astype(int).transpose(2, 0, 1)
    assert (blue > red + 120).nonzero()[1].max() < 320 < (red > green + 120).nonzero()[1].min()
    while len(env.agents) > 5:
        env.step(dict(zip(env.agents, charge(env.state()[env.state()[:, 0] > 0]), strict=True)))
    assert before != (before := env.app.checksum())
    assert (env.render() != frame).any() and env.app.checksum() == before
