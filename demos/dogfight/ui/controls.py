"""Turns the keyboard into commands."""

from rabble.demos.dogfight.commands import Fly, OrderWing, Restart
from rabble.demos.dogfight.state import DIFFICULTIES, Mission, Player, Stick, Task
from rabble.demos.dogfight.ui.state import Interface
from rabble.engine import World
from rabble.engine.graphics import Controls, Playback

_LAUNCH = ("space", "enter", "left", "right", "up", "down", "w", "a", "s", "d")


def read_controls(world: World, controls: Controls) -> None:
    interface, playback = world.resource(Interface), world.resource(Playback)
    if controls.pressed("f10"):
        controls.quit()
    if controls.pressed("b"):
        interface.brains = not interface.brains
    if interface.watching:  # a replay's viewer has its own keys for time
        return
    mission = world.resource(Mission)
    at_rest = playback.paused or bool(mission.outcome)  # so that a slip of the finger costs no fight
    for number, name in enumerate(DIFFICULTIES, 1):
        if controls.pressed(str(number)) and at_rest:
            _restart(world, name)
    if controls.pressed("r") and at_rest:
        _restart(world, mission.difficulty)
    if interface.briefing:
        launched = any(controls.pressed(key) for key in _LAUNCH)
        interface.briefing = 0 if launched else max(interface.briefing - controls.dt, 0)
        playback.paused = interface.briefing > 0
    elif controls.pressed("p") or controls.pressed("escape"):
        playback.paused = not playback.paused
    if playback.paused:
        return
    if controls.pressed("tab"):
        world.send(OrderWing(Task.DOGFIGHT if mission.wing == Task.BOMB else Task.BOMB))
    _fly(world, controls)


def _restart(world: World, difficulty: str) -> None:
    world.send(Restart(difficulty))
    world.resource(Interface).briefing = 0
    world.resource(Playback).paused = False  # or the command would wait


def _fly(world: World, controls: Controls) -> None:
    def down(*keys: str) -> bool:
        return any(controls.held(key) or controls.pressed(key) for key in keys)

    wanted = Fly(down("right", "d") - down("left", "a"), down("up", "w") - down("down", "s"), down("space"))
    # Compared with the ship, and not with the last frame, so that a new or a loaded ship heeds held keys.
    for ship in world.query(Player, Stick):
        stick = world.get(ship, Stick)
        if wanted != Fly(stick.turn, stick.throttle, stick.fire):
            world.send(wanted)
