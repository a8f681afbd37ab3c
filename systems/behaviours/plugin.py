"""The doors into behaviours. The rest is imported only in a game that has some."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import ArrayLike

from rabble.components import Behaviour, Blend
from rabble.engine import App, Batch, InvalidValueError, Phase, World
from rabble.engine.signatures import check_callable
from rabble.systems.arguments import check_app
from rabble.systems.behaviours.state import Tracks, Trails, check_saved
from rabble.systems.movement import movement_plugin

if TYPE_CHECKING:
    from rabble.systems.behaviours.blending import Loan

Wisher: TypeAlias = Callable[[World, Batch], ArrayLike | tuple[ArrayLike, ArrayLike]]


class Blender:
    """A transient resource: the game's own behaviours, and what this tick's blend has to give back."""

    def __init__(self) -> None:
        self.custom: dict[type[Behaviour], Wisher] = {}
        self.loan: Loan | None = None


def blend_behaviours(world: World, dt: float) -> None:
    if len(world.query(Blend)):
        from rabble.systems.behaviours.blending import blend

        blender = world.resource(Blender)
        blender.loan = None
        blender.loan = blend(world, blender.custom)


def restore_steering(world: World, dt: float) -> None:
    blender = world.resource(Blender)
    if blender.loan is not None:
        loan, blender.loan = blender.loan, None
        loan.give_back(world)


def _drop_loan(world: World) -> None:
    world.resource(Blender).loan = None


def behaviours_plugin(app: App) -> None:
    """Blends each unit's behaviours with its journey, and has steering carry out the result."""
    check_app(app, "behaviours_plugin")
    app.require(movement_plugin)
    app.add_resource(Blender(), transient=True)
    app.add_resource(Tracks())
    app.add_resource(Trails())
    app.on_load(check_saved)
    app.on_restore(_drop_loan)
    # They share steering's label, so that what runs before or after it never sees the borrowed fields.
    app.add_system(blend_behaviours, phase=Phase.STEERING, label="steering", before="steering")
    app.add_system(restore_steering, phase=Phase.STEERING, label="steering", after="steering")


def add_behaviour(app: App, kind: type[Behaviour], wish: Wisher) -> None:
    """Have `wish(world, units)` give the velocities that the units with this behaviour would like."""
    check_app(app, "add_behaviour")
    given: Any = kind
    if not isinstance(given, type) or not issubclass(given, Behaviour) or given is Behaviour:
        raise TypeError(f"add_behaviour: expected a subclass of Behaviour, got {given!r:.60}")
    check_callable(wish, f"wish for add_behaviour({kind.__name__})", "world", "units")
    app.require(behaviours_plugin)
    custom = app.world.resource(Blender).custom
    if kind in custom:
        raise InvalidValueError(f"add_behaviour: {kind.__name__} already has a function")
    custom[kind] = wish
