"""Turns Tiled's XML into the shape of its JSON, so that one reader serves both."""

from pathlib import Path
from xml.parsers import expat

from rabble.engine.errors import InvalidValueError
from rabble.engine.textfiles import place
from rabble.engine.tiled.limits import MAX_DEPTH, MAX_ELEMENTS
from rabble.engine.tiled.nodes import LINE, Fields

TEXT_LINE = 1  # the key of the line on which tile data starts

_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "imagelayer": "imagelayer", "group": "group"}
_LISTS = {
    ("map", "tileset"): "tilesets",
    ("tileset", "tile"): "tiles",
    ("objectgroup", "object"): "objects",
    ("properties", "property"): "properties",
    ("property", "item"): "items",
    ("item", "item"): "items",
    ("data", "chunk"): "chunks",
    ("animation", "frame"): "animation",
}
_SINGLES = {
    ("template", "tileset"),
    ("template", "object"),
    ("tile", "objectgroup"),
    ("tileset", "tileoffset"),
}
_IMAGE_FIELDS = {
    "source": "image",
    "width": "imagewidth",
    "height": "imageheight",
    "trans": "transparentcolor",
}


def parse_xml(file: Path, text: str) -> Fields:
    return _Converter(file, text).convert()


class _Converter:
    def __init__(self, file: Path, text: str) -> None:
        self._file, self._text = file, text.lstrip()
        self._skipped_lines = text.count("\n", 0, len(text) - len(self._text))
        self._open: list[tuple[str, Fields, list[str]]] = []
        self._root: Fields = {}
        self._elements = 0
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = lambda part: self._open[-1][2].append(part)
        parser.StartDoctypeDeclHandler = self._check_doctype

    def convert(self) -> Fields:
        try:
            self._parser.Parse(self._text, True)
        except expat.ExpatError as error:
            where = place(self._file, error.lineno + self._skipped_lines, error.offset + 1)
            raise InvalidValueError(
                f"{where}: this is not valid XML: {expat.ErrorString(error.code)}."
            ) from None
        return self._root

    @property
    def _line(self) -> int:
        return self._parser.CurrentLineNumber + self._skipped_lines

    def _error(self, message: str) -> InvalidValueError:
        return InvalidValueError(f"{place(self._file, self._line)}: {message}")

    def _check_doctype(self, name: str, system: str | None, public: str | None, declares: int) -> None:
        # Old maps name a DTD, which is never fetched. Entities could only be declared here.
        if declares:
            raise self._error("a DOCTYPE that declares entities or anything else is not read. Remove it.")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        fields: Fields = {LINE: self._line}
        fields.update(attributes)
        if len(self._open) >= MAX_DEPTH:
            raise self._error(f"this is nested past the limit of {MAX_DEPTH} levels.")
        self._elements += not (tag == "tile" and self._open and self._open[-1][0] in ("data", "chunk"))
        if self._elements > MAX_ELEMENTS:
            raise self._error(f"the file is past the limit of {MAX_ELEMENTS:,} XML elements.")
        self._open.append((tag, fields, []))

    def _end(self, _: str) -> None:
        tag, fields, parts = self._open.pop()
        text = "".join(parts)
        if tag in ("data", "chunk"):
            fields.setdefault("data", text)
            fields[TEXT_LINE] = self._line - text.count("\n")
        elif tag in ("property", "item") and text.strip():
            fields.setdefault("value", text)
        elif tag == "text":
            fields["text"] = text
        if self._open:
            self._attach(tag, fields, *self._open[-1][:2])
        else:
            self._root = {**fields, "type": tag}

    def _attach(self, tag: str, fields: Fields, parent_tag: str, parent: Fields) -> None:
        """Unknown elements are dropped, as the format asks."""
        if tag == "tile" and parent_tag in ("data", "chunk"):
            self._append(parent, "data", fields.get("gid", "0"))
        elif tag in _LAYERS and parent_tag in ("map", "group"):
            self._append(parent, "layers", {**fields, "type": _LAYERS[tag]})
        elif (parent_tag, tag) in _LISTS:
            self._append(parent, _LISTS[parent_tag, tag], fields)
        elif (parent_tag, tag) in _SINGLES or (parent_tag, tag) == ("object", "text"):
            parent[tag] = fields
        elif tag in ("properties", "animation"):
            parent[tag] = fields.get(tag, [])
        elif tag == "image":
            parent.update({new: fields[old] for old, new in _IMAGE_FIELDS.items() if old in fields})
            parent["imagedata"] = fields.get("data")
        elif tag == "data":
            kept = ("data", "chunks", "encoding", "compression", TEXT_LINE)
            parent.update({key: fields[key] for key in kept if key in fields})
        elif tag in ("ellipse", "capsule", "point"):
            parent[tag] = True
        elif tag in ("polygon", "polyline"):
            pairs = (pair.partition(",") for pair in fields.get("points", "").split())
            parent[tag] = [{"x": x, "y": y, LINE: fields[LINE]} for x, _, y in pairs]

    def _append(self, parent: Fields, key: str, item: object) -> None:
        if not isinstance(items := parent.setdefault(key, []), list):
            raise self._error(f"{key!r} is given both as an attribute and as elements.")
        items.append(item)
