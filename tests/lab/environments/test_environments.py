"""A game small enough to work out by hand: walkers on a line, who leave at 3, and fall off at -2."""

import dataclasses
import gc
import pickle
import runpy
import warnings
from pathlib import Path

import esper
import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

from rabble.components import Faction
from rabble.engine import (
    App,
    Column,
    Component,
    InvalidValueError,
    NotFoundError,
    PushScene,
    RabbleError,
    column,
    load_replay,
    scenes_plugin,
)
from rabble.lab.environments import Episode, GymEnv, ParallelEnv, Task

LEFT, STAY, RIGHT = -1, 0, 1


class Walker(Component):
    place: Column[int] = column(0)
    way: Column[int] = column(0)
    luck: Column[float] = column(0.0)


@dataclasses.dataclass
class Go:
    ids: np.ndarray
    ways: np.ndarray


def build(seed, count=1, births=()):
    def go(world, command):
        world.batch(command.ids)[Walker.way] = command.ways

    def walk(world, dt):
        walkers = world.query(Walker)
        walkers[Walker.place] = (walkers[Walker.place] + walkers[Walker.way]).clip(max=3)
        world.despawn(walkers.where(walkers[Walker.place] <= -2))
        if world.tick in births:
            world.spawn(Walker(place=1), Faction("late"))

    app = App(seed=seed)
    app.add_command(Go, go)
    app.add_system(walk)
    app.world.spawn_batch(count, Walker(), Faction("early"))[Walker.luck] = app.world.rng("luck").random(
        count
    )
    return app


def observe(world, walkers):
    return np.column_stack([walkers[Walker.place], walkers[Walker.luck]])


def task(count=1, births=(), **changes):
    given = {
        "build": build,
        "setup": {"count": count, "births": list(births)},
        "agents": Walker,
        "max_agents": count + len(births),
        "observation_space": spaces.Box(-2, 3, (2,)),
        "observe": observe,
        "action_space": spaces.Discrete(3, start=-1),
        "act": lambda world, walkers, ways: world.send(Go(walkers.ids, ways)),
        "score": lambda world, walkers: walkers[Walker.place],
        "is_done": lambda world, walkers: walkers[Walker.place] == 3,
        "report": lambda world: {"ticks": world.tick},
        "max_steps": 10,
    }
    return Task(**given | changes)


def started(kind, *arguments, **changes):
    env = kind(task(*arguments, **changes))
    env.reset(seed=0)
    return env


def by_number(*actions):
    return {f"agent_{number}": action for number, action in enumerate(actions) if action is not None}


NESTED = {
    "observation_space": spaces.Dict(
        place=spaces.Discrete(6, start=-2),
        action_mask=spaces.Box(0, 1, (3,), np.int8),
        rest=spaces.Tuple([spaces.MultiBinary(2), spaces.MultiDiscrete([2, 9])]),
    ),
    "observe": lambda world, walkers: {
        "place": walkers[Walker.place],
        "action_mask": np.ones((len(walkers), 3), bool),
        "rest": (np.eye(2, dtype=int)[walkers.ids % 2], np.column_stack([walkers.ids % 2, walkers.ids])),
    },
}


@pytest.mark.parametrize("given", [task(), task(3, [2]), task(**NESTED), task(2, **NESTED)])
def test_the_libraries_own_checks_pass_without_a_warning(given):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(GymEnv(given), skip_render_check=True)
        parallel_api_test(ParallelEnv(given), 20)
        parallel_seed_test(lambda: ParallelEnv(given), 20)


def test_one_agent_is_terminated_at_its_goal_and_truncated_when_time_is_up():
    env = started(GymEnv, max_steps=3)
    assert [env.step(RIGHT)[1:] for _ in range(3)] == [
        (1, False, False, {}),
        (1, False, False, {}),
        (1, True, False, {"ticks": 3}),
    ]
    with pytest.raises(RabbleError, match="has ended"):
        env.step(STAY)
    env.reset()
    *_, (seen, *rest) = (env.step(way) for way in (RIGHT, STAY, RIGHT))
    assert seen[0] == 2 and rest == [1, False, True, {"ticks": 3}]


def test_agents_die_finish_and_are_born():
    env = started(ParallelEnv, 3, [1], max_steps=4)
    assert env.agents == env.possible_agents[:3] == ["agent_0", "agent_1", "agent_2"]
    env.step(by_number(LEFT, RIGHT, STAY))
    seen, rewards, terminated, truncated, _ = env.step(by_number(LEFT, RIGHT, STAY))
    assert [each[0] for each in seen.values()] == [0, 2, 0, 1] and not seen["agent_0"].any()
    assert rewards == by_number(0, 1, 0, 0)
    assert terminated == by_number(True, False, False, False) and not any(truncated.values())
    assert env.agents == ["agent_1", "agent_2", "agent_3"]
    assert env.state()[:, 0].tolist() == [0, 2, 0, 1] and env.state() in env.state_space

    seen, rewards, terminated, _, _ = env.step(
        by_number(RIGHT, RIGHT, LEFT, RIGHT)
    )  # the dead one's is passed over
    assert seen["agent_1"][0] == 3 and rewards == by_number(None, 1, -1, 1)
    assert terminated == by_number(None, True, False, False)
    _, rewards, terminated, truncated, infos = env.step({"agent_3": RIGHT, "agent_2": STAY})
    assert rewards == by_number(None, None, 0, 1) and env.agents == []
    assert (terminated, truncated) == (by_number(None, None, False, True), by_number(None, None, True, False))
    assert infos == by_number(None, None, {"ticks": 4}, {"ticks": 4})


def test_one_can_be_born_as_the_last_dies():
    env = started(ParallelEnv, 1, [1])
    env.step(by_number(LEFT))
    assert env.step(by_number(LEFT))[2] == by_number(True, False) and env.agents == ["agent_1"]
    assert env.step(by_number(None, RIGHT))[1] == {"agent_1": 1}


def test_an_older_entity_can_become_an_agent_later():
    def chosen(world):
        return world.query(Walker).where([world.tick > 0, True])

    env = started(ParallelEnv, 2, agents=chosen)
    env.step(by_number(RIGHT))
    assert env.agents == ["agent_1", "agent_0"]
    assert env.step(by_number(RIGHT, LEFT))[1] == by_number(1, -1)


def test_a_gymnasium_policy_leads_many_by_their_rows():
    env = started(GymEnv, 2, [0])
    assert env.action_space == spaces.MultiDiscrete([3] * 3, start=[-1] * 3)
    steps = [env.step([LEFT, RIGHT, RIGHT]) for _ in range(3)]
    assert [step[0][:, 0].tolist() for step in steps] == [[-1, 1, 1], [0, 2, 2], [0, 3, 3]]
    assert [step[1:3] for step in steps] == [(0, False), (2, False), (2, True)]


def test_a_reward_is_summed_over_the_ticks_that_an_agent_began():
    def reward(world, walkers):
        return np.where(world.exists(walkers), 1, -10)

    with Episode(task(3, score=None, reward=reward, ticks_per_step=5)) as episode:
        step = episode.step([LEFT, RIGHT, STAY])
        assert step.rewards.tolist() == [1 - 10, 3, 5] and step.terminated.tolist() == [True, True, False]
        assert list(episode.agents) == [3] and (episode.observations == step.observations[2:]).all()


def test_the_game_s_end_stops_a_step_at_its_tick():
    env = started(ParallelEnv, 2, ticks_per_step=4, max_steps=2, is_over=lambda world: world.tick == 6)
    env.step(by_number(STAY, STAY))
    assert env.step(by_number(STAY, RIGHT))[1:4] == (
        by_number(0, 2),
        by_number(True, True),
        by_number(False, False),
    )


def test_names_follow_factions():
    env = started(ParallelEnv, 2, [0], max_agents={"late": 2, "early": 2})
    env.step({"early_0": STAY, "early_1": STAY})
    assert env.agents == ["early_0", "early_1", "late_0"]
    with pytest.raises(
        InvalidValueError, match=r"Entity 1 .* 'early', is not one of those in max_agents: late"
    ):
        started(ParallelEnv, max_agents={"late": 1})
    with pytest.raises(InvalidValueError, match="tick 1 there have been 2 agents, and max_agents is 1"):
        started(GymEnv, 1, [0], max_agents=1).step(STAY)


@pytest.mark.parametrize("kind", [GymEnv, ParallelEnv])
def test_a_seed_is_the_game_s_and_decides_the_episodes_after_it(kind):
    def checksums(seed):
        env = kind(task())
        return [(env.reset(seed=each), env.app.checksum())[1] for each in (seed, None, None)]

    first = checksums(7)
    assert first == checksums(7) and first[0] == build(7).checksum()
    assert len({*first, *checksums(8), *checksums(None), *checksums(None)}) == 12


def test_environments_in_one_process_keep_apart_and_leave_no_app():
    def act(world, walkers, ways):
        esper.component_for_entity(1, Walker).way = int(ways[0])

    gc.collect()
    App().close()  # which clears away the worlds of apps that others have dropped
    worlds = set(esper.list_worlds())
    one, other = started(GymEnv, act=act), started(GymEnv, act=act)
    assert (one.step(LEFT)[0][0], other.step(RIGHT)[0][0]) == (-1, 1)
    for _ in range(5):
        one.reset()
    with pytest.raises(InvalidValueError):
        started(GymEnv, observe=lambda world, walkers: [])
    assert len(set(esper.list_worlds()) - worlds) == 2
    for env in (one, other, one):
        env.close()
    assert set(esper.list_worlds()) == worlds


def test_a_vector_of_environments_resets_those_that_end():
    envs = gymnasium.vector.SyncVectorEnv([lambda: GymEnv(task())] * 2)
    envs.reset(seed=1)
    places = [envs.step(np.array([RIGHT, STAY]))[0][:, 0].tolist() for _ in range(5)]
    assert places == [[1, 0], [2, 0], [3, 0], [0, 0], [1, 0]]


def test_an_observation_is_never_the_task_s_own_array():
    kept = np.zeros((1, 2), np.float32)
    env = started(GymEnv, observe=lambda world, walkers: kept)
    assert not np.shares_memory(env.step(STAY)[0], kept)


def test_a_box_of_actions_is_clipped_and_parts_arrive_as_arrays():
    got = []
    space = spaces.Dict(push=spaces.Box(-1, 1, (2,)), jump=spaces.Discrete(2))
    env = started(ParallelEnv, 2, action_space=space, act=lambda world, walkers, actions: got.append(actions))
    env.step(
        by_number({"push": [0.5, 7], "jump": True}, {"push": np.array([-np.inf, 0]), "jump": np.int8(0)})
    )
    assert got[0]["push"].tolist() == [[0.5, 1], [-1, 0]] and got[0]["jump"].tolist() == [1, 0]
    for action, words in [
        ({"push": [0, np.nan], "jump": 0}, r"action\['push'\]\[1\] of agent_1 is nan"),
        ({"push": [0], "jump": 0}, r"action\['push'\] of agent_1 is \[0\]. Expected numbers of shape \(2,\)"),
        ({"push": [0, 0]}, r"action of agent_1 as a dict with the keys .* Got the keys \['push'\]"),
    ]:
        with pytest.raises(InvalidValueError, match=words):
            env.step(by_number({"push": [0, 0], "jump": 0}, action))


@pytest.mark.parametrize(
    ("actions", "error", "words"),
    [
        (by_number(0, 2), InvalidValueError, "action of agent_1 is 2. Expected -1 to 1"),
        (by_number(0, 0.5), InvalidValueError, "action of agent_1 is 0.5. Expected one whole number"),
        (by_number(0, "left"), InvalidValueError, "action of agent_1 is 'left'"),
        (by_number(0, [0, 1]), InvalidValueError, r"action of agent_1 is \[0, 1\]"),
        (by_number(0, 10**30), InvalidValueError, "action of agent_1 is 1000"),
        (by_number(0), InvalidValueError, "no action for agent_1"),
        ({"agent_0": 0, "agnt_1": 0}, NotFoundError, "no agent 'agnt_1'. Did you mean 'agent_1'"),
        ([0, 0], TypeError, "a dict with an action for each agent"),
    ],
)
def test_a_bad_action_is_named_and_loses_nothing(actions, error, words):
    env = started(ParallelEnv, 2)
    before = env.app.checksum()
    with pytest.raises(error, match=words):
        env.step(actions)
    assert env.app.checksum() == before and env.step(by_number(RIGHT, STAY))[1] == by_number(1, 0)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"observe": lambda w, a: [0, 0]}, r"observe, at tick 0: .* shape \(2, 2\), .* Got shape \(2,\)"),
        ({"observe": lambda w, a: None}, "observe, at tick 0: .* Got None"),
        (
            {"observe": lambda w, a: [[0, 0], [0, 4 * w.tick]]},
            r"tick 1: The observation\[1\] of agent_1 is 4.0",
        ),
        ({"observe": lambda w, a: [[0, 0], [np.nan, 0]]}, r"observation\[0\] of agent_1 is nan"),
        ({"reward": lambda w, a: [1, 2, 3]}, "reward, at tick 1: Expected one number, or one for each of 2"),
        ({"reward": lambda w, a: [1, np.inf]}, "a finite number for agent_1. Got inf"),
        ({"score": lambda w, a: None}, "score, at tick 0"),
        ({"is_done": lambda w, a: [0, 1]}, "is_done, at tick 1: Expected a bool for each of 2"),
        ({"is_over": lambda w: np.array([True, False])}, "use is_done"),
        ({"agents": lambda w: w.batch([])}, "starts with no agents"),
        ({"score": None}, "give a reward or a score"),
        ({"ticks_per_step": 0}, "ticks_per_step to be a whole number"),
        ({"max_agents": {"early": 1.5}}, r"max_agents\['early'\]"),
        ({"action_space": spaces.Text(5)}, "action_space must be a Box"),
        ({"setup": {"seed": 1}}, "without seed"),
    ],
)
def test_a_fault_in_a_task_is_named(changes, words):
    with pytest.raises(InvalidValueError, match=words):
        started(GymEnv, 2, **changes).step([STAY, STAY])


def test_calls_of_the_wrong_form_or_at_the_wrong_time_are_explained():
    with pytest.raises(TypeError, match=r"task's act is a function of \(world, agents, actions\)"):
        task(act=lambda world, actions: None)
    with pytest.raises(TypeError, match="build must return an App"):
        started(GymEnv, build=lambda **setup: None)
    with pytest.raises(InvalidValueError, match="render_mode"):
        GymEnv(task(), "human")
    with pytest.raises(RabbleError, match="Call reset first"):
        ParallelEnv(task()).step({})
    env = started(GymEnv, reward=lambda world, walkers: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        env.step(STAY)
    with pytest.raises(RabbleError, match="cut a step of this episode short"):
        env.step(STAY)


def test_an_episode_is_kept_as_a_replay(tmp_path):
    env = ParallelEnv(task(2, [1]))
    env.reset(seed=np.int64(4), options={"replay": tmp_path / "walk.replay"})
    while env.agents:
        env.step({name: env.action_space(name).sample() for name in env.agents})
    replay = load_replay(tmp_path / "walk.replay")
    with build(**replay.setup) as app:
        replay.verify(app)
        assert app.checksum() == env.app.checksum()


def test_a_replay_refuses_actions_that_are_not_commands(tmp_path):
    def act(world, walkers, ways):
        walkers[Walker.way] = ways

    episode = Episode(task(act=act), replay=tmp_path / "walk.replay")
    with episode, pytest.raises(RabbleError, match="changed directly"):
        episode.step([RIGHT])


def test_a_copy_is_a_new_environment():
    import cloudpickle

    copy = pickle.loads(cloudpickle.dumps(GymEnv(dataclasses.replace(task(), name="walk"))))
    assert copy.metadata["name"] == "walk" and copy.reset(seed=0)[0][0] == 0


def test_the_sheep_of_the_example_learn():
    found = runpy.run_path(str(Path(__file__).parents[3] / "examples/an_environment.py"), run_name="__main__")
    assert found["learned"] > 3.5 > 1 > found["at_random"]


def test_a_build_or_a_report_of_the_wrong_kind_is_refused_by_name():
    with pytest.raises(TypeError, match=r"called as build\(seed=..., size=...\)"):
        dataclasses.replace(task(), setup={"size": 3})
    odd = dataclasses.replace(task(), report=lambda world: 3)
    with Episode(odd) as episode, pytest.raises(TypeError, match="report must return a dict"):
        episode.report()


def test_a_scene_can_end_its_episode_by_asking_for_another():
    def scene(seed):
        app = build(seed)
        app.add_plugins(scenes_plugin)
        app.add_system(lambda world, dt: world.tick == 1 and world.send(PushScene("game_over")))
        return app

    ending = dataclasses.replace(
        task(), build=scene, setup={}, is_over=lambda world: len(world.events(PushScene)) > 0
    )
    with GymEnv(ending) as env:
        env.reset(seed=0)
        assert [env.step(STAY)[2] for _ in range(2)] == [False, True]
