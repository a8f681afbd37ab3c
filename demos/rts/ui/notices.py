"""What is shown in the middle of the screen: help, prompts and the result."""

import math

import numpy as np

from rabble.demos.rts.armies import BLUE, RED
from rabble.demos.rts.commander import Bots
from rabble.demos.rts.outcome import Battle
from rabble.demos.rts.ui.pen import AIM_COLORS, DIM, GOLD, HELP_ACTION, TEAM_TEXT, TEXT, Pen
from rabble.demos.rts.ui.state import Interface, player_commands
from rabble.demos.rts.ui.troops import Troops
from rabble.engine import World
from rabble.engine.graphics import Playback

_SELECTING = (
    ("Drag, click", "Select; Shift adds"),
    ("Double-click", "All of that kind in view"),
    ("Q,  E,  W", "Soldiers, archers, elephants"),
    ("Ctrl+A", "The whole army"),
    ("Ctrl+1,  1", "Make a group, recall it"),
)
_LOOKING = (("Wheel", "Zoom"), ("Arrows, screen edge", "Pan; so does a middle drag"))
_SHOWING = (
    ("V,  F,  B", "Sight, flow field, states"),
    ("T", "Time per phase"),
    ("H,  F10", "This help, quit"),
)
_REPLAY_HELP = (_SELECTING, (*_LOOKING, ("C", "See the selection")), _SHOWING)
_HELP = (
    _SELECTING,
    (
        ("Right-click", "Move, attack, or follow"),
        ("Right-drag", "Form up, facing that way"),
        ("A or P, then click", "Attack-move, patrol"),
        ("S,  D", "Stop, hold ground"),
        ("Shift + an order", "Add it to the queue"),
        ("G", "Choose a formation"),
    ),
    (
        *_LOOKING,
        ("C,  Home", "See the selection, the armies"),
        ("Space,  +,  -", "Pause, faster, slower"),
        ("F5,  F9", "Save, load"),
    ),
    _SHOWING,
)


def outcome(world: World) -> tuple[str, int] | None:
    """The headline once the battle is over, and its colour."""
    winner = world.resource(Battle).winner
    if not winner:
        return None
    if winner not in TEAM_TEXT:
        return "DRAW", TEXT
    if not player_commands(world):
        return f"{winner.upper()} WINS", TEAM_TEXT[winner]
    return ("VICTORY", GOLD) if winner == BLUE else ("DEFEAT", TEAM_TEXT[RED])


def add_result(world: World, pen: Pen, troops: Troops) -> None:
    if (headline := outcome(world)) is None:
        return
    battle, x, y = world.resource(Battle), pen.width / 2, pen.height * 0.26
    in_window = world.resource(Interface).in_window
    pen.panel((x - 290, y - 62, x + 290, y + 62 + 22 * in_window))
    if in_window:
        pen.text("Press F10 to quit", x, y + 64, DIM, align=0.5)
    pen.text(headline[0], x, y - 16, headline[1], 56, align=0.5)
    detail = "Both armies have fallen"
    if battle.winner in troops.teams:
        standing = np.count_nonzero(troops.teams[battle.winner])
        detail = (
            f"{battle.winner.title()} holds the field with {standing:,} of {battle.raised[battle.winner]:,}"
        )
        for side in (-1, 1):
            pen.icon(f"{battle.winner}/banner", x + 226 * side, y, 0.55)
    pen.text(detail, x, y + 36, TEXT, 18, align=0.5)


def add_prompt(world: World, pen: Pen) -> None:
    wait = (world.resource(Bots).attack_from.get(RED, 0) - world.tick) * world.dt
    if world.resource(Interface).drilling:
        text, color = "Drilling the troops...", GOLD
    elif aiming := world.resource(Interface).aiming:
        text, color = f"Click where to {aiming}", AIM_COLORS[aiming]
    elif world.resource(Playback).paused:
        text, color = "Paused", GOLD
    elif 0 < wait < 600 and not world.resource(Battle).winner:
        text, color = f"Red marches in {math.ceil(wait)}", TEXT
    else:
        return
    pen.fill((pen.width / 2 - 104, 54, pen.width / 2 + 104, 82), 0x171A21D0)
    pen.text(text, pen.width / 2, 68, color, 18, align=0.5)


def add_help(world: World, pen: Pen) -> None:
    watching = world.resource(Interface).watching
    parts = _REPLAY_HELP if watching else _HELP
    height = 84 + sum(pen.row * len(part) + 10 for part in parts)
    x, y = pen.width / 2, (pen.height - height) / 2
    pen.panel((x - 186, y, x + 186, y + height), HELP_ACTION)
    title = "Lead blue, and destroy red" if player_commands(world) else "Bots lead both armies"
    if world.resource(Interface).watching:
        title = "A replay"
    pen.text("A replay" if watching else title, x, y + 26, GOLD, 18, align=0.5)
    y += 48
    for part in parts:
        pen.fill((x - 170, y, x + 170, y + 1), 0x8C764870)
        keys, meanings = zip(*part, strict=True)
        pen.lines(keys, x - 168, y + 15, GOLD)
        pen.lines(meanings, x - 24, y + 15)
        y += pen.row * len(part) + 10
    pen.text("Click to close", x, y + 16, DIM, align=0.5)
