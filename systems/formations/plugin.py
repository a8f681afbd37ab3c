"""The formation systems. They import the rest only in a game that has a formation."""

import numpy as np

from rabble.components import Destination, Formation, InFormation, LeftFormation, Steering, Travel
from rabble.components.formation import Duty
from rabble.engine import App, Batch, Phase, World
from rabble.systems.arguments import check_app
from rabble.systems.formations.orders import MoveInFormation, obey
from rabble.systems.formations.shapes import shapes_plugin
from rabble.systems.formations.state import Marches, check_saved
from rabble.systems.navigation import stop


def march(world: World, dt: float) -> None:
    if groups := world.query(Formation):
        from rabble.systems.formations.marching import lead_formations

        lead_formations(world, groups, dt)


def report_marches(world: World, dt: float) -> None:
    if groups := world.query(Formation):
        from rabble.systems.formations.marching import report

        report(world, groups)


def face_the_march(world: World, dt: float) -> None:
    if groups := world.query(Formation):
        from rabble.systems.formations.marching import face

        face(world, groups)


def _release(world: World, members: Batch) -> None:
    members = members.having(Steering, Destination)
    untouched = members.where(members[Steering.pace] == members[InFormation.set_pace])
    untouched[Steering.pace] = untouched[InFormation.own_pace]
    # Those with no other order would walk on to wherever they were last steered.
    unordered = members.where(members[Destination.led])
    unordered[Destination.led] = False
    busy = (unordered[Destination.status] == Travel.MOVING) | (unordered[InFormation.duty] != Duty.SETTLED)
    stop(world, unordered.where(busy))


def _disband(world: World, groups: Batch) -> None:
    offsets = world.resource(Marches).offsets
    for group in groups:
        offsets.pop(group, None)
    for kind in (InFormation, LeftFormation):
        units = world.query(kind)
        world.remove(units.where(np.isin(units[kind.formation], groups.ids)), kind)


def formations_plugin(app: App) -> None:
    """Marches units in formation, and handles `MoveInFormation`."""
    check_app(app, "formations_plugin")
    app.require(shapes_plugin)
    app.add_resource(Marches())
    app.on_load(check_saved)
    app.on_remove(InFormation, _release)
    app.on_remove(Formation, _disband)
    app.add_command(MoveInFormation, obey)
    app.add_system(march, phase=Phase.NAVIGATION, before="navigation", label="formations")
    app.add_system(report_marches, phase=Phase.NAVIGATION, after="navigation", label="formations")
    app.add_system(face_the_march, phase=Phase.STEERING, after="steering")
