import json

import pytest

from rabble.engine import load_map


class Maker:
    """Writes small maps of 16-pixel tiles, and loads them."""

    def __init__(self, folder):
        self.folder = folder

    def file(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return path

    def xml(self, body, **fields):
        fields = {
            "orientation": "orthogonal",
            "width": 3,
            "height": 2,
            "tilewidth": 16,
            "tileheight": 16,
        } | fields
        attributes = " ".join(f'{key}="{value}"' for key, value in fields.items())
        return load_map(self.file("level.tmx", f"<map {attributes}>\n{body}\n</map>"))

    def json(self, *layers, tiles=(), tileset=(), **fields):
        tileset = {"firstgid": 1, "tilewidth": 16, "tileheight": 16, "image": "tiles.png", **dict(tileset)}
        base = {"orientation": "orthogonal", "width": 3, "height": 2, "tilewidth": 16, "tileheight": 16}
        content = base | {"layers": layers, "tilesets": [{"tiles": list(tiles), **tileset}]} | fields
        return load_map(self.file("level.tmj", content))

    @staticmethod
    def props(**values):
        types = {bool: "bool", int: "int", float: "float", str: "string", dict: "class"}
        return {"properties": [{"name": k, "type": types[type(v)], "value": v} for k, v in values.items()]}

    @staticmethod
    def tiles(*data, **fields):
        return {"type": "tilelayer", "data": data, **fields}

    @staticmethod
    def objects(*objects, **fields):
        return {"type": "objectgroup", "objects": objects, **fields}


@pytest.fixture
def make(tmp_path):
    return Maker(tmp_path)
