"""The help and the menu, which hold the game still while they are up."""

from rabble.demos.rts.ui.pen import DIM, GOLD, HELP_ACTION, Pen
from rabble.demos.rts.ui.state import Interface, player_commands
from rabble.demos.skirmish.ui.state import PANELS, Desk
from rabble.demos.skirmish.ui.widgets import add_button
from rabble.engine import World
from rabble.engine.graphics import Controls, Playback

_SELECTING = (
    ("Drag, click", "Select; Shift adds"),
    ("Double-click", "All of that kind in view"),
    ("I,  Shift+I", "Next idle peasant, all of them"),
    ("Z", "The whole army"),
    ("Home,  B", "Next hall, next workshop"),
    ("Ctrl+1,  1", "Make a group, recall it"),
)
_WORKING = (
    ("Q W E R T Y", "Build, train or research"),
    ("Shift + those", "Train five; place several"),
    ("Right-click", "Gather, build, repair, board"),
    ("  with a boat", "Land the troops there"),
    ("  with a building", "Set its rally point"),
    ("X,  Delete twice", "Cancel a job, raze"),
)
_FIGHTING = (
    ("Right-click", "Move, attack, or follow"),
    ("Right-drag,  G", "Form up; choose the formation"),
    ("A or P, then click", "Attack-move, patrol"),
    ("S,  D", "Stop, hold ground"),
    ("Shift + an order", "Add it to the queue"),
    ("J", "Jump to the last alert"),
)
_LOOKING = (
    ("Wheel", "Zoom"),
    ("Arrows, screen edge", "Pan; so does a middle drag"),
    ("C", "See the selection"),
    ("Space,  +,  -", "Pause, faster, slower"),
    ("F5,  F9", "Save, load"),
    ("H,  F10,  M", "This help, the menu, mute"),
)
_WATCHING = (
    ("V", "All, blue's view, red's view"),
    ("N", "Who holds the ground"),
    ("Click", "See what a thing is doing"),
    ("J", "Jump to the last fight"),
    ("Home", "The next hall"),
)
_COLUMN = 380


def hold_game(world: World, controls: Controls) -> None:
    desk, playback = world.resource(Desk), world.resource(Playback)
    if world.resource(Interface).shown & PANELS:
        if desk.paused_before is None:
            desk.paused_before = playback.paused
        playback.paused = True
    elif desk.paused_before is not None:
        playback.paused, desk.paused_before = desk.paused_before, None


def add_help(world: World, pen: Pen) -> None:
    parts: dict[str, tuple[tuple[str, str], ...]]
    if player_commands(world):
        title = "Gather, build, raise an army, and destroy every red building"
        parts = {"Selecting": _SELECTING, "Working": _WORKING, "Fighting": _FIGHTING, "The view": _LOOKING}
    elif world.resource(Interface).watching:
        title, parts = "A replay", {"Watching": _WATCHING[:-2], "The view": _LOOKING[:3]}
    else:
        title, parts = "A side loses with its last building", {"Watching": _WATCHING, "The view": _LOOKING}
    part_height = 40 + 6 * pen.row
    height = 82 + part_height * len(parts) // 2
    left, top = pen.width / 2 - _COLUMN - 10, (pen.height - height) / 2 - 30
    pen.fill(box := (left, top, pen.width - left, top + height), 0x171A21FF)
    pen.panel(box, HELP_ACTION)
    pen.text(title, pen.width / 2, top + 26, GOLD, 18, align=0.5)
    for place, (name, rows) in enumerate(parts.items()):
        x, y = left + 22 + _COLUMN * (place % 2), top + 58 + part_height * (place // 2)
        pen.text(name, x, y, DIM)
        pen.fill((x, y + 11, x + _COLUMN - 24, y + 12), 0x8C764870)
        keys, meanings = zip(*rows, strict=True)
        pen.lines(keys, x, y + 26, GOLD)
        pen.lines(meanings, x + 146, y + 26)
    pen.text("Click to close", pen.width / 2, top + height - 18, DIM, align=0.5)


def add_menu(world: World, pen: Pen) -> None:
    choices = {"show menu": "Resume", "show help": "Help"}
    if player_commands(world):
        choices["resign"] = "Resign"
    if not world.resource(Interface).watching:
        choices |= {"play": "New map", "title": "Main menu"}
    choices["quit"] = "Quit"
    middle, height = pen.width / 2, 74 + 48 * len(choices)
    top = (pen.height - height) / 2 - 30
    pen.fill((0, 0, pen.width, pen.height), 0x07080B90)
    pen.claim((0, 0, pen.width, pen.height), "show menu")
    pen.panel((middle - 140, top, middle + 140, top + height))
    pen.text("Paused", middle, top + 32, GOLD, 28, align=0.5)
    for place, (action, label) in enumerate(choices.items()):
        y = top + 62 + 48 * place
        add_button(pen, (middle - 120, y, middle + 120, y + 40), action, label)
