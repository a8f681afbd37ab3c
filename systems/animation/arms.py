"""Two-bone inverse kinematics: on bare arrays, and for each `Arm`."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.components import Arm, Facing, FullBody, Position
from rabble.engine import App, Batch, InvalidValueError, Phase, World
from rabble.systems.sides import faces_left, sides_plugin

if TYPE_CHECKING:
    from rabble.engine.graphics import Canvas

REACHED = 0.01  # cells

Doubles = NDArray[np.float64]
Points = NDArray[np.complex128]  # x + iy, so that turning is multiplying


def two_bone_ik(
    shoulders: ArrayLike, targets: ArrayLike, upper: ArrayLike, lower: ArrayLike, *, left: ArrayLike = False
) -> tuple[Doubles, Doubles]:
    """The elbows and hands of arms that reach for `targets`, or come as near as their bones allow.

    Each argument is one value for all, or one for each. The elbow is to the right of the line from shoulder
    to hand as the screen shows it, or to the `left`.
    """
    starts, ends = _checked("shoulders", shoulders, points=True), _checked("targets", targets, points=True)
    bones = _checked("upper", upper, points=False), _checked("lower", lower, points=False)
    parts = _points(starts), _points(ends), *bones, np.asarray(left, np.bool_)
    try:
        np.broadcast_shapes(*(each.shape for each in parts))
    except ValueError:
        counts = ", ".join(str(each.size) for each in parts)
        raise InvalidValueError(f"two_bone_ik: expected one value or as many of each, got {counts}") from None
    elbows, hands = np.broadcast_arrays(*_solve(*parts))
    return _xy(elbows), _xy(hands)


def _checked(role: str, given: ArrayLike, *, points: bool) -> Doubles:
    try:
        values = np.asarray(given, np.float64)
    except (TypeError, ValueError):
        values = np.array(np.nan)
    if not (np.isfinite(values).all() and (values.shape[-1:] == (2,) if points else (values > 0).all())):
        wanted = "finite points (x, y)" if points else "finite lengths above 0"
        raise InvalidValueError(f"two_bone_ik: expected {wanted} as {role}, got {given!r:.60}")
    return values


def _solve(shoulder: Points, target: Points, upper: Any, lower: Any, left: Any) -> tuple[Points, Points]:
    way = target - shoulder
    heading = np.exp(1j * np.angle(way))
    span = np.clip(np.abs(way), np.abs(upper - lower), upper + lower)
    along = (span + (upper - lower) * (upper + lower) / np.maximum(span, 1e-300)) / 2
    aside = np.sqrt(np.maximum(upper * upper - along * along, 0)) * np.where(left, -1, 1)
    return shoulder + heading * (along + 1j * aside), shoulder + heading * span


def _points(xy: NDArray[Any]) -> Points:
    points: Points = np.asarray(xy[..., 0], np.float64) + 1j * np.asarray(xy[..., 1], np.float64)
    return points


def _xy(points: Points) -> Doubles:
    return np.stack([points.real, points.imag], axis=-1)


def arms_plugin(app: App) -> None:
    """Moves the hand of each `Arm`, and draws its bones over the sprites."""
    from rabble.systems.animation.plugin import animation_plugin
    from rabble.systems.rendering import SPRITES_ORDER, rendering_plugin

    app.require(animation_plugin)
    app.require(rendering_plugin)
    app.require(sides_plugin)
    app.add_system(reach, phase=Phase.ANIMATION, after="animation", label="arms")
    app.add_draw(draw_arms, order=SPRITES_ORDER + 1)


def _arms(world: World) -> list[tuple[type[Arm], Batch]]:
    kinds = [kind for kind in world.component_types() if issubclass(kind, Arm)]
    return [(kind, units) for kind in kinds if (units := world.query(kind, Position, Facing))]


def _mirrored(arm: type[Arm], units: Batch, column: Any) -> Points:
    return _swapped(_points(units[column]), units[arm.left])


def _frames(world: World, arm: type[Arm], units: Batch, facing: NDArray[Any]) -> tuple[Points, Any]:
    """Where ahead is for each, and whether it is mirrored, which is a half turn with its sides swapped."""
    heading, flips = np.exp(1j * facing.astype(np.float64)), units[arm.auto_flip]
    if not np.count_nonzero(flips):
        return heading, flips
    flipped = flips & faces_left(world, units.rows)
    return np.where(flips, np.where(flipped, -1, 1), heading), flipped


def _swapped(points: Points, where: Any) -> Points:
    return np.where(where, points.conj(), points)


def reach(world: World, dt: float) -> None:
    for arm, units in _arms(world):
        rows, begun = units.rows, units[arm.begun]
        here = _points(units[Position.xy])
        heading, flipped = _frames(world, arm, units, units[Facing.angle])
        others = world.rows(units[arm.target])
        found = (others >= 0) & world.present(Position).take(others)
        goal = _points(np.where(found[:, None], world.array(Position.xy).take(others, 0), units[arm.point]))
        reaching, rest = found | units[arm.reaching], _mirrored(arm, units, arm.rest)
        bones = units[arm.upper], units[arm.lower], units[arm.left]

        # In the unit's own frame, so that its body carries the hand along.
        shoulder = _mirrored(arm, units, arm.shoulder)
        wanted = _solve(
            shoulder, np.where(reaching, _swapped((goal - here) / heading, flipped), rest), *bones
        )[1]
        was = np.where(begun, _points(units[arm.held_at]), rest)
        way = wanted - was
        held = was + way * np.minimum(units[arm.speed] * dt / np.maximum(np.abs(way), 1e-9), 1)
        elbow, hand = (here + heading * _swapped(each, flipped) for each in _solve(shoulder, held, *bones))

        world.array(arm.hand_before)[rows] = np.where(begun[:, None], units[arm.hand], _xy(hand))
        for column, points in ((arm.held_at, held), (arm.elbow, elbow), (arm.hand, hand)):
            world.array(column)[rows] = _xy(points)
        world.array(arm.reached)[rows] = reaching & (np.abs(hand - goal) <= REACHED)
        world.array(arm.begun)[rows] = True


def draw_arms(world: World, canvas: "Canvas") -> None:
    from rabble.systems.rendering.motion import LONGEST_GLIDE, Motion
    from rabble.systems.rendering.veil import unveiled

    for arm, units in _arms(world):
        covered = world.present(FullBody) & (world.array(FullBody.clip) != world.code(""))
        if not (units := unveiled(world, units.where(units[arm.always_shown] | ~covered.take(units.rows)))):
            continue
        xy, facing = world.resource(Motion).pose(world, canvas.blend)[:2]
        here = _points(xy.take(units.rows, 0))
        heading, flipped = _frames(world, arm, units, facing.take(units.rows))
        shoulder, rest = (
            here + heading * _swapped(_mirrored(arm, units, each), flipped)
            for each in (arm.shoulder, arm.rest)
        )
        now = _points(units[arm.hand])
        back = _points(units[arm.hand_before]) - now
        between = now + back * (1 - canvas.blend) * (np.abs(back) <= LONGEST_GLIDE)
        goal = np.where(units[arm.begun], between, rest)
        elbow, hand = _solve(shoulder, goal, units[arm.upper], units[arm.lower], units[arm.left] ^ flipped)
        width, tint = units[arm.width], units[arm.tint]
        for column, start, end in ((arm.upper_image, shoulder, elbow), (arm.lower_image, elbow, hand)):
            _draw_bones(canvas, units[column], start, end, width, tint, flipped)
        if np.count_nonzero(has := (images := units[arm.hand_image]) != ""):
            angle = np.angle(hand - elbow) + np.pi * flipped
            canvas.sprites(images[has], _xy(hand[has]), angle=angle[has], tint=tint[has], flip=flipped[has])


def _draw_bones(
    canvas: "Canvas", images: Any, start: Points, end: Points, width: Any, tint: Any, flipped: Any
) -> None:
    """An image is stretched from joint to joint. With none, a bone is a bar with round ends."""
    bare = images == ""
    if np.count_nonzero(bare):
        for joint in (start, end):
            canvas.circle(_xy(joint[bare]), width[bare] / 2, tint[bare])
    size, names = np.column_stack([np.abs(end - start), width]), np.where(bare, "square", images)
    angle = np.angle(end - start) + np.pi * flipped
    canvas.sprites(names, _xy((start + end) / 2), angle=angle, size=size, tint=tint, flip=flipped)
