"""Draws the fighters in the art of the RTS battle. Poses follow from the state, so a tick pays for none."""

import numpy as np
from numpy.typing import NDArray

from rabble.components import Facing, Health, Position, Steering, Weapon
from rabble.demos.rts.art import art_plugin
from rabble.demos.squads.state import TEAMS, Fighter
from rabble.engine import App, Batch, World
from rabble.engine.graphics import Atlas, Canvas
from rabble.systems.rendering import SPRITES_ORDER, drawn_positions

SCALE = 0.9
_LEGS = ["stand/0", *(f"walk/{frame}" for frame in range(8))]
_TORSOS = ["strike/3", "strike/4", "strike/5", "hurt/1", "aim/0", "idle/0"]


class Fallen:
    """A transient resource. A row is: tick, x, y, angle, look."""

    def __init__(self) -> None:
        self.rows: list[NDArray[np.float64]] = []


def picture_plugin(app: App) -> None:
    app.require(art_plugin)
    app.add_resource(Fallen(), transient=True)
    app.on_remove(Fighter, _note_fallen)
    app.on_restore(_forget_the_future)
    app.add_draw(_draw_fallen, order=SPRITES_ORDER - 2)
    app.add_draw(_draw_fighters, order=SPRITES_ORDER - 1)


def _looks(world: World, rows: NDArray[np.int64]) -> NDArray[np.int64]:
    red, archer = world.array(Fighter.red).take(rows), world.array(Fighter.archer).take(rows)
    return np.asarray(2 * red + archer)


def _images(world: World, poses: list[str]) -> NDArray[np.int64]:
    """By look, and then by pose."""
    atlas = world.resource(Atlas)
    kinds = [f"{team}/{kind}" for team in TEAMS for kind in ("soldier", "archer")]
    return np.array([[atlas.index(f"{kind}/{pose}") for pose in poses] for kind in kinds])


def _note_fallen(world: World, units: Batch) -> None:
    rows = units.rows
    fallen = np.empty((len(rows), 5))
    fallen[:, 0], fallen[:, 1:3] = world.tick, world.array(Position.xy).take(rows, 0)
    fallen[:, 3], fallen[:, 4] = world.array(Facing.angle).take(rows), _looks(world, rows)
    world.resource(Fallen).rows.append(fallen)


def _forget_the_future(world: World) -> None:
    fallen = world.resource(Fallen)
    fallen.rows = [rows for rows in fallen.rows if rows[0, 0] < world.tick]


def _draw_fallen(world: World, canvas: Canvas) -> None:
    if noted := world.resource(Fallen).rows:
        rows = np.concatenate(noted)
        xy, angle, (tick, look) = rows[:, 1:3], rows[:, 3], rows[:, [0, 4]].T.astype(int)
        canvas.sprites("blood/1", xy, angle=tick, scale=1.2, tint=0xFFFFFFC0)
        canvas.sprites(_images(world, ["corpse/0", "corpse/1"])[look, tick % 2], xy, angle=angle, scale=SCALE)


def _draw_fighters(world: World, canvas: Canvas) -> None:
    if not (units := world.query(Fighter)):
        return
    xy, looks, facing = drawn_positions(world, canvas, units), _looks(world, units.rows), units[Facing.angle]
    walks = np.hypot(*units[Steering.velocity].T) > 0.3
    legs = np.where(walks, 1 + (world.tick + units.ids) % 8, 0)
    since_blow = np.minimum(world.tick - 1 - units[Weapon.last_attack_tick], 3)
    hurt, aims = units[Health.last_hit_tick] == world.tick - 1, units[Weapon.in_reach]
    torso = np.select([since_blow < 3, hurt, aims], [since_blow, 3, 4], 5)
    canvas.sprites("shadow", xy, scale=SCALE)
    canvas.sprites(_images(world, _LEGS)[looks, legs], xy, angle=facing, scale=SCALE)
    turned = np.where(aims, units[Weapon.aim], facing)
    canvas.sprites(_images(world, _TORSOS)[looks, torso], xy, angle=turned, scale=SCALE)

    # A shot lands at once, so its arrow is drawn well on the way, and then at its mark.
    shot = units[Fighter.archer] & (since_blow < 2) & world.exists(units[Weapon.target])
    way = world.gather(Position.xy, units[Weapon.target][shot]) - xy[shot]
    flown = xy[shot] + way * (0.45 + 0.4 * since_blow[shot, None])
    canvas.sprites("arrow", flown, angle=np.arctan2(way[:, 1], way[:, 0]))
    canvas.sprites("hit/1", xy[hurt], angle=units.ids[hurt], scale=SCALE)
