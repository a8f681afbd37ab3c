"""What the battle makes of the shared controls."""

import zlib

from rabble.components import Position
from rabble.demos.rts.armies import BLUE, RED, army
from rabble.demos.rts.art import art_plugin
from rabble.demos.rts.commander import Bots
from rabble.demos.rts.outcome import Battle
from rabble.demos.rts.ui import hud, minimap, notices
from rabble.demos.rts.ui.commanding import escort_friend
from rabble.demos.rts.ui.pen import Pen, Stroke
from rabble.demos.rts.ui.plugin import add_interface
from rabble.demos.rts.ui.scheme import KEYS, Scheme
from rabble.demos.rts.ui.selection import unit_at, units_in
from rabble.demos.rts.ui.state import Box, Draft, Frame, Interface
from rabble.demos.rts.ui.view import show_armies
from rabble.engine import App, Batch, Grid, Vec2, World


def ui_plugin(app: App) -> None:
    """Adds the controls, the effects, the overlays and the HUD."""
    app.require(art_plugin)
    app.add_resource(minimap.Painted(), transient=True)
    app.after_tick(app.add_resource(hud.Timings(), transient=True).note)
    add_interface(app, BattleScheme())


class BattleScheme(Scheme):
    keys = KEYS | {
        "q": "all soldier",
        "e": "all archer",
        "w": "all elephant",
        "t": "show times",
        "v": "show sight",
        "f": "show flow",
        "b": "show states",
    }

    def player_leads(self, world: World) -> bool:
        return BLUE not in world.resource(Bots).attack_from

    def identity(self, world: World) -> object:
        return world.grid and world.grid.derived(_digest), dict(world.resource(Battle).raised)

    def show_overview(self, world: World) -> None:
        show_armies(world)

    def clicked(self, world: World, point: Vec2) -> Batch:
        return unit_at(world, army(world, BLUE), point)

    def boxed(self, world: World, box: Box) -> Batch:
        return units_in(army(world, BLUE), box)

    def order_on(self, world: World, units: Batch, draft: Draft, queue: bool) -> Batch:
        if draft.kind == "move" and draft.pressed_at is not None:
            if enemy := unit_at(world, army(world, RED), draft.point):
                draft.kind, draft.point = "attack", tuple(enemy[Position.xy][0].tolist())
            elif escort_friend(world, units, draft.point, queue):
                return world.batch([])
        return units

    def lay_out(self, world: World, pen: Pen, frame: Frame) -> list[Stroke]:
        interface = world.resource(Interface)
        hud.add_strengths(world, pen, frame.troops)
        hud.add_selection(world, pen, frame.troops)
        hud.add_switches(world, pen, frame.legends)
        hud.add_pace(world, pen)
        if interface.in_window or "times" in interface.shown:  # else the same game gives the same picture
            hud.add_times(world, pen)
        minimap.add_frame(world, pen)
        notices.add_prompt(world, pen)
        if "help" in interface.shown:
            notices.add_help(world, pen)
        else:
            notices.add_result(world, pen, frame.troops)
        return [pen.draw, *minimap.picture(world, frame.troops)]


def _digest(grid: Grid) -> object:
    return grid.costs.shape, zlib.crc32(grid.costs.tobytes())
