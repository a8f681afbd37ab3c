"""What the skirmish makes of the controls that it shares with the battle."""

from functools import partial

import numpy as np

from rabble.components import Faction, Position, Steering
from rabble.demos.rts.armies import KINDS
from rabble.demos.rts.ui import hud
from rabble.demos.rts.ui.minimap import add_frame, covers
from rabble.demos.rts.ui.pen import MARGIN, Pen, Stroke
from rabble.demos.rts.ui.scheme import KEYS, Scheme
from rabble.demos.rts.ui.selection import selected, units_in
from rabble.demos.rts.ui.state import Box, Draft, Floats, Frame, Interface, Mask, player_commands
from rabble.demos.skirmish.state import BLUE, PLAYER, Match
from rabble.demos.skirmish.ui import (
    actions,
    alerts,
    card,
    details,
    ending,
    menus,
    minimap,
    orders,
    status,
    things,
    watching,
)
from rabble.demos.skirmish.ui.state import PANELS, Desk, is_over, shows_result
from rabble.engine import Batch, Vec2, World
from rabble.engine.graphics import Camera
from rabble.systems.fog import is_shown, shown_entities, shown_faction

_HOME_VIEW = (22.0, 12.5)  # cells from the middle to the edges
_WIDEST_DETAILS = 520
_PANEL_KEYS = ("cancel", "show help", "show menu")


class SkirmishScheme(Scheme):
    keys = KEYS | {
        "i": "idle",
        "period": "idle",
        "z": "army",
        "b": "producers",
        "j": "jump",
        "v": "fog next",
        "n": "show influence",
        "f10": "show menu",
    }
    fallen_kinds = (*KINDS, "peasant")
    minimap_size = (170, 170)
    starts_with_help = False

    def player_leads(self, world: World) -> bool:
        return world.resource(Match).players[BLUE] == PLAYER and not is_over(world)

    def identity(self, world: World) -> object:
        match = world.resource(Match)
        return dict(match.players), dict(match.homes)

    def show_overview(self, world: World) -> None:
        x, y = world.resource(Match).homes[BLUE]
        width, height = _HOME_VIEW
        world.resource(Camera).fit((x - width, y + 1.5 - height, x + width, y + 1.5 + height))

    def units(self, world: World) -> Batch:
        return things.shown_units(world)

    def in_view(self, world: World, points: Floats) -> Mask:
        return np.asarray(is_shown(world, points))

    def army(self, world: World) -> Batch:
        return things.fighters(world)

    def clicked(self, world: World, point: Vec2) -> Batch:
        return things.thing_at(world, point)

    def boxed(self, world: World, box: Box) -> Batch:
        """The player's units, or with none there the player's buildings. A spectator gets either side's."""
        for shown in (things.shown_units(world), things.shown_buildings(world)):
            found = units_in(things.of_team(world, shown) if player_commands(world) else shown, box)
            if found:
                return found
        return found

    def alike(self, world: World, thing: Batch, view: Box) -> Batch:
        if not thing.having(Faction):
            return thing
        shown = things.shown_units(world) if thing.having(Steering) else things.shown_buildings(world)
        among = units_in(things.of_team(world, shown, str(thing[Faction.name][0])), view)
        return among.where(np.equal(things.kinds_of(world, among), things.kinds_of(world, thing)))

    def selectable(self, world: World, candidates: Batch) -> Batch:
        """Of one side, the player's if any are; and units, if any are, and not buildings."""
        if not (side := candidates.having(Position)):
            return side
        own = things.of_team(world, side)
        side = own if own and player_commands(world) else shown_entities(world, own or side)
        side = side.having(Faction) or world.batch(side.ids[:1])
        return side.having(Steering) or side

    def obedient(self, world: World, selected: Batch) -> Batch:
        return things.of_team(world, selected.having(Steering))

    def order_on(self, world: World, units: Batch, draft: Draft, queue: bool) -> Batch:
        return orders.order_on(world, units, draft, queue)

    def take_click(self, world: World, point: Vec2, on_field: bool, shift: bool) -> bool:
        return player_commands(world) and orders.take_click(world, point, on_field, shift)

    def action_of(self, world: World, key: str) -> str | None:
        action = self.keys.get(key)
        if world.resource(Interface).shown & PANELS or shows_result(world):
            return action if action in _PANEL_KEYS else None
        if action in ("fog next", "show influence") and player_commands(world):
            return None
        return next((entry.action for entry in card.entries(world) if entry.key == key), action)

    def act(self, world: World, action: str, shift: bool) -> bool:
        return actions.act(world, action, shift)

    def shows(self, world: World) -> object:
        desk, interface = world.resource(Desk), world.resource(Interface)
        news = alerts.fresh_alerts(world), alerts.refusal(world)
        ordered = desk.purchases, len(desk.ordered_workers), len(interface.sent)
        result = shows_result(world) and (interface.mouse,)
        return news, result, shown_faction(world), desk.condemned, len(interface.groups), ordered

    def lay_out(self, world: World, pen: Pen, frame: Frame) -> list[Stroke]:
        interface, playing, chosen = world.resource(Interface), player_commands(world), selected(world)
        hud.add_pace(world, pen)
        status.add_stock(world, pen)
        status.add_menu_buttons(world, pen)
        status.add_prompt(world, pen)
        add_frame(world, pen)
        map_left, map_top, map_right, _ = (side / pen.scale for side in covers(world))
        left, bottom = max(map_right, 180) + 8, pen.height - MARGIN
        right = pen.width - MARGIN - 8 - (card.WIDTH if playing else watching.WIDTH)
        left = max(left, right - _WIDEST_DETAILS)
        alerts.add_alerts(world, pen, map_left, map_top - 8 - 30 * playing)
        if chosen:
            foot = bottom - watching.REPLAY_BAR * interface.watching
            details.add_details(world, pen, chosen, (left, foot - card.HEIGHT, right, foot))
        if playing:
            status.add_shortcuts(world, pen, map_left, max(map_right, 180), map_top - 5)
            status.add_groups(world, pen, left, right, bottom - (card.HEIGHT + 5) * bool(chosen))
            if offered := card.entries(world):
                top = card.add_card(world, pen, offered)
                hovered = interface.mouse and pen.action_at(interface.mouse)
                for entry in (each for each in offered if each.action == hovered):
                    card.add_tip(world, pen, entry, top - 6)
        else:
            watching.add_spectator_panels(world, pen)
        pings = partial(alerts.draw_pings, world)
        return [pen.draw, *minimap.picture(world, frame.troops), pings, *_lay_out_panel(world, pen.above())]


def _lay_out_panel(world: World, pen: Pen) -> list[Stroke]:
    """What lies over all else."""
    shown = world.resource(Interface).shown
    if "menu" in shown:
        menus.add_menu(world, pen)
    elif "help" in shown:
        menus.add_help(world, pen)
    elif shows_result(world):
        return [pen.draw, *ending.add_result(world, pen)]
    else:
        return []
    return [pen.draw]
