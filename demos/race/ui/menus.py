"""The title, the pause and the results. The race goes on behind the first and the last."""

import functools
from collections.abc import Callable

from rabble.components import Racer
from rabble.demos.race.meeting import NewRace
from rabble.demos.race.state import DIFFICULTIES, MOST_LAPS, Meeting
from rabble.demos.race.ui.news import verdict
from rabble.demos.race.ui.state import DIM, GOLD, Interface, player_of
from rabble.engine import App, World
from rabble.engine.audio import Audio
from rabble.engine.graphics import Playback, close_window
from rabble.engine.ui import Button, Label, Menu, Panel, Slider, Theme, Toggle, add_ui
from rabble.systems.racing import race_time

PAUSE_KEYS = ("escape", "p", "pad_start")
_RESULTS_AFTER = 2.0  # seconds
_LAPS = (1, 2, 3, 5, 10, MOST_LAPS)
_THEME = Theme(accent=GOLD, panel=0x0C1018EC, shade=0x00000020, text_size=18, title_size=40, gap=6)
_CONTROLS = {
    "Accelerate": "Up, W, right trigger",
    "Brake, reverse": "Down, S, left trigger",
    "Steer": "Left, Right, A, D, stick",
    "Slide": "Space, right shoulder",
    "Back on the road": "R, pad Y",
    "Show the AI": "B, pad Back",
}


def screen_of(world: World) -> str:
    interface, racer = world.resource(Interface), world.try_get(player_of(world), Racer)
    if world.resource(Meeting).is_title:
        return "title"
    if racer and race_time(world) > racer.finish_time + _RESULTS_AFTER:
        return "results"
    return "pause" if interface.paused else "race"


def set_paused(world: World, paused: bool) -> None:
    world.resource(Interface).paused = world.resource(Playback).paused = paused


def _chosen(world: World) -> tuple[str, int]:
    interface, meeting = world.resource(Interface), world.resource(Meeting)
    return interface.difficulty or meeting.difficulty, interface.laps or meeting.laps


def add_menus(app: App) -> None:
    world, interface = app.world, app.world.resource(Interface)

    def on(screen: str) -> Callable[[World], bool]:
        return lambda world: screen_of(world) == screen and not interface.watching

    def start(text: str, next_track: bool = False, is_title: bool = False) -> Button:
        def send() -> None:
            world.send(NewRace(*_chosen(world), next_track, is_title))
            set_paused(world, False)  # or the command would wait

        return Button(text, send)

    def harder() -> None:
        interface.difficulty = DIFFICULTIES[(DIFFICULTIES.index(_chosen(world)[0]) + 1) % len(DIFFICULTIES)]

    def longer() -> None:
        interface.laps = next((laps for laps in _LAPS if laps > _chosen(world)[1]), _LAPS[0])

    def difficulty() -> Button:
        return Button(lambda world: f"Rivals: {_chosen(world)[0]}", harder)

    resume, volumes = functools.partial(set_paused, world, False), world.resource(Audio).volumes
    title = Menu(
        "RABBLE RACE",
        Label(
            "Your rivals follow rules, are neural networks, or act out a plan.", size=15, color=DIM, width=290
        ),
        start("Race"),
        difficulty(),
        Button(lambda world: f"Laps: {_chosen(world)[1]}", longer),
        start("Another track", next_track=True, is_title=True),
        Button("Quit", close_window),
        _controls(),
        visible=on("title"),
        grace=0,
    )
    pause = Menu(
        "Paused",
        Button("Resume", resume),
        start("Start again"),
        Toggle(
            "Braking guide", lambda world: interface.guide, functools.partial(setattr, interface, "guide")
        ),
        Slider("Volume", lambda world: volumes.master, functools.partial(setattr, volumes, "master")),
        start("Give up", is_title=True),
        _controls(),
        visible=on("pause"),
        on_back=resume,
        grace=0,
    )
    results = Menu(
        lambda world: verdict(world.get(player_of(world), Racer).place),
        start("Race on a new track", next_track=True),
        start("Race here again"),
        difficulty(),
        start("Title", is_title=True),
        visible=on("results"),
    )
    add_ui(app, title, results, anchor="left", margin=40, theme=_THEME)
    add_ui(app, pause, theme=_THEME)


def _controls() -> Panel:
    names, keys = (
        Label("\n".join(_CONTROLS), size=14, color=DIM),
        Label("\n".join(_CONTROLS.values()), size=14),
    )
    return Panel(names, keys, row=True, background=False, gap=18)
