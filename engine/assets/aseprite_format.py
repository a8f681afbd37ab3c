"""The JSON that Aseprite writes with File > Export Sprite Sheet, as far as Rabble reads it."""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from rabble.engine.assets.sheets import MAX_FRAMES
from rabble.engine.errors import InvalidValueError
from rabble.engine.textfiles import place, read_text

MAX_BYTES = 16 * 2**20
Count = Annotated[int, Field(ge=0, le=2**20)]
Signed = Annotated[int, Field(ge=-(2**20), le=2**20)]


class Size(BaseModel):
    w: Count
    h: Count


class Point(BaseModel):
    x: Signed
    y: Signed


class Rectangle(Point, Size):
    pass


class Frame(BaseModel):
    frame: Rectangle
    rotated: bool = False
    kept: Rectangle | None = Field(None, alias="spriteSourceSize")
    size: Size | None = Field(None, alias="sourceSize")
    duration: float = Field(100, gt=0, le=1e9)


class FrameTag(BaseModel):
    name: str
    first: Count = Field(alias="from")
    last: Count = Field(alias="to")
    direction: Literal["forward", "reverse", "pingpong", "pingpong_reverse"] = "forward"
    repeat: Count = 0


class SliceKey(BaseModel):
    frame: Count
    bounds: Rectangle
    pivot: Point | None = None


class Slice(BaseModel):
    name: str = ""
    keys: list[SliceKey] = []


class Meta(BaseModel):
    image: str | None = None
    size: Size | None = None
    tags: list[FrameTag] = Field([], alias="frameTags")
    slices: list[Slice] = []


class Export(BaseModel):
    frames: list[Frame] = Field(min_length=1, max_length=MAX_FRAMES)
    meta: Meta


def read_json(file: Path) -> Any:
    text = read_text(file, max_bytes=MAX_BYTES)
    try:
        return json.loads(text, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        raise InvalidValueError(f"{place(file, error.lineno, error.colno)}: bad JSON: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise InvalidValueError(f"{file}: the JSON is nested too deeply, or has a huge number.") from None


def is_export(data: Any) -> bool:
    return isinstance(data, dict) and "frames" in data and "meta" in data


def checked(file: Path, data: Any) -> Export:
    if not is_export(data):
        raise InvalidValueError(f"{file}: expected Aseprite's JSON, which has 'frames' and 'meta'.")
    try:
        return Export.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
        got = "" if first["type"] == "missing" else f", got {first['input']!r:.60}"
        raise InvalidValueError(f"{file}: {where.lstrip('.')}: {first['msg']}{got}.") from None


def _object(pairs: list[tuple[str, Any]]) -> Any:
    """The hash form of `frames` becomes the array form, in order, even where its keys repeat."""
    if pairs and all(isinstance(value, dict) and "frame" in value for _, value in pairs):
        return _in_order(pairs)
    return {
        key: _in_order(list(value.items())) if key == "frames" and isinstance(value, dict) else value
        for key, value in pairs
    }


def _in_order(frames: list[tuple[str, Any]]) -> list[Any]:
    # A formatter that sorts keys puts "hero 10" before "hero 2", and tags count frames in order.
    numbered = [re.fullmatch(r"(.*?)(\d{1,9})(\D*)", key) for key, _ in frames]
    parts = [match.groups() for match in numbered if match]
    if len(parts) == len(frames) == len(set(parts)) and len({(a, b) for a, _, b in parts}) == 1:
        return [frames[at][1] for at in sorted(range(len(parts)), key=lambda at: int(parts[at][1]))]
    return [frame for _, frame in frames]
