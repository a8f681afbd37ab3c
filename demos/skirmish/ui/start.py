"""The start screen: who leads each side, and on what terrain, before a village."""

from dataclasses import dataclass

import numpy as np

from rabble.demos.rts.ui.pen import DIM, GOLD, TEAM_TEXT, TEXT, Pen
from rabble.demos.skirmish import maps
from rabble.demos.skirmish.art import scenery_plugin
from rabble.demos.skirmish.art.looks import tree_images
from rabble.demos.skirmish.art.strokes import luck
from rabble.demos.skirmish.state import BLUE, LEVELS, PLAYER, RED, TERRAINS
from rabble.demos.skirmish.ui.widgets import add_button
from rabble.engine import App, ResetScenes, Vec2, World, scenes_plugin
from rabble.engine.graphics import Camera, Canvas, Controls, close_window

CHOICES = {BLUE: (PLAYER, *LEVELS), RED: LEVELS, "terrain": TERRAINS}
_ABOUT = {
    PLAYER: "You lead blue.",
    "easy": "Slow to build, and careless in war.",
    "normal": "Keeps a steady economy, and attacks in waves.",
    "hard": "Scouts, expands, flanks and retreats. It never cheats.",
    "rush": "A script that comes early, with all it has.",
    "land": "Passes to hold, and mines to fight over.",
    "islands": "Build a dock, and carry your army over.",
}
_BASICS = (
    "Drag to select. Right-click to move, gather or attack.",
    "Peasants build; the hall and the barracks train. H shows every key.",
)
_VILLAGE = (
    ("hall", 0, 0),
    ("farm", -3.5, -4),
    ("farm", -1, -4),
    ("forge", -9, 5),
    ("barracks", 1, 6),
    ("tower", -4, 5),
)
_WIDTH, _HEIGHT = 560, 560


@dataclass
class Lobby:
    """A transient resource. `row` is the one that the arrow keys change."""

    chosen: dict[str, str]
    rows: tuple[str, ...]
    row: int = 1
    mouse: Vec2 | None = None
    pen: Pen | None = None


def title(blue: str, red: str, terrain: str, has_map: bool) -> App:
    """It ends by sending `ResetScenes("play", blue=, red=, terrain=)`."""
    layout = maps.generate("land", 0)
    app = App(layout.grid)
    app.add_plugins(scenery_plugin, scenes_plugin)
    rows = (BLUE, RED) if has_map else tuple(CHOICES)
    app.add_resource(Lobby({BLUE: blue, RED: red, "terrain": terrain}, rows), transient=True)
    app.add_controls(_read)
    app.add_draw(lambda world, canvas: _aim(world, canvas, layout), order=-1000)
    app.add_draw(lambda world, canvas: _draw_village(canvas, layout))
    app.add_draw(_draw_menu)
    return app


def _read(world: World, controls: Controls) -> None:
    lobby = world.resource(Lobby)
    lobby.mouse = controls.mouse if controls.mouse_inside else None
    for event in (each for each in controls.events if each.down):
        action = {"enter": "start", "space": "start", "f10": "quit"}.get(event.name)
        if event.name == "mouse_left" and lobby.pen:
            action = lobby.pen.action_at(event.position)
        elif event.name in ("up", "down"):
            lobby.row = (lobby.row + (1 if event.name == "down" else -1)) % len(lobby.rows)
        elif event.name in ("left", "right"):
            options = CHOICES[row := lobby.rows[lobby.row]]
            place = options.index(lobby.chosen[row]) + (1 if event.name == "right" else -1)
            action = f"{row} {options[place % len(options)]}"
        match (action or "").split():
            case ["start"]:
                world.send(ResetScenes("play", **lobby.chosen))
            case ["quit"]:
                close_window()
            case [row, choice]:
                lobby.chosen[row], lobby.row = choice, lobby.rows.index(row)


def _aim(world: World, canvas: Canvas, layout: maps.Layout) -> None:
    camera, (width, height) = world.resource(Camera), canvas.size
    camera.zoom = max(width / 46, height / 26)
    camera.bounds = (0, 0, layout.grid.width, layout.grid.height)
    drift = np.sin((world.tick + canvas.blend) * world.dt * np.array([0.11, 0.07]))
    camera.center = layout.homes[0] + drift + (0.2 * width / camera.zoom, 0)


def _draw_village(canvas: Canvas, layout: maps.Layout) -> None:
    canvas.sprites(tree_images(luck(layout.trees)), layout.trees)
    canvas.sprites("mine", layout.mines)
    for kind, *offset in _VILLAGE:
        place = np.add(layout.homes[0], offset)
        if np.abs(np.concatenate([layout.mines, layout.trees]) - place).max(axis=1).min() > 3:
            canvas.sprites(f"{BLUE}/{kind}", place)


def _draw_menu(world: World, canvas: Canvas) -> None:
    lobby = world.resource(Lobby)
    pen = lobby.pen = Pen(canvas, lobby.mouse)
    height = _HEIGHT - 88 * (len(CHOICES) - len(lobby.rows))
    left, top = max(0.7 * pen.width - _WIDTH / 2 - 10, 0), (pen.height - height) / 2
    right, middle = left + _WIDTH, left + _WIDTH / 2
    pen.panel((left, top, right, top + height))
    pen.text("SKIRMISH", middle, top + 56, GOLD, 56, align=0.5)
    pen.text("Gather, build, and destroy every enemy building", middle, top + 110, TEXT, 18, align=0.5)
    for team, side in ((BLUE, -1), (RED, 1)):
        pen.icon(f"{team}/banner", middle + 205 * side, top + 56, 0.42)
    y = top + 150
    for number, row in enumerate(lobby.rows):
        if number == lobby.row:
            pen.fill((left + 12, y - 8, right - 12, y + 70), 0xFFFFFF0C)
        pen.text(row.title(), left + 26, y + 19, TEAM_TEXT.get(row, TEXT), 18)
        step = (_WIDTH - 126) / len(CHOICES[row])
        for place, choice in enumerate(CHOICES[row]):
            box = left + 106 + step * place, y, left + 102 + step * (place + 1), y + 38
            label = "You" if choice == PLAYER else choice.title()
            add_button(pen, box, f"{row} {choice}", label, choice == lobby.chosen[row])
        watching = row == BLUE and lobby.chosen[row] != PLAYER
        about = "A commander leads blue, and you watch both." if watching else _ABOUT[lobby.chosen[row]]
        pen.text(about, left + 106, y + 54, DIM)
        y += 88
    start = "Play" if lobby.chosen[BLUE] == PLAYER else "Watch"
    add_button(pen, (left + 106, y + 4, right - 150, y + 56), "start", start, lit=True)
    add_button(pen, (right - 140, y + 4, right - 24, y + 56), "quit", "Quit")
    for number, line in enumerate(_BASICS):
        pen.text(line, middle, y + 90 + 22 * number, DIM, align=0.5)
    pen.draw(canvas.screen)
