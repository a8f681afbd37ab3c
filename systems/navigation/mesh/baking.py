"""From shapes to convex cells. All use of shapely is here, and this module is imported late."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from rabble.engine.errors import InvalidValueError
from rabble.systems.navigation.mesh.cells import (
    AFTER,
    CELL,
    TWIN,
    Cells,
    Floats,
    Ints,
    Patch,
    cross,
    distinct,
    following,
    groups,
    twins,
)
from rabble.systems.navigation.mesh.changes import Volume, as_ring

Shape = Any
Shapes = NDArray[Any]
Soup = tuple[Floats, Ints, Floats]  # corners end to end, and each cell's size and cost

_WELD = 1e-9
_SLACK = 1e-4  # of the radius, so that a gap just as wide as the body stays open
_CORNERS_PER_TILE = 400  # triangulation is worse than linear, so a large floor is cut up first


def from_grid(costs: Floats, radius: float) -> Cells:
    patches, values = _patches(costs)
    open_ground = np.isfinite(values)
    patches, values = patches[open_ground], values[open_ground]
    if len(np.unique(values)) <= 1:
        return _bake(shapely.multipolygons(patches), patches[:0], values[:0], values.max(initial=0), radius)
    return _bake(shapely.union_all(patches), patches, values, 1.0, radius)


def from_polygons(
    outlines: Sequence[ArrayLike], holes: Sequence[ArrayLike], areas: Sequence[Volume], radius: float
) -> Cells:
    floor = shapely.union_all(_polygons(outlines, "Outline"))
    shapes = _polygons([area.outline for area in areas], "Area")
    costs = np.array([area.cost for area in areas], np.float64)
    solid = np.isinf(costs)
    for obstacles in (_polygons(holes, "Hole"), shapes[solid]):
        if len(outlines) and len(obstacles):
            floor = shapely.difference(floor, shapely.union_all(obstacles))
    return _bake(floor, shapes[~solid], costs[~solid], 1.0, radius)


def from_cells(outlines: Sequence[ArrayLike], costs: Floats) -> Cells:
    shapes = _polygons(outlines, "Cell")
    xy, sizes = _corners(shapes)
    after, cell = following(sizes), np.repeat(np.arange(len(sizes)), sizes)
    along = xy[after] - xy
    dents = cross(along, along[after]) < -_WELD * np.hypot(*(along + along[after]).T)
    if dents.any():
        x, y = xy[after][dents][0]
        raise InvalidValueError(
            f"Cell {cell[dents][0]} is not convex at ({x:g}, {y:g}). NavMesh.from_polygons takes any shape."
        )
    pairs = shapely.STRtree(shapes).query(shapes, "intersects")
    these, those = pairs[:, pairs[0] < pairs[1]]
    common = shapely.intersection(shapes[these], shapes[those])
    overlaps = shapely.area(common) > _WELD * shapely.length(common)
    if overlaps.any():
        raise InvalidValueError(f"Cells {these[overlaps][0]} and {those[overlaps][0]} overlap.")
    kept = np.isfinite(costs)
    return Cells(*_weld((xy[kept[cell]], sizes[kept], costs[kept])))


class Cutter:
    """Lays volumes on one set of cells. It keeps its latest cuts, so only those that differ are made anew.

    Volumes whose cells lie side by side are cut together, in their order. So the result depends on the
    volumes alone, and not on what was asked before.
    """

    def __init__(self, cells: Cells, radius: float) -> None:
        self._cells, self._radius = cells, radius
        self._prints: dict[Volume, _Footprint] = {}
        self._patches: dict[tuple[Volume, ...], Patch] = {}

    def with_volumes(self, volumes: Sequence[Volume]) -> Cells:
        known = self._prints
        prints = [known.get(each) or self._footprint(each, index) for index, each in enumerate(volumes)]
        self._prints = dict(zip(volumes, prints, strict=True))
        if not any(len(each.cut) for each in prints):
            return self._cells
        cells = np.concatenate([each.around for each in prints])
        owners = np.repeat(np.arange(len(prints)), [len(each.around) for each in prints])
        _, first, which = np.unique(cells, return_index=True, return_inverse=True)
        clusters: dict[int, list[Volume]] = {}
        labels = groups(len(prints), owners, owners[first][which]).tolist()
        for volume, footprint, label in zip(volumes, prints, labels, strict=True):
            if len(footprint.cut):
                clusters.setdefault(label, []).append(volume)
        keys = map(tuple, clusters.values())
        self._patches = {key: self._patches.get(key) or self._patch(key) for key in keys}
        return self._cells.patched(list(self._patches.values()))

    def _footprint(self, volume: Volume, index: int) -> "_Footprint":
        cells = self._cells
        # Making it anew checks it, which loading it from a file did not.
        shape = _polygon(replace(volume).outline, f"Volume {index}")
        if math.isinf(volume.cost):
            shape = _offset(shape, self._radius)
        cut = np.flatnonzero(_overlapping(cells.boxes, np.array([shape.bounds])))
        if len(cut):
            cut = cut[shapely.intersects(self._shapes(cut), shape)]
        across = cells.edges[self._edges(cut), TWIN]
        return _Footprint(shape, cut, np.union1d(cut, cells.edges[across[across >= 0], CELL]))

    def _edges(self, chosen: Ints) -> Ints:
        sizes = self._cells.sizes[chosen]
        shifts: Ints = np.repeat(self._cells.firsts[chosen] - (np.cumsum(sizes) - sizes), sizes)
        return shifts + np.arange(len(shifts))

    def _shapes(self, chosen: Ints) -> Shapes:
        rings = np.repeat(np.arange(len(chosen)), self._cells.sizes[chosen])
        corners = self._cells.xy[self._edges(chosen)]
        return np.asarray(shapely.polygons(shapely.linearrings(corners, indices=rings)))

    def _patch(self, cluster: tuple[Volume, ...]) -> Patch:
        cells = self._cells
        volumes = sorted(cluster, key=lambda each: math.isinf(each.cost))  # no later one reopens an obstacle
        prints = [self._prints[volume] for volume in volumes]
        cut = np.unique(np.concatenate([each.cut for each in prints]))
        around = np.unique(np.concatenate([each.around for each in prints]))
        old, shapes = self._shapes(cut), np.array([each.shape for each in prints], object)
        faces = _faces([*shapely.boundary(old), *shapely.boundary(shapes)])
        inside = shapely.point_on_surface(faces)
        ground = _paint(inside, old, cells.costs[cut], np.full(len(faces), np.inf))
        prices = _paint(inside, shapes, np.array([volume.cost for volume in volumes]), ground)
        xy, sizes, costs = _convex_pieces(faces, np.where(np.isinf(ground), np.inf, prices))

        # The cells beside the cut may gain corners, but those that they share with the rest must not move.
        rim = np.setdiff1d(around, cut)
        fixed = cells.xy[self._edges(rim)]
        near, to = shapely.STRtree(shapely.points(fixed)).query(shapely.points(xy), "dwithin", 2 * _WELD)
        xy[near] = fixed[to]
        soup = np.vstack([fixed, xy]), np.append(cells.sizes[rim], sizes), np.append(cells.costs[rim], costs)
        xy, sizes, costs = _weld(soup)

        after, outward = following(sizes), self._edges(rim)
        across = cells.edges[outward, TWIN]
        outward = outward[(across >= 0) & ~np.isin(cells.edges[across, CELL], around)]
        ends = np.hstack([cells.xy[outward], cells.xy[cells.edges[outward, AFTER]]])
        old_edges = dict(zip(map(tuple, ends.tolist()), outward.tolist(), strict=True))
        was = [old_edges.pop(tuple(edge), -1) for edge in np.hstack([xy, xy[after]]).tolist()]
        return Patch(around, xy, sizes, costs, twins(xy, after), np.array(was, np.int64))


@dataclass(frozen=True, eq=False)
class _Footprint:
    """A volume's shape with its margin, the cells that it touches, and those with their neighbours."""

    shape: Shape
    cut: Ints
    around: Ints


def _polygons(outlines: Sequence[ArrayLike], what: str) -> Shapes:
    shapes = np.empty(len(outlines), object)
    for index, outline in enumerate(outlines):
        shapes[index] = _polygon(outline, f"{what} {index}")
    return shapes


def _polygon(outline: ArrayLike, what: str) -> Shape:
    shape = shapely.Polygon(as_ring(outline, what))
    if not shape.is_valid:
        raise InvalidValueError(f"{what} crosses itself or has no area: {shapely.is_valid_reason(shape)}.")
    return shape


def _patches(costs: Floats) -> tuple[Shapes, Floats]:
    """Each stretch of one cost as a polygon, and that cost."""
    padded = np.pad(costs, 1, constant_values=np.inf)
    upright = np.argwhere((padded[1:-1, 1:] != padded[1:-1, :-1]).T)
    level = np.argwhere((padded[1:, 1:-1] != padded[:-1, 1:-1]).T)
    steps = np.repeat([(0, 1), (1, 0)], [len(upright), len(level)], axis=0)
    starts = np.vstack([upright, level])
    if not len(starts):
        return np.empty(0, object), np.empty(0)
    borders = shapely.multilinestrings(np.stack([starts, starts + steps], axis=1).astype(np.float64))
    lines = shapely.simplify(shapely.get_parts(shapely.line_merge(borders)), 0, preserve_topology=False)
    patches = shapely.get_parts(shapely.polygonize(lines))
    x, y = shapely.get_coordinates(shapely.point_on_surface(patches)).astype(np.int64).T
    return patches, costs[y, x]


def _offset(shape: Shape, distance: float) -> Shape:
    """A corner is cut off by one line that touches the body's circle, so the clearance holds."""
    if distance == 0:
        return shape
    return shapely.buffer(shape, distance * (1 - _SLACK), join_style="mitre", mitre_limit=1.0)


def _bake(floor: Shape, areas: Shapes, prices: Floats, plain: float, radius: float) -> Cells:
    if floor is not None:
        floor = _offset(floor, -radius)
    if floor is None or floor.is_empty:
        return Cells(np.empty((0, 2)), np.empty(0, np.int64), np.empty(0))
    lines = [floor.boundary, *shapely.boundary(areas)]
    left, top, right, bottom = floor.bounds
    tiles = math.isqrt(int(shapely.get_num_coordinates(floor)) // _CORNERS_PER_TILE)
    for share in np.arange(1, tiles) / max(tiles, 1):
        x, y = left + share * (right - left), top + share * (bottom - top)
        lines += [shapely.LineString([(x, top - 1), (x, bottom + 1)])]
        lines += [shapely.LineString([(left - 1, y), (right + 1, y)])]
    faces = _faces(lines)
    inside = shapely.point_on_surface(faces)
    shapely.prepare(floor)
    costs = _paint(inside, areas, prices, np.full(len(faces), plain))
    return Cells(*_convex_pieces(faces, np.where(shapely.contains(floor, inside), costs, np.inf)))


def _faces(lines: list[Shape]) -> Shapes:
    """The pieces into which the lines cut the plane."""
    return np.asarray(shapely.get_parts(shapely.polygonize([shapely.union_all(lines)])))


def _paint(points: Shapes, shapes: Shapes, prices: Floats, otherwise: Floats) -> Floats:
    """At each point, the price of the last shape that holds it."""
    shape, point = shapely.STRtree(points).query(shapes, "intersects")
    last = np.full(len(points), -1)
    np.maximum.at(last, point, shape)
    return np.where(last >= 0, np.append(prices, 0.0)[last], otherwise)


def _overlapping(boxes: Floats, others: Floats) -> NDArray[np.bool_]:
    found = np.zeros(len(boxes), np.bool_)
    left, top, right, bottom = boxes.T
    for x0, y0, x1, y1 in others + np.array([-1, -1, 1, 1]) * _WELD:
        found |= (left <= x1) & (right >= x0) & (top <= y1) & (bottom >= y0)
    return found


def _corners(shapes: Shapes) -> tuple[Floats, Ints]:
    rings = shapely.get_exterior_ring(shapely.orient_polygons(shapes))
    counts = shapely.get_num_coordinates(rings).astype(np.int64)
    return np.delete(shapely.get_coordinates(rings), np.cumsum(counts) - 1, axis=0), counts - 1


def _convex_pieces(faces: Shapes, costs: Floats) -> Soup:
    kept = np.isfinite(costs) & _has_width(faces)
    pieces = [_triangles(face) for face in faces[kept]]
    triangles = np.concatenate([faces[:0], *pieces])
    costs = np.repeat(costs[kept], [len(piece) for piece in pieces])
    wide = _has_width(triangles)
    return _merge(_weld((*_corners(triangles[wide]), costs[wide])))


def _triangles(face: Shape) -> Shapes:
    """GEOS gives up on some polygons whose holes line up. Such a one is halved until it succeeds."""
    with suppress(shapely.errors.GEOSException):
        triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(face))
        if abs(shapely.area(triangles).sum() - face.area) <= _WELD * face.length:
            return np.asarray(triangles)
    left, top, right, bottom = face.bounds
    x, y = (left + right) / 2, (top + bottom) / 2
    cut = [(x, top - 1), (x, bottom + 1)] if right - left > bottom - top else [(left - 1, y), (right + 1, y)]
    halves = _faces([face.boundary, shapely.LineString(cut)])
    halves = halves[shapely.contains(face, shapely.point_on_surface(halves)) & _has_width(halves)]
    return np.concatenate([halves[:0], *map(_triangles, halves)])


def _has_width(shapes: Shapes) -> NDArray[np.bool_]:
    """Rounding leaves slivers along lines that should coincide. Welding closes the gaps without them."""
    return np.asarray(shapely.area(shapes) > shapely.length(shapes) * _WELD / 8)


def _weld(soup: Soup) -> Soup:
    """Make neighbours share whole edges.

    Corners that nearly meet become one, and an edge gets a corner wherever another cell has one on it.
    """
    xy, sizes, costs = soup
    if not len(sizes):
        return soup
    after, cell = following(sizes), np.repeat(np.arange(len(sizes)), sizes)
    loose = np.flatnonzero(twins(xy, after) < 0)
    points, vertex = distinct(xy)
    ends = np.unique(vertex[np.append(loose, after[loose])])
    tree = shapely.STRtree(shapely.points(points[ends]))
    vertex = groups(len(points), *ends[tree.query(tree.geometries, "dwithin", _WELD)])[vertex]
    welded = np.zeros(len(points), np.bool_)
    welded[vertex] = True
    xy = points[vertex]

    segments = shapely.linestrings(np.stack([xy[loose], xy[after[loose]]], axis=1))
    edge, on_it = tree.query(segments, "dwithin", _WELD)
    edge, on_it = loose[edge], ends[on_it]
    along = xy[after[edge]] - xy[edge]
    reach = ((points[on_it] - xy[edge]) * along).sum(axis=1)
    between = welded[on_it] & (reach > 0) & (reach < (along * along).sum(axis=1))
    own = np.flatnonzero(vertex != vertex[after])
    edge = np.append(own, edge[between])
    order = np.lexsort((np.append(np.zeros(len(own)), reach[between]), edge))
    xy, cell = np.vstack([xy[own], points[on_it[between]]])[order], cell[edge[order]]
    sizes = np.bincount(cell, minlength=len(sizes))
    whole = sizes >= 3
    return xy[whole[cell]], sizes[whole], costs[whole]


def _merge(soup: Soup) -> Soup:
    """Join neighbours of one cost while they stay convex, across the longest edges first."""
    xy, sizes, costs = soup
    if not len(sizes):
        return soup
    heads, cost = following(sizes), np.repeat(costs, sizes)
    twin = twins(xy, heads)
    shared = np.flatnonzero((twin > np.arange(len(xy))) & (cost == cost[twin]))
    shared = shared[np.argsort(-((xy[heads] - xy)[shared] ** 2).sum(axis=1), kind="stable")]
    points, after, before = xy.tolist(), heads.tolist(), np.argsort(heads).tolist()
    used = [False] * len(xy)

    def is_convex(into: int, out: int) -> bool:
        (ax, ay), (bx, by), (cx, cy) = points[into], points[out], points[after[out]]
        turn = (bx - ax) * (cy - by) - (by - ay) * (cx - bx)
        onward = (bx - ax) * (cx - bx) + (by - ay) * (cy - by)
        return bool(turn >= -1e-13 * onward if onward > 0 else turn > -1e-9 * onward)

    for edge, other in zip(shared.tolist(), twin[shared].tolist(), strict=True):
        joints = (before[edge], after[other]), (before[other], after[edge])
        if is_convex(*joints[0]) and is_convex(*joints[1]):
            used[edge] = used[other] = True
            for into, out in joints:
                after[into], before[out] = out, into

    order: list[int] = []
    firsts = []
    for edge in range(len(xy)):
        if not used[edge]:
            firsts.append(len(order))
        while not used[edge]:
            used[edge] = True
            order.append(edge)
            edge = after[edge]
    return xy[order], np.diff([*firsts, len(order)]), cost[order][firsts]
