"""Points, scores, reservations and routes, to see what the simulation sees."""

from typing import TYPE_CHECKING

import numpy as np

from rabble.components import Awareness, Covering, CoverPoint, Flanking, Position
from rabble.engine import Grid, Vec2, World
from rabble.systems.cover.ground import Doubles, as_places, known_places
from rabble.systems.cover.plugin import FlankRoutes
from rabble.systems.cover.points import find_cover_points, holders, rated
from rabble.systems.cover.routes import flankers
from rabble.systems.cover.tuning import tuning_of

if TYPE_CHECKING:
    from rabble.engine.graphics import Canvas

UNRATED, ROUTE = 0xB0B8C8A0, 0xD98CFFFF
USES = np.array([0x6FD3FFFF, 0xFFFFFFFF, 0xFFDB4DFF])  # hiding, firing, ambush


def _map_points(grid: Grid) -> Doubles:
    return find_cover_points(grid)


def draw_cover(world: World, canvas: "Canvas", threat: Vec2 | None = None) -> None:
    """For `app.add_draw`: points from green (hidden) to red (exposed), who holds them, and routes."""
    from rabble.engine.graphics import rgba
    from rabble.systems.rendering import drawn_positions

    if (grid := world.grid) is None:
        return
    tuning, own = tuning_of(world), world.query(CoverPoint, Position)[Position.xy].astype(np.float64)
    points = np.concatenate([grid.derived(_map_points), own]) if tuning.from_map else own
    view = np.reshape(canvas.view, (2, 2))
    points = points[((points >= view[0] - 1) & (points <= view[1] + 1)).all(1)]
    if threat is None and (aware := world.query(Awareness)) and aware[Awareness.confidence].any():
        threat = known_places(world, aware)[aware[Awareness.confidence].argmax()]
    if threat is None:
        canvas.circle(points, 0.13, UNRATED)
    else:
        shares, _ = rated(grid, points, as_places("draw_cover", "threat", threat, len(points)), tuning.spread)
        red, green = (255 * np.minimum(0.3 + 1.4 * each, 1) for each in (shares, 1 - shares))
        canvas.circle(points, 0.13, rgba(red.astype(int), green.astype(int), 80, 210))
    canvas.rect(own - 0.25, own + 0.25, UNRATED, width=2)
    if held := holders(world):
        places, colors = held[Covering.point], USES[world.array(Covering.use).take(held.rows)]
        canvas.line(drawn_positions(world, canvas, held), places, colors, 2)
        canvas.circle(places, 0.55, colors, width=2)
        labels = np.char.mod("%.0f%%", 100 * np.asarray(held[Covering.exposure]))
        canvas.text(labels, np.add(places, (0, 0.6)), colors, 13, anchor="top")
    if walkers := flankers(world):
        counts = np.asarray(walkers[Flanking.count])
        firsts = counts.cumsum() - counts
        ends = world.resource(FlankRoutes).points[
            (walkers[Flanking.first] - firsts).repeat(counts) + np.arange(counts.sum())
        ]
        starts = np.roll(ends, 1, 0)
        starts[firsts] = drawn_positions(world, canvas, walkers)
        canvas.line(starts, ends, ROUTE, 2)
        canvas.circle(walkers[Flanking.end], 0.25, ROUTE)
