"""Replays, rewinding and the fork helper, on a small game of chance that a player steers."""

import os
import random
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import esper
import numpy as np
import pytest

from rabble.engine import (
    App,
    Column,
    Component,
    Grid,
    History,
    InvalidValueError,
    RabbleError,
    ReplayMismatchError,
    column,
    load_replay,
)
from rabble.engine.testing import assert_survives_save


class Purse(Component):
    coins: Column[int] = column(0)


@dataclass
class Ledger:
    gifts: list


@dataclass
class Give:
    ids: np.ndarray
    coins: int


def give(world, command):
    world.accumulate(Purse.coins, command.ids, command.coins)
    world.resource(Ledger).gifts.append(command.coins)


def gamble(world, dt):
    players = world.query(Purse)
    players[Purse.coins] += world.rng("dice").integers(-2, 3, len(players))
    if world.tick % 7 == 0:
        world.send(Give(players.ids[:1], 1))  # from inside a tick, so not for a replay to hold
        world.spawn(Purse())


def build(*extra, seed=0):
    app = App(Grid(np.ones((2, 2))), seed=seed)
    app.add_resource(Ledger([]))
    app.add_command(Give, give)
    for system in (gamble, *extra):
        app.add_system(system)
    app.world.spawn_batch(3, Purse())
    return app


def play(app, ticks, seed=0):
    """Returns the checksum after each tick."""
    rng, checksums = random.Random(seed), {}
    for _ in range(ticks):
        for _ in range(rng.choice([0, 0, 1, 2])):
            app.send(Give(np.array([rng.randint(1, 3)]), rng.randint(1, 99)))
        app.step()
        checksums[app.world.tick] = app.checksum()
    return checksums


def at_tick(tick, act):
    def meddle(world, dt):
        if world.tick == tick:
            act(world)

    return meddle


def cheat(world):
    world.get(2, Purse).coins += 1


def test_a_replay_repeats_the_game_from_where_recording_began(path):
    app = build(seed=5)
    play(app, 8)
    app.send(Give(np.array([1]), 1000))
    with app.record_replay(path, setup={"level": "two"}):
        checksums = play(app, 60)
    replay, other = load_replay(path), build()
    assert (replay.seed, replay.setup, replay.start, replay.end, replay.error) == (
        5,
        {"level": "two"},
        8,
        68,
        None,
    )
    assert replay.versions["numpy"] == np.__version__
    replay.verify(other)
    assert other.checksum() == checksums[68]


def test_commands_from_an_observer_are_recorded_and_not_sent_twice(path):
    def watched():
        app = build()
        app.after_tick(lambda app: app.send(Give(np.array([2]), app.world.tick)))
        return app

    with watched() as app:
        app.record_replay(path)
        app.step(20)
        gifts = app.world.resource(Ledger).gifts
    load_replay(path).verify(other := watched())
    assert other.world.resource(Ledger).gifts == gifts


def test_verify_names_the_first_tick_and_the_component_that_differ(path):
    with build() as app:
        app.record_replay(path)
        play(app, 60)
    other = build(at_tick(47, cheat))
    with pytest.raises(
        ReplayMismatchError, match=r"in tick 47: component Purse\. .*without the system 'meddle'"
    ) as caught:
        load_replay(path).verify(other)
    assert (caught.value.tick, caught.value.parts, other.world.tick) == (47, ("component Purse",), 48)


def test_a_mismatch_says_that_the_replay_is_from_another_kind_of_processor(path):
    extensions = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    if not any(name.startswith(("X86_V3", "AVX2")) for name in extensions):
        pytest.skip("numpy has no other code for this processor")
    script = (
        "import sys; from tests.engine.saving.test_replays import build\n"
        "with build() as app: app.record_replay(sys.argv[1]); app.step(9)"
    )
    plainer = os.environ | {"NPY_DISABLE_CPU_FEATURES": " ".join(extensions)}
    subprocess.run(
        [sys.executable, "-c", script, path], env=plainer, cwd=Path(__file__).parents[3], check=True
    )
    with pytest.raises(ReplayMismatchError, match=r"recorded with instruction set baseline\S*, and this is"):
        load_replay(path).verify(build(at_tick(5, cheat)))


@pytest.mark.parametrize(("tick", "span"), [(47, "40 to 49"), (52, "50 to 54")])
def test_fewer_checks_give_a_span_of_ticks(path, tick, span):
    with build() as app:
        app.record_replay(path, ticks_per_check=10)
        play(app, 55)
    with pytest.raises(ReplayMismatchError, match=f"within ticks {span}"):
        load_replay(path).verify(build(at_tick(tick, cheat)))


@pytest.mark.parametrize("max_bytes", [1, 20_000, 10**8])
def test_seeking_reaches_any_tick_and_outside_commands_are_ignored(path, max_bytes):
    with build() as app:
        app.record_replay(path)
        checksums = {0: app.checksum()} | play(app, 400)
    other = build()
    player = load_replay(path).play(other, max_bytes=max_bytes)
    for tick in (400, 0, 399, 61, 60, 59, 250, 251, 120):
        other.send(Give(np.array([1]), 10**6))
        player.seek(tick)
        assert other.checksum() == checksums[tick]
    assert player.mismatch is None
    player.seek(400)
    with pytest.raises(RabbleError, match="ends at tick 400"):
        other.step()
    with pytest.raises(InvalidValueError, match="from 0 to 400"):
        player.seek(401)
    player.close()
    other.step()


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (cheat, r"Purse\.coins of entity 2"),
        (lambda world: world.array(Purse.coins).fill(99), r"Purse\.coins of entity 1"),
        (lambda world: world.despawn(1), "entity 1 exists only"),
        (lambda world: esper.create_entity(Purse()), r"entity \d+ exists only"),
        (lambda world: world.resource(Ledger).gifts.append(5), r"resource Ledger\.gifts"),
        (lambda world: world.grid.set((1, 0), 2), r"cell \(1, 0\)"),
        (lambda world: world.rng("dice").random(), "stream 'dice'"),
        (lambda world: world.emit(Ledger([])), "events Ledger"),
    ],
)
def test_editing_the_world_between_recorded_ticks_raises_and_keeps_the_replay(path, edit, named):
    app = build()
    app.record_replay(path)
    checksums = play(app, 10)
    edit(app.world)
    with pytest.raises(RabbleError, match=f"changed directly before tick 10.*{named}"):
        app.step()
    load_replay(path).verify(other := build())
    assert other.checksum() == checksums[10]


@pytest.mark.parametrize("ticks_per_check", [0, 1])
def test_a_game_that_dies_leaves_a_replay_that_reproduces_it(path, ticks_per_check):
    def fragile(world, dt):
        if 13 in world.resource(Ledger).gifts:
            raise ValueError("unlucky")

    app = build(fragile)
    app.record_replay(path, ticks_per_check=ticks_per_check)
    app.step(20)
    app.send(Give(np.array([1]), 13))
    with pytest.raises(ValueError, match="is a replay that leads up to this"):
        app.step(5)
    replay = load_replay(path)
    assert (replay.end, replay.error) == (20, "ValueError: unlucky")
    with pytest.raises(ValueError, match=r"(?s)unlucky.*at tick 20.*died in this tick too"):
        replay.verify(build(fragile))
    with pytest.raises(
        ReplayMismatchError, match="died in tick 20 of ValueError: unlucky, and this one does not"
    ):
        replay.verify(build())


def test_a_seek_after_the_fatal_tick_undoes_its_half(path):
    def doomed():
        return build(at_tick(5, lambda world: (cheat(world), 1 / 0)))

    app = doomed()
    app.record_replay(path)
    checksums = play(app, 5)
    with pytest.raises(ZeroDivisionError):
        app.step()
    player = load_replay(path).play(other := doomed())
    with pytest.raises(ZeroDivisionError):
        other.step(6)
    player.seek(5)
    assert other.checksum() == checksums[5]


def test_a_replay_interrupted_in_mid_tick_ends_at_the_last_whole_one(path):
    def interrupt(world):
        cheat(world)
        raise KeyboardInterrupt

    app = build(at_tick(9, interrupt))
    with pytest.raises(KeyboardInterrupt), app.record_replay(path, ticks_per_check=4):
        play(app, 20)
    replay = load_replay(path)
    assert (replay.end, replay.error) == (9, None)
    replay.verify(build())


def test_loading_a_save_of_the_recorded_game_cuts_the_replay_back(path):
    app, save = build(), path.with_name("quick")
    with app.record_replay(path):
        play(app, 15)
        app.send(Give(np.array([1]), 500))
        app.save(save)
        play(app, 20, seed=1)
        app.load(save)
        checksums = play(app, 10, seed=2)
    replay = load_replay(path)
    replay.verify(other := build())
    assert (replay.start, replay.end, other.checksum()) == (0, 25, checksums[25])


def test_loading_another_game_begins_the_replay_anew(path):
    app, stranger = build(), build(seed=8)
    play(stranger, 5)
    with app.record_replay(path):
        play(app, 15)
        app.restore(stranger.snapshot())
        checksums = play(app, 10)
    replay = load_replay(path)
    replay.verify(other := build())
    assert (replay.start, replay.seed, other.checksum()) == (5, 8, checksums[15])


def test_a_bad_path_or_set_up_is_refused_before_the_game(path):
    with pytest.raises(InvalidValueError, match="there is no folder"):
        build().record_replay(path / "deeper")
    with pytest.raises(InvalidValueError, match="JSON"):
        build().record_replay(path, setup={"level": print})


def test_a_replay_spoilt_at_random_is_refused_or_found_out(path, opened):
    with build() as app:
        app.record_replay(path)
        play(app, 12)
    sound, odd = path.read_bytes(), [None, -1, 3, 10**9, "x", [], {}, [[1, 2]]]
    refused = 0
    for seed in range(150):
        path.write_bytes(sound)
        file, rng = opened(path), random.Random(seed)
        holder = rng.choice([file.document, file.document["checks"], rng.choice(file.document["commands"])])
        holder[rng.choice(list(holder) if isinstance(holder, dict) else [0, 1])] = rng.choice(odd)
        file.seal()
        try:
            load_replay(path).play(build()).seek(3)
        except RabbleError:
            refused += 1
    assert refused > 75


def test_history_winds_back_to_any_tick_and_the_game_goes_on_from_there(path):
    app = build()
    history = History(app, ticks_per_snapshot=10)
    with app.record_replay(path):
        checksums = {0: app.checksum()} | play(app, 50)
        for number, tick in enumerate((50, 47, 40, 41, 0, 3)):
            history.rewind_to(tick)
            assert app.checksum() == checksums[tick]
            checksums |= play(app, 12, seed=number + 1)
    load_replay(path).verify(other := build())
    assert (load_replay(path).start, other.checksum()) == (0, checksums[15])


def test_history_drops_the_oldest_to_stay_under_its_cap():
    app = build()
    app.world.spawn_batch(1000, Purse())
    history = History(app, ticks_per_snapshot=5, max_bytes=4 * app.snapshot().nbytes)
    for _ in range(20):
        checksums = play(app, 5)
        assert history.nbytes <= 4 * app.snapshot().nbytes
    assert history.earliest == 90
    with pytest.raises(InvalidValueError, match="from 90 to 100"):
        history.rewind_to(89)
    history.rewind_to(97)
    assert app.checksum() == checksums[97]
    with pytest.raises(InvalidValueError, match="more than max_bytes"):
        History(app, max_bytes=100)


def test_history_starts_over_after_a_load():
    app, stranger = build(), build(seed=2)
    play(stranger, 9)
    with History(app) as history:
        play(app, 40)
        app.restore(stranger.snapshot())
        assert history.earliest == 9


def test_the_fork_helper_passes_a_sound_game_and_leaves_it_further_on():
    app = build()
    play(app, 8)
    assert_survives_save(app, lambda: build(seed=1), 30, play=lambda app: app.send(Give(np.array([2]), 4)))
    assert (app.world.tick, app.world.resource(Ledger).gifts.count(4)) == (38, 30)
    assert esper.component_for_entity(1, Purse) is app.world.get(1, Purse)


@pytest.mark.parametrize(
    ("act", "named"),
    [
        (cheat, r"Purse\.coins of entity 2 is -?\d+ against -?\d+"),
        (
            lambda world: world.resource(Ledger).gifts.__setitem__(0, 7),
            r"resource Ledger\.gifts\[0\] is 7 against 1",
        ),
        (lambda world: world.remove(3, Purse), "entity 3 has Purse only in the second"),
        (lambda world: world.send(Give(np.array([1]), 1)), "1 against 0 commands"),
    ],
)
def test_the_fork_helper_names_the_first_field_that_a_systems_own_memory_changes(act, named):
    def forgetful():
        calls = []

        def counting(world, dt):
            calls.append(dt)
            if len(calls) == 13:
                act(world)

        return build(counting)

    app = forgetful()
    app.step(10)
    with pytest.raises(
        AssertionError, match=f"(?s)save of tick 10 differ in tick 12: {named}.*raw esper query"
    ):
        assert_survives_save(app, forgetful)


def test_history_keeps_the_set_up_and_direct_changes_of_entities():
    app = build()
    history = History(app)
    cheat(app.world)
    checksums = play(app, 10)
    app.world.spawn(Purse(5))
    checksums |= play(app, 10, seed=1)
    for tick in (19, 11, 9):
        history.rewind_to(tick)
        assert app.checksum() == checksums[tick]


def test_half_a_tick_cannot_be_saved(path):
    app = build(at_tick(2, lambda world: 1 / 0))
    start = app.snapshot()
    with pytest.raises(ZeroDivisionError):
        app.step(5)
    with pytest.raises(RabbleError, match="tick 2 was cut short"):
        app.save(path)
    app.restore(start)
    app.save(path)


def test_state_that_cannot_be_saved_stops_the_recording_at_the_last_good_tick(path):
    def spoiling():
        return build(at_tick(6, lambda world: world.resource(Ledger).gifts.append(print)))

    app = spoiling()
    app.record_replay(path)
    with pytest.raises(InvalidValueError, match=r"(?s)Ledger\.gifts.*holds the game up to tick 6"):
        app.step(9)
    load_replay(path).verify(spoiling())


@pytest.mark.parametrize("ending", ["", "app.after_tick(lambda app: 1 / 0); app.step()"])
def test_a_recording_left_open_is_written_when_the_program_ends(path, ending):
    start = "import sys; from rabble.engine import App; app = App(); app.record_replay(sys.argv[1])"
    program = f"{start}; app.step(3); {ending}"
    subprocess.run([sys.executable, "-c", program, path], capture_output=True, check=not ending)
    assert load_replay(path).end == 3 + bool(ending)
