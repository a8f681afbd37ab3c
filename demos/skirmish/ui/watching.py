"""For a spectator: whose fog is shown, and what each commander has in mind."""

import numpy as np

from rabble.demos.rts.art import TEAM_COLORS
from rabble.demos.rts.ui.pen import DIM, GOLD, MARGIN, TEAM_TEXT, TEXT, Pen
from rabble.demos.rts.ui.state import player_commands
from rabble.demos.skirmish.state import PLAYER, RUSH, TEAMS, Match
from rabble.demos.skirmish.ui.state import Desk
from rabble.demos.skirmish.ui.widgets import SMALL, clipped, minutes
from rabble.engine import World
from rabble.engine.graphics import Camera, Canvas
from rabble.systems.strategy import Commander, Staff

WIDTH = 290
_NOTES = 6


def commanders(world: World) -> list[Commander]:
    """Those of the sides whose view is shown."""
    viewer, players = world.resource(Desk).fog_of, world.resource(Match).players
    led = [team for team in TEAMS if players[team] not in (PLAYER, RUSH) and viewer in (None, team)]
    return [world.resource(Staff).commanders[team] for team in led]


def add_spectator_panels(world: World, pen: Pen) -> None:
    right, bottom, viewer = pen.width - MARGIN, pen.height - MARGIN, world.resource(Desk).fog_of
    left = right - WIDTH
    pen.panel((left, bottom - 38, right, bottom))
    pen.text("V", left + 14, bottom - 19, GOLD, align=0.5)
    pen.text("View of", left + 25, bottom - 19)
    for place, team in enumerate((None, *TEAMS)):
        x = left + 86 + 67 * place
        pen.button((x, bottom - 32, x + 63, bottom - 6), f"fog {team or 'all'}", lit=team == viewer)
        pen.text((team or "all").title(), x + 31, bottom - 19, TEAM_TEXT.get(team or "", TEXT), align=0.5)
    bottom -= 44
    for commander in reversed(commanders(world)):
        bottom = _add_commander(pen, commander, left, bottom) - 6


def _add_commander(pen: Pen, commander: Commander, left: float, bottom: float) -> float:
    right, team = left + WIDTH, commander.faction
    top = bottom - 62 - 16 * (len(commander.effort) + _NOTES)
    pen.panel((left, top, right, bottom))
    pen.text(f"{team.title()}, {commander.level}", left + 10, top + 17, TEAM_TEXT[team], 18)
    plan = commander.army
    odds = f"strength {plan.own_strength:,.0f} to {plan.enemy_strength:,.0f} seen"
    pen.text(odds, right - 10, top + 19, DIM, SMALL, align=1)
    y = top + 26
    for purpose, share in commander.effort.items():
        y += 16
        pen.text(purpose, left + 10, y, TEXT, SMALL)
        pen.bar((left + 92, y - 4, right - 46, y + 4), share, TEAM_COLORS[team])
        pen.text(f"{share:.0%}", right - 10, y, TEXT, SMALL, align=1)
    pen.fill((left + 10, y + 14, right - 10, y + 15), 0x8C764870)
    y += 12
    for note in commander.log[-_NOTES:]:
        y += 16
        pen.text(minutes(note.seconds), left + 40, y, DIM, SMALL, align=1)
        pen.text(clipped(pen, note.text, WIDTH - 56, SMALL), left + 48, y, TEXT, SMALL)
    return top


def draw_rallies(world: World, canvas: Canvas) -> None:
    """A banner where each commander gathers its army."""
    if not player_commands(world):
        scale = max(0.6, 12 / world.resource(Camera).zoom)
        for commander in commanders(world):
            if commander.army.rally is not None:
                place = np.add(commander.army.rally, np.multiply((1.05, -1.575), scale))
                canvas.sprites(f"{commander.faction}/banner", place, scale=scale, tint=0xFFFFFFC0)
