"""The controller that lets a neural choice turn and drive a unit."""

from collections.abc import Callable, Mapping

import numpy as np

from rabble.components import Facing, Helm, NeuralPilot
from rabble.components.controllers import NO_WISH
from rabble.components.space import FAR
from rabble.engine import App, Batch, InvalidValueError, NotFoundError, World
from rabble.engine.errors import suggest
from rabble.systems.arguments import check_app
from rabble.systems.callbacks import Mask
from rabble.systems.choices import Choice
from rabble.systems.controllers import add_controller, helm
from rabble.systems.neural.choice import NeuralChoice

HELM = ("turn", "pace", "sideways", "done")


class Pilots:
    """A transient resource. `written` gives the choices in the game's files."""

    def __init__(self) -> None:
        self.by_name: dict[str, NeuralChoice] = {}
        self.written: Callable[[World], Mapping[str, Choice]] = lambda _: {}


def pilots_plugin(app: App) -> None:
    app.add_resource(Pilots(), transient=True)
    add_controller(app, NeuralPilot, _run_pilots)


def add_pilot(app: App, choice: NeuralChoice) -> None:
    """Let a `NeuralPilot` name this choice."""
    check_app(app, "add_pilot")
    if not isinstance(choice, NeuralChoice):
        raise TypeError(f"add_pilot: expected a NeuralChoice, got {choice!r:.60}")
    if trouble := trouble_with(choice):
        raise InvalidValueError(f"add_pilot: {trouble}")
    app.require(pilots_plugin)
    app.world.resource(Pilots).by_name[choice.name] = choice


def trouble_with(choice: NeuralChoice) -> str:
    """Why it cannot be a pilot, or nothing."""
    for name in choice.names:
        if name not in HELM and name not in choice.writes:
            return (
                f"a pilot has no use for the output {name!r} of {choice.name}, which is not in its `writes`. "
                + suggest(name, HELM)
            )
    return ""


def pilots_of(world: World) -> dict[str, NeuralChoice]:
    pilots: Pilots = world._resources.get(Pilots) or Pilots()
    written = {name: each for name, each in pilots.written(world).items() if isinstance(each, NeuralChoice)}
    return pilots.by_name | written


def _run_pilots(world: World, units: Batch) -> Mask:
    known, done = pilots_of(world), np.zeros(len(units), np.bool_)
    codes = world.array(NeuralPilot.choice).take(units.rows)
    waiting = np.ones(len(units), np.bool_)
    while waiting.any():  # in the order of their first units, since codes depend on history
        first = int(waiting.argmax())
        name, chosen = world.get(units.ids[first], NeuralPilot).choice, codes == codes[first]
        if name not in known:
            raise NotFoundError(
                f"Entity {units.ids[first]} has the pilot {name!r:.60}, which neither add_pilot nor "
                f"the rules give. {suggest(name, known)}"
            )
        done[chosen] = _pilot(world, known[name], units.where(chosen))
        waiting &= ~chosen
    return done


def _pilot(world: World, choice: NeuralChoice, units: Batch) -> Mask | bool:
    for kind in choice.needs:
        if len(units.having(kind)) < len(units):
            world.add(units.where(~world.present(kind).take(units.rows)), kind())
    values = choice._values(world, units, choice.names)
    asked = {name: row for name, row in zip(choice.names, values, strict=True) if name not in choice.writes}
    heading = units[Facing.angle].astype(np.float64)
    if "turn" in asked:
        units[Helm.heading] = heading = heading + asked["turn"].clip(-1, 1) * helm.most_turn(world, units)
    elif "pace" in asked or "sideways" in asked:  # left alone, a walker would turn to face the way it goes
        units[Helm.heading] = np.where(units[Helm.heading] < NO_WISH, units[Helm.heading], heading)
    if "sideways" in asked:
        ahead, right = asked.get("pace", 0.0), asked["sideways"]
        units[Helm.course] = heading + np.arctan2(right, ahead)
        asked["pace"] = np.sqrt(ahead * ahead + right * right)
    if "pace" in asked:
        units[Helm.speed] = (asked["pace"] * helm.usual_speed(world, units)).clip(-FAR, FAR)
    choice._write(units, values)
    return asked["done"] > 0.5 if "done" in asked else False
