"""Walls and costs, from properties and from shapes."""

from math import inf

import numpy as np
import pytest
import shapely
import shapely.affinity

from rabble.engine import InvalidValueError

H, V, D = 1 << 31, 1 << 30, 1 << 29


def walls(level):
    return [(x, y) for y, x in np.argwhere(level.grid.walls).tolist()]


def test_the_last_layer_to_give_a_property_wins(make):
    water, marsh, bridge, flower = 1, 2, 3, 4
    given = [make.props(solid=True), make.props(cost=3), make.props(solid=False, cost=0.5)]
    level = make.json(
        make.tiles(water, water, water, marsh, marsh, 0),
        make.tiles(bridge, flower, marsh, bridge, flower, flower, visible=False),
        tiles=[{"id": number, **properties} for number, properties in enumerate(given)],
    )
    assert level.grid.costs.tolist() == [[0.5, inf, inf], [0.5, 3, 1]]


def test_a_tile_comes_before_its_layer_and_that_before_its_tileset(make):
    group = {"type": "group", "layers": [make.tiles(1, 2, 0, 0, 0, 0)], **make.props(cost=3)}
    level = make.json(
        group,
        make.tiles(0, 0, 0, 1, 2, 0),
        tiles=[{"id": 0, **make.props(cost=2)}],
        tileset=make.props(cost=4),
    )
    assert level.grid.costs.tolist() == [[2, 3, 1], [2, 4, 1]]


@pytest.mark.parametrize(
    ("offset", "expected"), [(7, [(0, 0), (2, 1)]), (9, [(1, 0)]), (-9, [(1, 1)]), (99, [])]
)
def test_an_offset_is_rounded_to_cells(make, offset, expected):
    assert (
        walls(make.json(make.tiles(1, 0, 0, 0, 0, 1, offsetx=offset, **make.props(solid=True)))) == expected
    )


def with_shapes(*shapes, **fields):
    return [{"id": 0, "objectgroup": {"objects": shapes}, **fields}]


@pytest.mark.parametrize(
    ("flips", "cell"),
    [(0, (1, 0)), (H, (0, 0)), (V, (1, 1)), (H | V, (0, 1)), (D, (0, 1)), (D | H, (1, 1)), (D | V, (0, 0))],
)
def test_a_collision_shape_flips_with_its_tile(make, flips, cell):
    large = {
        "tiles": with_shapes({"x": 16, "width": 16, "height": 16}),
        "tileset": {"tilewidth": 32, "tileheight": 32},
    }
    assert walls(make.json(make.tiles(0, 0, 0, 1 | flips, 0, 0), **large)) == [cell]
    assert walls(make.json(make.objects({"gid": 1 | flips, "y": 32}), **large)) == [cell]


@pytest.mark.parametrize(
    ("shape", "cost"),
    [
        ({"x": -0.7, "y": -0.4, "width": 17.2, "height": 17}, inf),
        ({"x": 15, "width": 1, "height": 16}, inf),
        ({"y": 16, "polyline": [{"x": 0, "y": 0}, {"x": 16, "y": 0}]}, inf),
        ({"x": 8, "y": 8, "point": True}, 1),
        ({"width": 16, "height": 16, "properties": {"cost": 2}}, 2),
    ],
    ids=["sloppy", "thin", "line on the edge", "marker", "costly"],
)
def test_a_collision_shape_keeps_to_its_cell(make, shape, cost):
    level = make.json(make.tiles(0, 1, 0, 0, 0, 0), tiles=with_shapes(shape))
    assert level.grid.costs.tolist() == [[1, cost, 1], [1, 1, 1]]


def test_a_thin_corner_of_fence_is_a_wall(make):
    corner = [{"x": x, "y": y} for x, y in [(0, 0), (16, 0), (16, 16), (15, 16), (15, 1), (0, 1)]]
    assert walls(make.json(make.tiles(0, 1, 0, 0, 0, 0), tiles=with_shapes({"polygon": corner}))) == [(1, 0)]


def test_a_thin_slanting_wall_has_no_gap(make):
    wall = {"y": 10, "width": 320, "height": 1, "rotation": 2, **make.props(solid=True)}
    assert make.json(make.objects(wall), width=20).grid.walls.any(axis=0).all()


def test_solid_overrules_collision_shapes(make):
    tiles = with_shapes({"width": 16, "height": 16}, **make.props(solid=False))
    assert walls(make.json(make.tiles(*[1] * 6), tiles=tiles)) == []


def test_only_objects_with_a_property_mark_the_grid(make):
    square = {"width": 16, "height": 16}
    level = make.json(
        make.objects(square, square | {"x": 16, **make.props(cost=2)}),
        make.objects(square | {"x": 32}, {"x": 8, "y": 24, "point": True}, **make.props(Solid="true")),
    )
    assert level.grid.costs.tolist() == [[1, 2, inf], [inf, 1, 1]]


@pytest.mark.parametrize(("shape", "margin"), [("polygon", 0.1), ("polyline", 0)])
def test_covered_cells_agree_with_shapely(make, shape, margin):
    rng = np.random.default_rng(4)
    y, x = np.indices((10, 12))
    cells = shapely.box(x + margin, y + margin, x + 1 - margin, y + 1 - margin)
    for _ in range(100):
        angles = (np.arange(7) + rng.uniform(0, 0.9, 7)) * 2 * np.pi / 7
        points = rng.uniform(10, 110, (7, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
        (left, top), turn = rng.uniform(0, 170, 2), rng.uniform(-360, 360)
        thing = {"x": left, "y": top, "rotation": turn, shape: [{"x": x, "y": y} for x, y in points]}
        level = make.json(make.objects(thing, **make.props(solid=True)), width=12, height=10)
        figure = (shapely.Polygon if shape == "polygon" else shapely.LineString)(points / 16)
        figure = shapely.affinity.translate(
            shapely.affinity.rotate(figure, turn, (0, 0)), left / 16, top / 16
        )
        assert np.array_equal(level.grid.walls, shapely.intersects(figure, cells))


def test_terrain_comes_from_properties_and_a_wall_or_cost_on_top_leaves_none(make):
    water, rock, bridge, flower, shore = 1, 2, 3, 4, 5
    given = [make.props(solid=True), make.props(solid=True), make.props(solid=False, Terrain=" bridge"), {}]
    reeds = {"objects": [{"x": 0, "y": 0, "width": 16, "height": 16, **make.props(terrain="reeds")}]}
    level = make.json(
        make.tiles(water, water, water, water, 0, 0, **make.props(terrain="water")),
        make.tiles(0, rock, bridge, flower, shore, 0),
        make.objects({"x": 32, "y": 16, "width": 16, "height": 16, **make.props(terrain=7)}),
        tiles=[{"id": number, **own} for number, own in enumerate([*given, {"objectgroup": reeds}])],
    )
    names = level.grid.terrain_at([(x, y) for y in range(2) for x in range(3)])
    assert names.tolist() == ["water", "", "bridge", "water", "reeds", "7"]
    assert level.grid.costs.tolist() == [[inf, inf, 1], [inf, 1, 1]]


def test_a_terrain_that_is_no_name_or_one_too_many_is_refused(make):
    with pytest.raises(
        InvalidValueError, match=r"layers\[0\]: the property 'terrain' must be a name, not True"
    ):
        make.json(make.objects(**make.props(terrain=True)))
    with pytest.raises(InvalidValueError, match=r"objects\[255\]: the map is past the limit of 255 terrains"):
        make.json(make.objects(*({"x": 1, "y": 1, **make.props(terrain=n)} for n in range(256))))
