"""Bad maps get an error that names the place, and the limits hold."""

import base64
import contextlib
import copy
import gzip
import json
import tracemalloc
import zlib

import numpy as np
import pytest
import zstandard

from rabble.engine import InvalidValueError, NotFoundError, RabbleError, load_map, maps
from rabble.engine.tiled import costs, files, objects, reader, xml_files

TILESET = (
    '<tileset firstgid="1" tilewidth="16" tileheight="16" tilecount="4"><image source="a.png"/></tileset>\n'
)


def layer(data, attributes='encoding="csv"'):
    return f'{TILESET}<layer name="Ground"><data {attributes}>{data}</data></layer>'


def binary(data, compression):
    return layer(base64.b64encode(data).decode(), f'encoding="base64" compression="{compression}"')


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (layer("1,1,1,1,1"), "line 3: the data has 5 tiles, but 3 x 2 needs 6"),
        (layer("\n1,1,1,\n1,x,1\n"), "line 5: expected a tile number and a comma, found 'x'"),
        (layer("1,1,1,1,-1,1"), "line 3: .* found '-1'"),
        (layer("1,1,1,1,4294967296,1"), "line 3: .* found '4294967296'"),
        (layer("1,1,1,1,5,1"), r"line 3: no tileset has the tile 5, at \(1, 1\) in the layer 'Ground'"),
        (layer("", 'encoding="hex"'), "line 3: 'encoding' must be one of 'csv', 'base64', not 'hex'"),
        (layer("é!", 'encoding="base64"'), "line 3: the data is not valid base64"),
        (binary(b"junk", "lzma"), "line 3: 'compression' must be one of"),
        (binary(b"junk" * 4, "zstd"), "line 3: the data is not valid zstd"),
        (binary(b"junk", "gzip"), "line 3: the data is not valid gzip"),
        (binary(zlib.compress(bytes(24))[:-2], "zlib"), "line 3: the data is cut short"),
        ('<objectgroup>\n<object x="1,5"/></objectgroup>', "line 3: 'x' must be a number"),
        (
            '<objectgroup><object>\n<polygon points="1 2"/></object></objectgroup>',
            "line 3: 'y' must be a number",
        ),
        ('<objectgroup><object gid="1"/></objectgroup>', "line 2: no tileset has the tile 1"),
        ('<group><properties><property name="solid" value="yes"/></properties></group>', "line 2: .*'yes'"),
        (TILESET * 2, "line 3: two tilesets have the 'firstgid' 1"),
        (
            '<tileset firstgid="1" source="level.tmx"/>',
            "line 1: expected a Tiled tileset, but this is a 'map'",
        ),
        ('<tileset firstgid="1" source="."/>', "line 2: the tileset .* is not a file"),
        ("<layer>", r"line 3, column \d+: this is not valid XML: mismatched tag"),
        ("<group>" * 70 + "</group>" * 70, "line 2: .* limit of 64 levels"),
    ],
    ids=lambda value: value[-25:],
)
def test_bad_xml(make, body, message):
    with pytest.raises(InvalidValueError, match=f"level.tmx, {message}"):
        make.xml(body)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"width": 3,\n oops}', "line 2, column 2: this is not valid JSON"),
        ('{"name": "package"}', "not a Tiled map"),
        ('{"type": "tileset"}', "expected a Tiled map, but this is a 'tileset'"),
        ('{"orientation": "isometric"}', "the map is 'isometric'"),
        ('{"a": ' + "[" * 100_000, "limit of 64 levels"),
        ('{"a": ' + "1" * 5000 + "}", "too many digits"),
        ('<!DOCTYPE map [<!ENTITY a "aaaa">]><map>&a;</map>', "line 1: a DOCTYPE that declares entities"),
    ],
    ids=lambda value: value[:25],
)
def test_bad_files(make, text, message):
    with pytest.raises(InvalidValueError, match=f"odd.json.*{message}"):
        load_map(make.file("odd.json", text))


def test_json_errors_name_the_field(make):
    with pytest.raises(
        InvalidValueError, match=r"level.tmj, at layers\[0\].objects\[1\]: the property 'cost'"
    ):
        make.json(make.objects({}, make.props(cost=0)))
    with pytest.raises(InvalidValueError, match=r"at layers\[0\]: 1.5, at \(1, 1\), is not a tile number"):
        make.json(make.tiles(1, 1, 1, 1, 1.5, 1))


def test_a_missing_file_names_who_asked_for_it(make):
    make.file("ground.tsx", TILESET)
    with pytest.raises(NotFoundError, match=r"level.tmx, line 2: the tileset .*grond.tsx.*mean 'ground.tsx'"):
        make.xml('<tileset firstgid="1" source="grond.tsx"/>')
    with pytest.raises(NotFoundError, match=r"objects\[0\]: the template .*door.tx"):
        make.json(make.objects({"template": "door.tx"}))


@pytest.mark.parametrize(("name", "pack"), [("gzip", gzip.compress), ("zstd", zstandard.compress)])
def test_data_is_not_unpacked_past_its_layer(make, monkeypatch, name, pack):
    monkeypatch.setattr(maps, "MAX_MAP_BYTES", 2**20)  # reading sets this much aside
    body = binary(pack(bytes(2**25)), name)
    tracemalloc.start()
    try:
        with pytest.raises(InvalidValueError, match="more than the 6 tiles"):
            make.xml(body)
        assert tracemalloc.get_traced_memory()[1] < 2**23
    finally:
        tracemalloc.stop()


def test_size_limits(make):
    with pytest.raises(InvalidValueError, match="'width' must be a whole number from 1 to 4,096"):
        make.json(width=4097)
    chunks = [{"x": x, "y": 0, "width": 1, "height": 1, "data": [1]} for x in (0, 10**8)]
    for groups in ([chunks], [chunks[:1], chunks[1:]]):
        with pytest.raises(InvalidValueError, match="span 100,000,001 x 1 cells"):
            make.json(*({"type": "tilelayer", "chunks": group} for group in groups), infinite=True)


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (reader, "MAX_TILES"),
        (costs, "MAX_SHAPE_CELLS"),
        (objects, "MAX_POINTS"),
        (files, "MAX_TOTAL_CHARACTERS"),
        (xml_files, "MAX_ELEMENTS"),
    ],
)
def test_limits_on_sums(make, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    make.file("a.tsx", TILESET)
    layers = make.tiles(*[1] * 6), make.objects({"width": 9, "height": 9, **make.props(solid=True)})
    with pytest.raises(InvalidValueError, match="past the limit of 1 "):
        make.json(*layers, tilesets=[{"firstgid": 1, "source": "a.tsx"}])


def slots(value, trail=()):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in items:
        yield (*trail, key)
        yield from slots(item, (*trail, key))


@pytest.mark.filterwarnings("error")
def test_any_wrong_field_loads_or_gets_a_clear_error(make):
    make.file("t.tj", {"object": {"width": 4}})
    line = {"polyline": [{"x": 1, "y": 2}], "rotation": 5, "template": "t.tj", **make.props(cost=2.0)}
    chunk = {"x": 0, "y": 0, "width": 2, "height": 1, "data": [1, 2]}
    make.json(
        {
            "type": "group",
            "offsetx": 3,
            "tintcolor": "#ffffff",
            "layers": [{"type": "tilelayer", "chunks": [chunk]}],
        },
        make.objects(line, {"gid": 1, "x": 9, "width": 5, "text": {"text": "a"}}),
        tiles=[{"id": 0, "objectgroup": {"objects": [{"x": 1, "width": 5, "height": 5}]}}],
        tileset={"tileoffset": {"x": 1}},
        infinite=True,
    )
    good = json.loads((make.folder / "level.tmj").read_text())
    loaded = 0
    for *trail, last in slots(good):
        for wrong in (None, True, -1, 0, 10**9, 10**400, float("nan"), 1e-320, "", "a\0\ud800", [], [[]], {}):
            holder = broken = copy.deepcopy(good)
            for key in trail:
                holder = holder[key]
            holder[last] = wrong
            with contextlib.suppress(RabbleError):
                level = load_map(make.file("broken.tmj", broken))
                assert all(np.isfinite(thing.points).all() for thing in level.objects)
                loaded += 1
    assert loaded > 100
