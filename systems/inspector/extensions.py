"""Panels and overlays, and how a plugin adds its own."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, get_args

from rabble.engine import App, InvalidValueError, NotFoundError, World
from rabble.engine.errors import suggest
from rabble.engine.graphics import Canvas
from rabble.engine.signatures import check_callable
from rabble.systems.inspector.inspection import Inspection

Place = Literal["left", "left_bottom", "right", "right_bottom", "bottom"]
PLACES: tuple[Place, ...] = get_args(Place)


@dataclass(frozen=True)
class Panel:
    title: str
    draw: Callable[[Inspection], None]
    place: Place = "right"
    shown: bool = True


@dataclass(frozen=True)
class Overlay:
    name: str
    draw: Callable[[Inspection, Canvas], None]
    shown: bool = False


@dataclass
class Extensions:
    """A transient resource: what an app's plugins added."""

    panels: dict[str, Panel] = field(default_factory=dict)
    overlays: dict[str, Overlay] = field(default_factory=dict)


def add_panel(
    app: App, title: str, draw: Callable[[Inspection], None], *, place: Place = "right", shown: bool = True
) -> None:
    """Have `draw(inspection)` fill a panel with Dear ImGui's widgets, for each frame in which it is seen."""
    check_callable(draw, "panel", "inspection")
    if place not in PLACES:
        raise NotFoundError(f"add_panel: there is no place {place!r:.60}. {suggest(str(place), PLACES)}")
    _check_name("panel", title, title in list(extensions(app.world).panels))
    app.require(_keep_extensions)
    extensions(app.world).panels[title] = Panel(title, draw, place, bool(shown))


def add_overlay(
    app: App, name: str, draw: Callable[[Inspection, Canvas], None], *, shown: bool = False
) -> None:
    """Have `draw(inspection, canvas)` draw over the game, while the inspector has it switched on."""
    check_callable(draw, "overlay", "inspection", "canvas")
    _check_name("overlay", name, name in list(extensions(app.world).overlays))
    app.require(_keep_extensions)
    extensions(app.world).overlays[name] = Overlay(name, draw, bool(shown))


def extensions(world: World) -> Extensions:
    return world.resource(Extensions) if Extensions in world._resources else Extensions()


def _keep_extensions(app: App) -> None:
    app.add_resource(Extensions(), transient=True)


def _check_name(kind: str, name: object, is_taken: bool) -> None:
    if not isinstance(name, str) or not name.strip():
        raise InvalidValueError(f"add_{kind}: expected a name for the {kind}, got {name!r:.60}.")
    if is_taken:
        raise InvalidValueError(f"add_{kind}: this app already has one named {name!r}.")
