import numpy as np
import pytest

from rabble.components import BrainFSM, Faction, Position, Relations, Stance, Think
from rabble.engine import App, InvalidValueError
from rabble.systems.decision import State, StateMachine, add_brains, tell, tell_nearby


def listeners(count):
    heard = []

    def listen(unit, text):
        heard.append((unit.world.tick, unit.id, text, unit[Think.sender]))

    app = App()
    add_brains(app, StateMachine("m", State("a", message=listen)))
    return app, app.world.spawn_batch(count, BrainFSM("m"), Position(), Think(5)), heard


def test_delayed_messages_arrive_on_their_tick_in_the_order_sent():
    app, _, heard = listeners(3)
    tell(app.world, [2, 3], "slow", delay=0.1, sender=[1, 2])
    tell(app.world, 1, "now")
    app.step(2)
    app.world.despawn(3)
    tell(app.world, 2, "quick", delay=1 / 30)
    app.step(9)
    assert heard == [(0, 1, "now", 0), (3, 2, "slow", 1), (3, 2, "quick", 0)]


@pytest.mark.parametrize("stance", [*Stance, None])
def test_those_nearby_are_told_once_by_the_nearest_sender_as_brute_force_says(stance):
    rng = np.random.default_rng(4)
    app, units, heard = listeners(150)
    relations, senders = app.world.resource(Relations), units.ids[::9]
    relations.set("red", "green", Stance.FRIENDLY, mutual=False)
    relations.set("red", "blue", Stance.NEUTRAL)
    app.world.add(units, Faction())
    units[Position.xy] = rng.uniform(0, 30, (150, 2))
    units[Faction.name] = names = rng.choice(["red", "green", "blue"], 150)
    tell_nearby(app.world, senders, "hey", 5, stance=stance)
    app.step()
    expected, places = [], units[Position.xy]
    for entity in units:
        callers = [
            (distance, each)
            for each in senders.tolist()
            if each != entity
            and (distance := np.linalg.norm(places[each - 1] - places[entity - 1])) <= 5
            and stance in (None, relations.get(names[each - 1], names[entity - 1]))
        ]
        expected += [(0, entity, "hey", min(callers)[1])] if callers else []
    assert heard == expected and len(heard) > 10


def test_units_without_factions_hear_one_another():
    app, units, heard = listeners(3)
    units[Position.x] = [0, 2, 9]
    tell_nearby(app.world, 1, "hey", 3, delay=1)
    tell_nearby(app.world, 3, "anyone?", 3)
    app.step(31)
    assert heard == [(30, 2, "hey", 1)]


@pytest.mark.parametrize(
    ("send", "text"),
    [
        (lambda app: tell(app, 1, "hey"), "Give app.world"),
        (lambda app: tell(app.world, 1, "hey", delay=-1), "seconds from 0"),
        (lambda app: tell(app.world, 1, Position), "got its class"),
        (lambda app: tell(app.world, [1, 2, 3], "hey", sender=[1, 2]), "one for each of 3"),
        (lambda app: tell_nearby(app.world, 1, 5, "hey"), "a distance from 0"),
        (lambda app: tell_nearby(app.world, 1, "hey", 5, stance="pals"), "a Stance or None"),
    ],
)
def test_bad_messages_are_refused(send, text):
    with pytest.raises((InvalidValueError, TypeError), match=text):
        send(listeners(3)[0])
