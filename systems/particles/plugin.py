"""Starts particles from rules, events and emitters. It adds no system: it only watches the ticks."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rabble.components import Emitter, Facing, Position
from rabble.engine import App, InvalidValueError, NotFoundError, World
from rabble.engine.errors import suggest
from rabble.engine.graphics import Atlas, Canvas, graphics_plugin
from rabble.engine.graphics.values import as_numbers, as_points, common_count
from rabble.systems.particles.cloud import Cloud, Floats, Sources, mixed
from rabble.systems.particles.style import Particles
from rabble.systems.rendering import SPRITES_ORDER
from rabble.systems.rendering.motion import LONGEST_GLIDE
from rabble.systems.rendering.veil import veil_of
from rabble.systems.sides import faces_left

T = TypeVar("T")


class _Nozzles(NamedTuple):
    ids: NDArray[np.int64]
    xy: Floats


class Clouds:
    """A transient resource."""

    def __init__(self) -> None:
        self.by_name: dict[str, Cloud] = {}
        self.triggers: list[tuple[type[Any], str, str, Callable[[Any], Any] | None]] = []
        self.nozzles: dict[type, _Nozzles] = {}  # where the emitters were a tick ago
        self.bursts = 0  # in this tick, so that two at one place differ
        self.restored = False

    def named(self, name: str, asker: str) -> Cloud:
        if not isinstance(name, str) or name not in self.by_name:
            raise NotFoundError(
                f"{asker}: there are no particles {name!r:.60}. Add them with add_particles. "
                f"{suggest(str(name), self.by_name)}"
            )
        return self.by_name[name]


def particles_plugin(app: App) -> None:
    """Draws bursts and `Emitter`s. `add_particles` brings it."""
    app.require(graphics_plugin)
    app.add_resource(Clouds(), transient=True)
    app.after_tick(_note_tick)
    app.on_restore(_start_afresh)
    app.add_draw(_draw_under, order=SPRITES_ORDER - 10)
    app.add_draw(_draw_over, order=SPRITES_ORDER + 10)


def add_particles(app: App, /, **kinds: Particles) -> None:
    """Name kinds of particle, as in `add_particles(app, sparks=Particles(...))`. A later one replaces it."""
    for name, style in kinds.items():
        if not isinstance(style, Particles):
            raise InvalidValueError(f"add_particles: expected Particles(...) as {name}, got {style!r:.60}")
    app.require(particles_plugin)
    app.world.resource(Clouds).by_name |= {name: Cloud(style, app.world.dt) for name, style in kinds.items()}


def burst(world: World, particles: str, at: ArrayLike, angle: ArrayLike = 0.0) -> None:
    """Start a burst at one point, or at each of n x 2. `angle` is added to the particles' direction."""
    _burst(world, particles, at, angle, world.tick)


def burst_on(
    app: App, event: type[T], particles: str, at: str = "position", *, when: Callable[[T], Any] | None = None
) -> None:
    """Start a burst for each event of a dataclass, or each that `when` accepts, at its field `at`."""
    clouds = _clouds(app.world)
    clouds.named(particles, "burst_on")
    if not (isinstance(event, type) and dataclasses.is_dataclass(event)):
        raise InvalidValueError(f"burst_on: expected an event's dataclass, got {event!r:.60}")
    if app.world.event_arrays(event, at)[0].shape[1:] != (2,):
        raise InvalidValueError(f"burst_on: expected {event.__name__}.{at} to be a Vec2")
    if when is not None and not callable(when):
        raise TypeError(f"burst_on: expected a function of one event as when, got {when!r:.60}")
    clouds.triggers.append((event, at, particles, when))


def _clouds(world: World) -> Clouds:
    return world.resource(Clouds) if Clouds in world._resources else Clouds()


def _burst(world: World, name: str, at: ArrayLike, angle: ArrayLike, tick: int) -> None:
    clouds = _clouds(world)
    cloud = clouds.named(name, "burst")
    points, angles = as_points(at, "burst: at"), as_numbers(angle, "burst: angle")
    count = common_count("burst", at=points[..., 0], angle=angles)
    xy, turn = np.empty((count, 2), np.float32), np.empty(count, np.float32)
    xy[:], turn[:] = points, angles
    if not (np.isfinite(xy).all() and np.isfinite(turn).all()):
        raise InvalidValueError(f"burst: the places and angles of {name!r} must be finite")
    seeds = np.arange(clouds.bursts, clouds.bursts + count, dtype=np.uint64) ^ xy.view(np.uint64)[:, 0]
    clouds.bursts += count
    cloud.add(Sources(tick, xy, turn, np.full(count, cloud.style.count), seeds))


def _note_tick(app: App) -> None:
    world, clouds = app.world, app.world.resource(Clouds)
    if clouds.restored:
        _refill(world, clouds, world.tick - 1)
    for event, field, name, when in clouds.triggers:
        points = world.event_arrays(event, field)[0]
        if when is not None and len(points):
            points = points[[bool(when(each)) for each in world.events(event)]]
        if len(points):
            _burst(world, name, points, 0.0, world.tick - 1)
    _emit(world, clouds, world.tick, refill=False)
    clouds.bursts = 0


def _start_afresh(world: World) -> None:
    clouds = world.resource(Clouds)
    for cloud in clouds.by_name.values():
        cloud.clear()
    clouds.nozzles, clouds.bursts, clouds.restored = {}, 0, True


def _refill(world: World, clouds: Clouds, until: int) -> None:
    """As if each emitter had stood where it is, so that a torch does not go out at a load."""
    clouds.restored = False
    _emit(world, clouds, until, refill=True)


def _emit(world: World, clouds: Clouds, until: int, *, refill: bool) -> None:
    """Note what the emitters give off in the tick before `until`, or in a whole lifetime before it."""
    before, clouds.nozzles = clouds.nozzles, {}
    for kind in world.component_types():
        if not issubclass(kind, Emitter) or not (units := world.query(kind, Position)):
            continue
        rows, ids = units.rows, units.ids
        angle = world.array(Facing.angle).take(rows) * world.present(Facing).take(rows)
        xy, offset = world.array(Position.xy).take(rows, 0), world.array(kind.offset).take(rows, 0)
        flipped = flips = world.array(kind.auto_flip).take(rows)
        if flips.any():
            flipped = flips & faces_left(world, rows)
            angle[flips], offset[flipped, 0] = 0, -offset[flipped, 0]
        if offset.any():
            turned = (offset[:, 0] + 1j * offset[:, 1]) * np.exp(1j * angle)
            xy += np.stack([turned.real, turned.imag], axis=1)
        start = _a_tick_ago(before.get(kind), ids, xy)
        clouds.nozzles[kind] = _Nozzles(ids, xy)
        seeds = mixed(ids.astype(np.uint64))
        per_tick = world.array(kind.rate).take(rows).astype(np.float64) * world.dt
        phase, codes = seeds / 2.0**64, world.array(kind.particles).take(rows)
        for code in np.flatnonzero(np.bincount(codes)).tolist():
            if not (name := world.names[code]):
                continue
            mine = np.flatnonzero(codes == code)
            cloud = clouds.named(name, f"{kind.particles} of entity {ids[mine[0]]}")
            rate, lag = per_tick.take(mine), phase.take(mine)
            angle[mine[flipped.take(mine)]] = np.pi - 2 * cloud.style.direction
            parts = xy.take(mine, 0), angle.take(mine), seeds.take(mine), start.take(mine, 0)
            for tick in range(max(until - (cloud.lifetime if refill else 1), 0), until):
                counts = (np.floor(rate * (tick + 1) + lag) - np.floor(rate * tick + lag)).astype(np.int64)
                cloud.add(Sources(tick, parts[0], parts[1], counts, parts[2], parts[3]))


def _a_tick_ago(before: _Nozzles | None, ids: NDArray[np.int64], xy: Floats) -> Floats:
    """So that a quick emitter leaves a trail and not clumps. One that is new, or has jumped, leaves none."""
    if before is None:
        return xy
    at = np.minimum(before.ids.searchsorted(ids), len(before.ids) - 1)
    was = before.xy.take(at, 0)
    glided = (before.ids.take(at) == ids) & (np.hypot(*(xy - was).T) <= LONGEST_GLIDE)
    return np.where(glided[:, None], was, xy)


def _draw(world: World, canvas: Canvas, under: bool) -> None:
    clouds = world.resource(Clouds)
    if clouds.restored:
        _refill(world, clouds, world.tick)
    veil = veil_of(world)
    shows = None if veil is None else functools.partial(veil.shows, world)
    for name, cloud in clouds.by_name.items():
        if cloud.style.under == under:
            try:
                cloud.draw(canvas, world.resource(Atlas), world.tick - 1 + canvas.blend, shows)
            except NotFoundError as error:
                raise NotFoundError(f"The particles {name!r}: {error}") from None


def _draw_under(world: World, canvas: Canvas) -> None:
    _draw(world, canvas, under=True)


def _draw_over(world: World, canvas: Canvas) -> None:
    _draw(world, canvas, under=False)
