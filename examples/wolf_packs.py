"""Choices and squads: wolves call their pack to a bear, ring it until they feel bold, and go home when hurt.

You are the bear. Left-click to walk, and take the honey. The bars over a wolf are its utility scores.
Give a file name, such as picture.png, to draw with no window.
"""

import sys
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rabble.components import BTree, Health, InSquad, Position, Sprite, Squad, Steering, Think
from rabble.engine import App, Batch, Column, Component, Grid, Phase, Vec2, World, column
from rabble.engine.graphics import Camera, Canvas, Controls
from rabble.systems import default_plugins
from rabble.systems.choices import (
    Ask,
    Consideration,
    DecisionTree,
    FuzzyRules,
    LeftShoulder,
    Linear,
    Logistic,
    Option,
    RightShoulder,
    Triangle,
    Utility,
    Variable,
)
from rabble.systems.decision import BehaviourTree, Do, Sequence, Unit, Wait, add_brains
from rabble.systems.navigation import move_to
from rabble.systems.rendering import SPRITES_ORDER, drawn_positions
from rabble.systems.squads import squad_of, squads_plugin

WIDTH, HEIGHT = 48, 27
REACH, SIGHT, TERRITORY = 1.8, 6.0, 13.0
PACKS = {"Ash": ((9, 6), 0x9FD8FFFF), "Rust": ((39, 7), 0xFFA070FF), "Snow": ((30, 21), 0xF4F0E6FF)}
BAR_COLORS = (0x70D070FF, 0xFF5A48FF, 0xFFD24AFF)


class Pack(Component):
    """The blackboard of a squad."""

    den: Column[Vec2] = column((0.0, 0.0))
    quarry: Column[Vec2] = column((0.0, 0.0))
    scent: Column[float] = column(0.0)  # the seconds until the trail is cold
    ring: Column[int] = column(0)  # how many of the pack see the bear


class Bear(Component):
    honey: Column[int] = column(0)


class Honey(Component):
    """A tag."""


@dataclass
class Walk:
    x: float
    y: float


def to_bear(world: World, units: Batch) -> NDArray[np.floating]:
    distances: NDArray[np.floating] = np.hypot(*(units[Position.xy] - world.query(Bear)[Position.xy]).T)
    return distances


def scent(world: World, wolves: Batch) -> NDArray[np.floating]:
    return squad_of(wolves)[Pack.scent]


def company(world: World, wolves: Batch) -> NDArray[np.int64]:
    return squad_of(wolves)[Pack.ring]


urge = Utility(
    "urge",
    [
        Option("roam", weight=0.35),
        Option("hunt", [Consideration(scent, Linear(0, 2)), Consideration(Health.current, Linear(30, 90))]),
        Option("rest", [Consideration(Health.current, Logistic(middle=55, steepness=-0.05))]),
    ],
    inertia=0.2,
    hold=1.5,
)
nerve = FuzzyRules(
    "nerve",
    [
        Variable("health", Health.current, {"poor": LeftShoulder(30, 80), "good": RightShoulder(50, 90)}),
        Variable("company", company, {"few": LeftShoulder(2, 5), "many": RightShoulder(3, 6)}),
    ],
    output={"timid": Triangle(0, 0, 5), "wary": Triangle(2, 5, 8), "bold": Triangle(5, 10, 10)},
    rules=[
        "if company is many and health is good then bold",
        "if company is many and health is not good then wary",
        "if company is few or health is poor then timid with 0.7",
    ],
)
tactic = DecisionTree(
    "tactic", Ask(to_bear, below=SIGHT, yes=Ask(nerve.value, above=5, yes="charge", no="circle"), no="track")
)


def stroll(wolf: Unit) -> None:
    move_to(wolf.world, wolf.batch, squad_of(wolf)[Pack.den] + wolf.world.rng("stroll").uniform(-4, 4, 2))


def go_home(world: World, wolves: Batch) -> None:
    move_to(world, wolves, squad_of(wolves)[Pack.den], within=1.5)


def go_to_quarry(world: World, wolves: Batch) -> None:
    move_to(world, wolves, squad_of(wolves)[Pack.quarry], within=1.2)


def circle(world: World, wolves: Batch) -> None:
    quarry = squad_of(wolves)[Pack.quarry]
    dx, dy = (wolves[Position.xy] - quarry).T
    ahead = np.arctan2(dy, dx) + 0.4
    move_to(world, wolves, quarry + 4.5 * np.column_stack([np.cos(ahead), np.sin(ahead)]))


hunt = tactic.switch({"track": Do(go_to_quarry), "circle": Do(circle), "charge": Do(go_to_quarry)})
wolf_brain = BehaviourTree(
    "wolf", urge.switch({"roam": Sequence(Do(stroll), Wait(1, 3)), "hunt": hunt, "rest": Do(go_home)})
)


def look(world: World, dt: float) -> None:
    packs, wolves = world.query(Pack), world.query(InSquad)
    packs[Pack.ring], packs[Pack.scent] = 0, np.maximum(packs[Pack.scent] - dt, 0)
    bear = world.query(Bear)[Position.xy][0]
    intrudes = np.hypot(*(squad_of(wolves)[Pack.den] - bear).T) < TERRITORY
    pack = squad_of(wolves.where(intrudes & (to_bear(world, wolves) < SIGHT)))
    pack[Pack.quarry], pack[Pack.scent] = bear, 4.0
    pack[Pack.ring] += 1


def fight_and_eat(world: World, dt: float) -> None:
    bear, wolves, pots = world.query(Bear), world.query(InSquad), world.query(Honey)
    biting = wolves.where(to_bear(world, wolves) < REACH)
    biting[Health.current] -= 40 * dt
    bear[Health.current] = np.clip(bear[Health.current] + (1 - 4 * len(biting)) * dt, 1, 100)
    home = wolves.where(np.hypot(*(wolves[Position.xy] - squad_of(wolves)[Pack.den]).T) < 4)
    home[Health.current] = np.minimum(home[Health.current] + 8 * dt, 100)
    if found := pots.where(to_bear(world, pots) < REACH):
        bear[Bear.honey] += len(found)
        found[Position.xy] = world.rng("honey").uniform(3, (WIDTH - 3, HEIGHT - 3), (len(found), 2))
    if bear[Health.current][0] <= 1:  # driven off
        bear[Position.xy], bear[Health.current], bear[Bear.honey] = (4, 23), 100, 0
        move_to(world, bear, (4, 23))


def draw_dens(world: World, canvas: Canvas) -> None:
    canvas.rect((0, 0), (WIDTH, HEIGHT), 0x2C4430FF)
    for pack in world.query(Pack):
        name, board = world.get(pack, Squad).name, world.get(pack, Pack)
        color = PACKS[name][1]
        canvas.circle(board.den, 4, color & 0xFFFFFF18)
        canvas.text(name, board.den, color & 0xFFFFFF90, 20, anchor="center")
        if board.scent:
            canvas.line(board.den, board.quarry, color & 0xFFFFFF40, width=2)


def draw_scores(world: World, canvas: Canvas) -> None:
    wolves, bear = world.query(InSquad), world.query(Bear)
    places, scores = drawn_positions(world, canvas, wolves), urge.scores(world, wolves)
    for index, (name, color) in enumerate(zip(urge.names, BAR_COLORS, strict=True)):
        foot = places + np.array([0.24 * index - 0.35, -0.45])
        canvas.rect(foot - np.outer(scores[:, index], (0, 0.7)), foot + np.array([0.2, 0.04]), color)
        count = np.count_nonzero(urge.current(world, wolves) == name)
        canvas.screen.text(f"{count} {name}", (canvas.size[0] - 330 + 110 * index, 14), color, 20)
    status = f"Honey {bear[Bear.honey][0]}   Health {bear[Health.current][0]:.0f}   Click to walk"
    canvas.screen.text(status, (20, 14), size=20)


def read_controls(world: World, controls: Controls) -> None:
    for click in controls.pressed("mouse_left"):
        world.send(Walk(*world.resource(Camera).to_world(click.position).tolist()))
    if controls.pressed("escape"):
        controls.quit()


def build() -> App:
    app = App(Grid(np.ones((HEIGHT, WIDTH))))
    app.add_plugins(*default_plugins(), squads_plugin)
    add_brains(app, wolf_brain)
    app.add_system(look, phase=Phase.PERCEPTION)
    app.add_system(fight_and_eat)
    app.add_command(Walk, lambda world, walk: move_to(world, world.query(Bear), (walk.x, walk.y)))
    app.add_draw(draw_dens, order=SPRITES_ORDER - 1)
    app.add_draw(draw_scores, order=SPRITES_ORDER + 1)
    app.add_controls(read_controls)
    world = app.world
    world.resource(Camera).fit((0, -2, WIDTH, HEIGHT + 1))

    body = Steering(radius=0.9, max_speed=4.5), Sprite("circle", scale=1.8, tint=0x9A6238FF)
    world.spawn(Bear(), Position(4, 23), Health(100), *body)
    pots = world.spawn_batch(3, Honey(), Position(), Sprite("ring", scale=1.0, tint=0xFFC020FF))
    pots[Position.xy] = [(14, 11), (42, 12), (25, 23)]
    for name, (den, color) in PACKS.items():
        body = Steering(radius=0.35, max_speed=4.0), Sprite("circle", scale=0.7, tint=color)
        wolves = world.spawn_batch(7, InSquad(name), BTree("wolf"), Think(0.2), Health(100), *body)
        wolves[Position.xy] = den + world.rng("wolves").uniform(-3, 3, (7, 2))
        squad_of(wolves)[Pack.den] = den
    return app


if __name__ == "__main__":
    game = build()
    if sys.argv[1:]:
        game.send(Walk(14, 11))
        game.step(170)
        game.screenshot(sys.argv[1])
    else:
        game.run(title="Wolf packs")
