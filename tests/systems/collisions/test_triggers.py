import numpy as np
import pytest
import shapely

from rabble.components import (
    Attached,
    BrainFSM,
    Bullet,
    Collider,
    Health,
    Mover,
    Position,
    Steering,
    SteerMode,
)
from rabble.engine import Grid
from rabble.engine.testing import assert_survives_save
from rabble.systems import default_plugins
from rabble.systems.collisions import Entered, Left, in_trigger, teleport, visitors
from rabble.systems.rules import add_rules, add_vocabulary, spawn
from rabble.systems.steering import steering_plugin


@pytest.mark.parametrize("seed", range(2))
def test_events_are_those_of_shapely_in_order(game, seed):
    rng, g = np.random.default_rng(seed), game()
    triggers, bodies = g.scatter(rng, 40, 25, trigger=True), g.scatter(rng, 50, 25)
    g.step()
    inside, crossings = {pair[1:] for pair in g.story()}, 0
    for _ in range(12):
        steps = rng.uniform(-2.5, 2.5, (90, 2))
        (was, radii), (others_were, other_radii) = g.figures(triggers), g.figures(bodies)
        triggers[Position.xy] += steps[:40]
        bodies[Position.xy] += steps[40:]
        g.step()
        reach = radii[:, None] + other_radii
        pairs = lambda mask: {(triggers.ids[a], bodies.ids[b]) for a, b in np.argwhere(mask)}  # noqa: E731
        now = pairs(shapely.distance(g.figures(triggers)[0][:, None], g.figures(bodies)[0]) <= reach)
        # Seen from the trigger, a body passes over the hull of where it was and where it is.
        met = np.zeros(reach.shape, bool)
        for b, body in enumerate(others_were):
            corners = shapely.get_coordinates(body)
            moved = corners + (steps[40 + b] - steps[:40])[:, None]
            hulls = shapely.multipoints(np.concatenate([np.broadcast_to(corners, moved.shape), moved], 1))
            met[:, b] = shapely.distance(was, shapely.convex_hull(hulls)) <= reach[:, b]
        story = g.story()
        entered = {each[1:] for each in story if each[0] == "Entered"}
        grazes = pairs(met) - inside - entered  # it takes 0.002 of depth to count as a crossing
        assert entered <= pairs(met) - inside and len(grazes) <= 1 and now - inside <= entered
        left = (inside | entered) - now
        assert story == [("Entered", *p) for p in sorted(entered)] + [("Left", *p) for p in sorted(left)]
        crossings, inside = crossings + len(entered & left), now
    assert crossings > 30
    assert list(visitors(g.world, triggers)) == sorted({visitor for _, visitor in inside})


ENDINGS = {
    "despawn": lambda world, entity: world.despawn(entity),
    "no shape": lambda world, entity: world.remove(entity, Collider),
    "no place": lambda world, entity: world.remove(entity, Position),
    "teleport": lambda world, entity: teleport(world, entity, (3, 0)),
    "jump": lambda world, entity: world.add(entity, Position(500, 0)),
    "another layer": lambda world, entity: world.add(entity, Collider(layer="other", mask="")),
}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("side", [0, 1])
def test_every_ending_gives_one_left_even_across_a_save(game, tmp_path, ending, side):
    g, fork = game(), game()
    pair = (
        g.world.spawn(Collider(layer="pit", mask="hero", trigger=True)),
        g.world.spawn(Collider(layer="hero")),
    )
    g.step(3)
    assert g.log == [Entered(*pair, "pit", "hero")]
    ENDINGS[ending](g.world, pair[side])
    g.app.save(tmp_path / "game.save")
    fork.app.load(tmp_path / "game.save")
    for each in (g, fork):
        each.step(3)
    assert g.log[1:] == fork.log == [Left(*pair, "pit", "hero")]


@pytest.mark.parametrize(
    "runner",
    [
        (Mover((900, 0)),),
        (Bullet((900, 0)),),
        (Bullet((9000, 0)),),  # which ends at the far wall in the same tick
        (Steering(max_speed=900, target=(39, 2), mode=SteerMode.SEEK),),
    ],
    ids=["mover", "bullet", "spent bullet", "walker"],
)
@pytest.mark.parametrize("carried", [False, True])
def test_a_fast_body_sets_off_a_tripwire(game, runner, carried):
    g = game(None if Steering in map(type, runner) else Grid(np.ones((4, 40))), steering_plugin)
    wire = g.world.spawn(Position(15, 2), Collider(size=(0, 3), trigger=True, mask="fast"))
    (body,) = g.world.spawn_batch(1, Position(1, 2), *runner)
    if carried:
        body = g.world.spawn(Attached(body, (0, 1)))
    g.world.add(body, Collider(0.05, layer="fast"))
    g.step(3)
    assert g.story() == [("Entered", wire, body), ("Left", wire, body)]


def test_a_jump_crosses_nothing(game):
    g = game()
    wire = g.world.spawn(Collider(size=(0, 9), trigger=True))
    body = g.world.spawn(Position(-1, 0), Mover())
    g.world.spawn(Attached(body, (0, 2)), Collider())
    g.step()
    teleport(g.world, body, (1, 0))
    g.step()
    g.world.get(body, Position).x = -5
    g.step()
    assert g.story() == []
    g.world.get(body, Mover).velocity = (300, 0)
    g.step()
    assert [each[:2] for each in g.story()] == [("Entered", wire)] * 2 + [("Left", wire)] * 2


def test_a_slide_is_followed_round_its_turn(game):
    g = game(Grid(np.ones((10, 30))))
    at_the_turn = g.world.spawn(Position(10, 0.5), Collider(0.1, trigger=True))
    g.world.spawn(Position(11, 5), Collider(1, trigger=True))  # on the straight line from start to end
    player = g.world.spawn(Position(1, 9.5), Mover((600, -600)))
    g.step()
    assert g.xy(player) == pytest.approx((21, 0.5), abs=1e-3)
    assert g.story() == [("Entered", at_the_turn, player), ("Left", at_the_turn, player)]


def test_sliding_flush_along_a_trigger_is_silent(game):
    g = game(Grid(np.ones((3, 30))))
    g.world.spawn(Position(15, 2), Collider(size=(20, 2), trigger=True))
    g.world.spawn(Position(1, 0.5), Mover((7, -1)))
    g.step(120)
    assert g.story() == []


def test_a_heap_gives_every_pair(game):
    g = game()
    g.world.spawn_batch(40, Collider(trigger=True))
    g.world.spawn_batch(100, Collider())
    g.step(2)
    assert g.story() == [("Entered", a, b) for a in range(1, 41) for b in range(41, 141)]


def test_a_busy_game_survives_a_save_and_pairs_every_event(game, rubble):
    def build():
        return game(rubble(np.random.default_rng(0), 20, 0.08), *default_plugins())

    def play(app):
        world, rng = app.world, app.world.rng("play")
        movers = world.query(Mover)
        movers[Mover.velocity] = rng.normal(0, 20, (len(movers), 2))
        owner = int(rng.choice(movers.ids))
        world.spawn(
            Position(*world.get(owner, Position).xy), Bullet(rng.normal(0, 30, 2), 60, owner), Collider(0.1)
        )
        teleport(world, int(rng.choice(movers.ids)), rng.uniform(0, 20, 2))
        world.spawn(Attached(owner, (1, 0)), Collider(layer=f"aura{world.tick % 7}", trigger=True))

    rng, g = np.random.default_rng(0), build()
    g.scatter(rng, 30, 20, trigger=True, layer="zone")
    g.world.add(g.scatter(rng, 40, 20, 1, layer="unit"), Mover(), Health())
    for _ in range(15):
        play(g.app)
        g.step()
    assert_survives_save(g.app, lambda: build().app, 30, play=play)
    assert len(g.world.query(Mover)) < 40
    g.world.despawn(g.world.query(Position))
    g.step()
    turns = {}
    for event in g.log:
        if isinstance(event, Entered | Left):
            turns.setdefault(tuple(vars(event).values())[:4], []).append(type(event))
    assert len(turns) > 200 and all(each == [Entered, Left] * (len(each) // 2) for each in turns.values())


def test_shapes_and_conditions_can_be_written_in_yaml(game, tmp_path):
    (tmp_path / "rules.yaml").write_text("""
archetypes:
  pond:
    components:
      Collider: {size: [6, 1], angle: 90, trigger: true, layer: deep water, mask: duck goose}
  duck:
    components: {Mover: {velocity: [3, 0]}, Collider: {radius: 0.3, layer: duck}}
    brain: paddle
machines:
  paddle:
    states:
      dry: {transitions: [{to: wet, when: {in_trigger: water}}]}
      wet:
""")
    g = game(None, *default_plugins())
    add_vocabulary(g.app, conditions=[in_trigger])
    add_rules(g.app, tmp_path / "rules.yaml")
    spawn(g.world, "pond", Position(3, 2))
    ducks = g.world.batch([spawn(g.world, "duck", Position(0, y)) for y in (0, -2)])
    g.step(15)
    assert ducks[BrainFSM.state].tolist() == ["dry", "dry"]
    g.step(20)
    assert ducks[BrainFSM.state].tolist() == ["wet", "dry"]
