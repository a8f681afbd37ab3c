"""The menu, with a picture of the level that is picked, and the keys that lead to it and on from a win."""

import functools
from collections.abc import Callable
from dataclasses import replace

from rabble.demos.vgdl.shelf import Pick, after, find, levels, modes
from rabble.engine import App, World
from rabble.engine.graphics import Atlas, Canvas, Controls, Hud, Playback, close_window
from rabble.engine.ui import Button, Label, Menu, Theme, add_ui
from rabble.lab.planning import AGENT_NAMES
from rabble.lab.vgdl import VgdlGame
from rabble.lab.vgdl.viewing import Board, VgdlView, heading_of, playthrough_of, start_game, state_of

_BACK, _MUTED = 0x0E0F16FF, 0x9AA0B4FF
_THEME = Theme(panel=0x181B26FF, shade=0, text_size=18, title_size=38, gap=6)
_MENU_WIDTH, _TEXT_WIDTH, _TIMELINE_HEIGHT = 420, 300, 112  # HUD units
_heading = functools.cache(heading_of)


class Lobby:
    """A transient resource."""

    def __init__(self, pick: Pick) -> None:
        self.pick = pick
        self.is_open = self.has_played = self.is_watching = False
        self.previews: dict[VgdlGame, Callable[..., None]] = {}

    def show(self, world: World, is_open: bool) -> None:
        self.is_open = world.resource(VgdlView).hidden = is_open
        self.has_played |= not is_open
        world.resource(Playback).paused = is_open and self.has_played

    def watch(self, world: World) -> None:
        self.show(world, False)
        self.is_watching, view = True, world.resource(VgdlView)
        view.keys, view.hints, view.footer = False, [], _TIMELINE_HEIGHT

    def play(self, world: World, pick: Pick) -> None:
        self.pick = pick
        start_game(world, pick.game, playthrough_of(world).seed + self.has_played, agents=pick.agents)
        self.show(world, False)

    def follow(self, world: World) -> None:
        """Take up the game that is on, as a load may have brought another."""
        played = playthrough_of(world)
        if found := find(played.game):
            mode = ("watch", "one", "two")[played.played_by.count("person")]
            agent = next((name for name in played.played_by if name in AGENT_NAMES), self.pick.agent)
            self.pick = Pick(*found, mode, agent)
            view = world.resource(VgdlView)
            view.title, view.notes = _heading(self.pick.game)


def add_menu(app: App, pick: Pick, is_open: bool) -> None:
    world, lobby = app.world, app.add_resource(Lobby(pick), transient=True)

    def change(how: Callable[[Pick], Pick]) -> Callable[[], None]:
        return lambda: setattr(lobby, "pick", how(lobby.pick))

    def resume() -> None:
        if lobby.has_played:
            lobby.show(world, False)

    def after_load(world: World) -> None:
        if lobby.is_open:
            lobby.show(world, False)

    menu = Menu(
        "RABBLE VGDL",
        Label(
            "Each game is a page of text, which the agents never get to read.",
            size=14,
            color=_MUTED,
            width=_TEXT_WIDTH,
        ),
        Button("Resume", resume, visible=lambda world: lobby.has_played),
        Button(
            lambda world: "New game" if lobby.has_played else "Play", lambda: lobby.play(world, lobby.pick)
        ),
        Button(lambda world: f"Game: {_heading(lobby.pick.game)[0]}", change(Pick.next_game)),
        Button(lambda world: f"Level: {lobby.pick.level}", change(Pick.next_level)),
        Button(
            lambda world: _who(lobby.pick),
            change(lambda pick: replace(pick, mode=after(pick.mode, modes(pick.name)))),
        ),
        Button(
            lambda world: f"Agent: {lobby.pick.agent}",
            change(lambda pick: replace(pick, agent=after(pick.agent, AGENT_NAMES))),
            enabled=lambda world: any(lobby.pick.agents),
        ),
        Button("Quit", close_window),
        visible=lambda world: lobby.is_open,
        on_back=resume,
        grace=0,
    )
    add_ui(app, menu, anchor="left", margin=30, theme=_THEME)
    how_to_play = Label(lambda world: _heading(lobby.pick.game)[1], size=17, width=600, visible=menu.visible)
    add_ui(app, how_to_play, anchor="bottom", margin=24, theme=_THEME)
    app.add_controls(_read_keys)
    app.controls.insert(1, app.controls.pop())  # after the menu's, and before the game's
    app.add_draw(_draw, order=-200)
    app.on_restore(after_load)
    lobby.show(world, is_open)


def _who(pick: Pick) -> str:
    if pick.mode == "one":
        return "You play" if pick.game.players == 1 else "You against an agent"
    return (
        "Two people"
        if pick.mode == "two"
        else "Watch an agent"
        if pick.game.players == 1
        else "Watch two agents"
    )


def _is_won(world: World) -> bool:
    """By a person, if there is one."""
    names, outcomes = playthrough_of(world).played_by, state_of(world).outcomes
    ends = zip(names, outcomes, strict=True)
    return any(outcome > 0 and (name == "person" or "person" not in names) for name, outcome in ends)


def _is_last_level(pick: Pick) -> bool:
    return pick.level == len(levels(pick.name)) - 1


def _read_keys(world: World, controls: Controls) -> None:
    lobby = world.resource(Lobby)
    if controls.pressed("f10"):
        controls.quit()
    if lobby.is_open or lobby.is_watching:
        return
    if presses := controls.pressed("escape") or controls.pressed("pad_start"):
        controls.take(presses[0])
        lobby.follow(world)
        lobby.show(world, True)
    elif (controls.pressed("n") or controls.pressed("pad_x")) and _is_won(world):
        lobby.follow(world)
        lobby.play(world, lobby.pick.next_game() if _is_last_level(lobby.pick) else lobby.pick.next_level())


def _draw(world: World, canvas: Canvas) -> None:
    lobby = world.resource(Lobby)
    if lobby.is_open:
        game, scale, (width, height) = lobby.pick.game, Hud.scale_for(canvas.size), canvas.size
        if game not in lobby.previews:
            lobby.previews[game] = functools.partial(
                Board(world.resource(Atlas), game).draw, state=game.start()
            )
        canvas.screen.rect((0, 0), canvas.size, _BACK)
        left, top = min(_MENU_WIDTH * scale, width / 2), min(30 * scale, height / 4)
        lobby.previews[game](canvas, within=(left, top, width - top / 2, height * 0.8))
        return
    lobby.follow(world)
    if not lobby.is_watching:
        onward = "N: next game" if _is_last_level(lobby.pick) else "N: next level"
        world.resource(VgdlView).hints = [*[onward] * _is_won(world), "Esc: menu"]
