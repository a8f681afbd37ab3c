"""What the player is shown of the director: a warning of each peak, and on a key its curve."""

from dataclasses import dataclass

from rabble.components import Difficulty
from rabble.demos.topdown import notify
from rabble.demos.zombies.chart import PHASES, draw_pacing
from rabble.engine import App, World
from rabble.engine.audio import Audio
from rabble.engine.graphics import Canvas, Controls, Hud
from rabble.systems.director import PacingPhase, PacingPhaseChanged, PacingState

_KEYS = ("tab", "pad_y")
_OVER_THE_HUD = 110
_RED, _GREEN = 0xFF5A4EFF, 0x7BE495FF


@dataclass
class Overlay:
    """A transient resource."""

    shown: bool = False


def status(world: World) -> str:
    level, phase = world.resource(Difficulty).level, PHASES[world.resource(PacingState).phase]
    return f"Level {level:.1f}, {phase}\nTab: the director"


def read_keys(world: World, controls: Controls) -> None:
    world.resource(Overlay).shown ^= any(map(controls.pressed, _KEYS))


def _draw(world: World, canvas: Canvas) -> None:
    if world.resource(Overlay).shown:
        scale = Hud.scale_for(canvas.size)
        box = 16 * scale, 66 * scale, 486 * scale, 456 * scale
        draw_pacing(world, canvas.screen, box, max(round(12 * scale), 6))


def _announce(app: App) -> None:
    world = app.world
    for change in world.events(PacingPhaseChanged):
        if change.phase is PacingPhase.PEAK:
            notify(world, "The horde is on you", _RED)
            world.resource(Audio).play("roar")
        elif change.phase is PacingPhase.RELAX:
            notify(world, "It has gone quiet. Look for supplies", _GREEN)


def overlay_plugin(app: App) -> None:
    app.add_resource(Overlay(), transient=True)
    app.add_controls(read_keys)
    app.add_draw(_draw, order=_OVER_THE_HUD)
    app.after_tick(_announce)
