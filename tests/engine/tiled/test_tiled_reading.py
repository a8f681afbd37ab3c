"""Encodings, objects, templates and the public maps."""

import base64
import gzip
import math
import re
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
import shapely
import zstandard

from rabble.demos import rts
from rabble.engine import InvalidValueError, load_map

VILLAGE = Path(__file__).resolve().parents[3] / "examples/village/village.tmx"
TILESET = (
    '<tileset firstgid="1" tilewidth="16" tileheight="16"><image source="absent.png"/>'
    + "".join(
        f'<tile id="{n}"><properties><property name="cost" value="{n + 2}"/></properties></tile>'
        for n in range(4)
    )
    + "</tileset>"
)
GIDS = [1, 0, 2 | 1 << 31, 3 | 1 << 30, 4 | 1 << 29, 1 | 15 << 28]
COSTS = [[2, 1, 3], [4, 5, 2]]
PACKERS = {"": bytes, "gzip": gzip.compress, "zlib": zlib.compress, "zstd": zstandard.compress}


def packed(compression):
    return base64.b64encode(PACKERS[compression](np.array(GIDS, "<u4").tobytes())).decode()


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(
    ("attributes", "data"),
    [
        ("", "".join(f'<tile gid="{gid}"/>' if gid else "<tile/>" for gid in GIDS)),
        ('encoding="csv"', ",\n".join(map(str, GIDS))),
        *((f'encoding="base64" compression="{name}"', f"\n  {packed(name)}\n") for name in PACKERS),
    ],
    ids=["xml", "csv", *PACKERS],
)
def test_every_xml_encoding(make, attributes, data, chunked):
    if chunked:
        data = f'<chunk x="-7" y="4" width="3" height="2">{data}</chunk>'
    level = make.xml(f"{TILESET}<layer><data {attributes}>{data}</data></layer>", infinite=int(chunked))
    assert level.grid.costs.tolist() == COSTS
    assert level.origin == ((-7, 4) if chunked else (0, 0))


@pytest.mark.parametrize("compression", [None, *PACKERS])
def test_every_json_encoding_with_an_xml_tileset(make, compression):
    make.file("sets/a.tsx", TILESET)
    layer = make.tiles(*GIDS)
    if compression is not None:
        layer |= {"data": packed(compression), "encoding": "base64", "compression": compression}
    assert make.json(layer, tilesets=[{"firstgid": 1, "source": "sets\\a.tsx"}]).grid.costs.tolist() == COSTS


def test_the_json_of_tiled_1_0(make):
    old = {"tiles": {"0": {"type": "rock"}}, "tileproperties": {"1": {"solid": True}}}
    level = make.json(make.tiles(1, 2, 1, 1, 1, 1), tileset=old, properties={"name": "old"})
    assert np.argwhere(level.grid.walls).tolist() == [[0, 1]] and level.properties == {"name": "old"}


def test_an_infinite_map_moves_its_objects_with_its_tiles(make):
    chunks = [
        {"x": -2, "y": -2, "width": 2, "height": 2, "data": [0, 0, 0, 1]},
        {"x": 2, "y": 0, "width": 2, "height": 2, "data": [0, 0, 1, 0]},
    ]
    layer = {"type": "tilelayer", "chunks": chunks, **make.props(solid=True)}
    level = make.json(layer, make.objects({"x": 40, "y": 24, "point": True}), infinite=True)
    assert level.origin == (-1, -1) and level.objects[0].position == (3.5, 2.5)
    assert level.grid.walls.astype(int).tolist() == [[1, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 1]]
    assert make.xml('<layer><data encoding="csv"/></layer>', infinite=1).grid.costs.shape == (2, 3)


def test_a_tile_object_turns_about_its_bottom_left_corner(make):
    thing = {"gid": 1, "x": 64, "y": 64, "width": 32, "height": 32, "rotation": 90}
    level = make.json(make.objects(thing), tilewidth=32, tileheight=32)
    (turned,) = level.objects
    assert [side * 32 for side in turned.bounds] == [64, 64, 96, 96]
    assert (turned.position, turned.size, turned.angle) == ((2, 2), (1, 1), math.pi / 2)


@pytest.mark.parametrize(
    ("alignment", "bounds"),
    [("unspecified", (2, 1, 3, 2)), ("topleft", (2, 2, 3, 3)), ("center", (1.5, 1.5, 2.5, 2.5))],
)
def test_object_alignment(make, alignment, bounds):
    level = make.json(make.objects({"gid": 1, "x": 32, "y": 32}), tileset={"objectalignment": alignment})
    assert level.objects[0].bounds == bounds


def test_shapes_in_groups(make):
    level = make.xml("""<group name="Town" offsetx="16" visible="0"><objectgroup name="Doors" offsety="32">
        <object id="4" name="a" class="door" width="32" height="16" rotation="90"/>
        <object width="32" height="16"><ellipse/></object>
        <object width="32" height="16"><capsule/></object>
        <object x="8"><point/></object>
        <object x="16"><polygon points="0,0 16,0 0,-16"/></object>
        <object><polyline points="0,0 1.6e1,8"/></object>
        <object width="16" height="16"><text>Olá &amp; hi</text></object>
        </objectgroup></group>""")
    assert [(thing.shape, thing.bounds) for thing in level.objects] == [
        ("rectangle", (0, 2, 1, 4)),
        ("ellipse", (1, 2, 3, 3)),
        ("capsule", (1, 2, 3, 3)),
        ("point", (1.5, 2, 1.5, 2)),
        ("polygon", (2, 1, 3, 2)),
        ("polyline", (1, 2, 2, 2.5)),
        ("text", (1, 2, 2, 3)),
    ]
    door = level.objects[0]
    assert (door.id, door.name, door.type, door.layer, door.visible) == (4, "a", "door", "Town/Doors", False)
    assert door.center == (0.5, 3) and level.objects[-1].text == "Olá & hi"


def test_property_types(make):
    level = make.xml("""<properties>
        <property name="s" value="12"/><property name="long">a\nb</property>
        <property name="i" type="int" value="-3"/><property name="f" type="float" value="0.5"/>
        <property name="b" type="bool" value="false"/><property name="o" type="object" value="7"/>
        <property name="c" type="color" value="#80112233"/><property name="p" type="file" value="a/b.ogg"/>
        <property name="k" type="class">
         <properties><property name="n" type="int" value="1"/></properties></property>
        <property name="l" type="list"><item type="int" value="1"/><item value="x"/></property>
        </properties>""")
    plain = {"s": "12", "long": "a\nb", "i": -3, "f": 0.5, "b": False, "o": 7, "c": 0x11223380}
    assert level.properties == plain | {"p": make.folder / "a/b.ogg", "k": {"n": 1}, "l": [1, "x"]}


def test_lists_nest_and_hold_classes_alike_in_xml_and_json(make):
    xml = make.xml("""<properties><property name="empty" type="list"/>
        <property name="loot" type="list">
         <item type="list"><item type="color" value="#ff112233"/><item type="list"/></item>
         <item>two\nlines</item>
         <item type="class" propertytype="Bag"><properties>
          <property name="keys" type="list">
           <item type="object" value="4"/><item type="file" value="a"/></property>
          <property name="tag" type="class"><properties>
           <property name="on" type="list"><item type="bool" value="true"/></property></properties></property>
         </properties></item>
        </property></properties>""")

    def item(kind, value):
        return {"type": kind, "value": value}

    bag = {"keys": [item("object", 4), item("file", "a")], "tag": {"on": [item("bool", True)]}}
    loot = [
        item("list", [item("color", "#ff112233"), item("list", [])]),
        item("string", "two\nlines"),
        item("class", bag),
    ]
    json = make.json(
        properties=[{"name": "empty", **item("list", [])}, {"name": "loot", **item("list", loot)}]
    )
    bag = {"keys": [4, make.folder / "a"], "tag": {"on": [True]}}
    assert xml.properties == json.properties == {"empty": [], "loot": [[0x112233FF, []], "two\nlines", bag]}


@pytest.mark.parametrize(("width", "height"), [(160, 64), (64, 160), (64, 64)])
def test_a_capsule_is_a_box_with_half_discs_for_ends(make, width, height):
    thing = {"capsule": True, "width": width, "height": height, **make.props(solid=True)}
    level = make.json(make.objects(thing), width=10, height=10)
    exact = shapely.LineString([(2, 2), (width / 16 - 2, height / 16 - 2)]).buffer(2, quad_segs=64)
    assert level.objects[0].shape == "capsule"
    assert shapely.Polygon(level.objects[0].points).symmetric_difference(exact).area < 0.1
    y, x = np.indices((10, 10))
    assert (level.grid.walls == exact.intersects(shapely.box(x + 0.1, y + 0.1, x + 0.9, y + 0.9))).all()


def test_a_template_has_its_own_tile_numbers_and_gives_way_to_the_object(make):
    tile = {"id": 0, "type": "chest", **make.props(gold=1, locked=True, weight=5)}
    make.file("parts/set.tsj", {"tilewidth": 16, "tileheight": 16, "image": "x.png", "tiles": [tile]})
    model = {"gid": 5, "name": "box", "width": 32, "height": 16, **make.props(gold=2, key={"a": 1, "b": 1})}
    make.file("parts/box.tj", {"object": model, "tileset": {"firstgid": 5, "source": "set.tsj"}})
    plain = {"template": "parts/box.tj", "x": 16, "y": 16}
    changed = plain | {"name": "mine", "width": 16, **make.props(locked=False, key={"b": 2})}
    first, second, third = make.json(make.objects(plain, changed, plain | {"gid": 5})).objects
    assert (first.name, first.type, first.bounds) == ("box", "chest", (1, 0, 3, 1))
    assert (second.name, second.bounds) == ("mine", (1, 0, 2, 1))
    assert second.properties == {"gold": 2, "locked": False, "weight": 5, "key": {"a": 1, "b": 2}}
    assert third.type == "" and "weight" not in third.properties


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_map_as_windows_saves_it(make, encoding):
    make.file("village.tsx", VILLAGE.with_suffix(".tsx").read_text())
    path = make.folder / "level.txt"
    path.write_text("\n" + VILLAGE.read_text(), encoding=encoding, newline="\r\n")
    assert np.array_equal(load_map(path).grid.costs, load_map(VILLAGE).grid.costs)


def test_every_public_map_loads_or_is_refused_by_name(shared_data):
    paths = sorted([*shared_data.glob("tiled/**/*.tmx"), *shared_data.glob("tiled/**/map.json")])
    refused = set()
    for path in paths:
        orientation = re.search(r'orientation"?[=:] ?"(\w+)', path.read_text())[1]
        if orientation != "orthogonal":
            with pytest.raises(InvalidValueError, match=f"{path.name}, line 2: the map is '{orientation}'"):
                load_map(path)
            refused.add(orientation)
            continue
        level, twin = load_map(path), load_map(path.with_suffix(".tmx"))
        assert np.array_equal(level.grid.costs, twin.grid.costs) and level.properties == twin.properties
        for thing, other in zip(level.objects, twin.objects, strict=True):
            assert thing.bounds == pytest.approx(other.bounds, abs=1e-4)
            assert (thing.shape, thing.properties) == (other.shape, other.properties)
    assert len(paths) >= 31 and refused == {"isometric", "staggered", "hexagonal"}


def test_the_battle_is_fought_on_a_tiled_map():
    with rts.build(units=40, map_path=VILLAGE) as app:
        assert np.array_equal(app.world.grid.costs, load_map(VILLAGE).grid.costs)
        assert app.world.grid.walls.any() and rts.count_units(app.world) == 40


def test_other_maps_do_not_import_the_reader(make):
    path = make.file("plain.map", "..\n")
    code = (
        "import sys, rabble.engine as e; e.load_map(sys.argv[1]); print('rabble.engine.tiled' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True).strip() == "False"
