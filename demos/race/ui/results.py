"""The table of results, which fills in as the cars come home."""

from rabble.components import Racer
from rabble.demos.race.state import Meeting
from rabble.demos.race.ui.state import DIM, GOLD, GOOD, KINDS, TEXT, Interface, clock
from rabble.demos.race.ui.table import about, rows_of
from rabble.engine import World
from rabble.engine.graphics import Canvas, Hud

_WIDTH, _LINE = 640, 34
_MENU_WIDTH = 380  # what the menu beside it takes


def results(world: World, canvas: Canvas) -> Hud:
    hud, rows, meeting = Hud(canvas), rows_of(world)[:12], world.resource(Meeting)
    left = (hud.width - _WIDTH + _MENU_WIDTH * (not world.resource(Interface).watching)) / 2
    right, height = left + _WIDTH, 58 + _LINE * len(rows)
    y = (hud.height - height) / 2
    hud.fill((left, y, right, y + height), 0x0C1018EC, 12)
    y += 26
    where = "Your track" if meeting.is_own_track else f"Track {meeting.circuit}"
    laps = f"{meeting.laps} lap{'s' * (meeting.laps > 1)}"
    hud.text(f"{where}, {laps}, {meeting.difficulty}", left + 20, y, DIM, 15)
    hud.text("Time", right - 110, y, DIM, 15, 1)
    hud.text("Best lap", right - 20, y, DIM, 15, 1)
    fastest = world.query(Racer)[Racer.best_lap].min()
    for place, row in enumerate(rows, 1):
        y += _LINE
        racer, color = world.get(row.car, Racer), GOLD if row.kind == "player" else TEXT
        if row.kind == "player":
            hud.fill((left, y - _LINE / 2, right, y + _LINE / 2), 0xFFFFFF20)
        hud.text(str(place), left + 36, y, color, 18, 1)
        hud.icon(f"race/car/{row.livery}", left + 76, y, 0.36)
        hud.text(row.name, left + 116, y, color, 18)
        hud.text(about(world, row), left + 220, y, KINDS[row.kind], 15)
        time = clock(racer.finish_time) if racer.finished else f"lap {racer.laps + 1}"
        hud.text(time, right - 110, y, color if racer.finished else DIM, 18, 1)
        hud.text(clock(racer.best_lap), right - 20, y, GOOD if racer.best_lap == fastest else color, 18, 1)
    return hud
