"""Reads a sprite sheet that Aseprite exported: frames, tags and pivots."""

from __future__ import annotations

import os
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Any

from rabble.engine.assets.images import MAX_FILE_PIXELS, image_size
from rabble.engine.assets.paths import asset_path
from rabble.engine.assets.sheets import MAX_FRAMES, Cut, SpriteSheet, Tag, check_side, sheet_name
from rabble.engine.errors import InvalidValueError, RabbleError
from rabble.engine.files import FilePath

if TYPE_CHECKING:
    from rabble.engine.assets.aseprite_format import Export, Frame, FrameTag, SliceKey


def load_aseprite(path: FilePath, *, name: str | None = None) -> SpriteSheet:
    """The JSON of File > Export Sprite Sheet, as a hash or an array. Its image is checked, not decoded."""
    from rabble.engine.assets.aseprite_format import read_json

    file = asset_path(path)
    if file.suffix.lower() in (".ase", ".aseprite"):
        raise InvalidValueError(f"{file}: export it first, with File > Export Sprite Sheet and JSON Data on.")
    return sheet_from(file, read_json(file), sheet_name(file, name))


def sheet_from(file: Path, data: Any, name: str) -> SpriteSheet:
    from rabble.engine.assets.aseprite_format import checked

    export = checked(file, data)
    image = _image_path(file, export.meta.image)
    try:
        size = image_size(image)
    except RabbleError as error:
        raise type(error)(f"{error} It is the image of {file}.") from None
    if (said := export.meta.size) and (said.w, said.h) != size:
        raise InvalidValueError(
            f"{file}: it describes an image of {said.w} x {said.h} pixels, but {image} is "
            f"{size[0]} x {size[1]}. Export both again."
        )
    pivots = _pivots(export)
    cuts = tuple(
        _cut(file, name, number, frame, size, pivots[number]) for number, frame in enumerate(export.frames)
    )
    if sum(cut.size[0] * cut.size[1] for cut in cuts) > 4 * MAX_FILE_PIXELS:
        raise InvalidValueError(f"{file}: its frames are past the limit of {4 * MAX_FILE_PIXELS:,} pixels.")
    tags: dict[str, Tag] = {}
    played = 0
    for tag in export.meta.tags:
        if tag.name in tags:
            raise InvalidValueError(f"{file}: two tags are named {tag.name!r:.60}. Rename one.")
        order = _order_of_play(file, tag, len(cuts))
        if (played := played + len(order)) > 16 * MAX_FRAMES:
            raise InvalidValueError(f"{file}: its tags are past the limit of {16 * MAX_FRAMES:,} frames.")
        seconds = tuple(export.frames[number].duration / 1000 for number in order)
        tags[tag.name] = Tag(tuple(cuts[number].name for number in order), seconds, loop=not tag.repeat)
    return SpriteSheet(name, image, tuple(cut.name for cut in cuts), tags, cuts, size)


def _image_path(file: Path, written: str | None) -> Path:
    """Old versions wrote the whole path on the artist's machine, so the one beside the JSON comes first."""
    if not written:
        return file.with_suffix(".png")
    path = PureWindowsPath(written)  # which takes either slash
    beside, as_written = file.parent / path.name, file.parent / path.as_posix()
    places = [beside, as_written] if path.anchor else [as_written, beside]
    return next(filter(os.path.isfile, places), places[0])


def _pivots(export: Export) -> list[tuple[int, int] | None]:
    """By frame, in pixels: that of the slice named "pivot", or else of the first that has one."""
    slices = [each for each in export.meta.slices if any(key.pivot for key in each.keys)]
    slices.sort(key=lambda each: each.name.lower() != "pivot")
    keys: dict[int, SliceKey] = {key.frame: key for key in slices[0].keys} if slices else {}
    pivots: list[tuple[int, int] | None] = []
    pivot = None
    for number in range(len(export.frames)):
        if (key := keys.get(number)) and key.pivot and key.bounds.w:  # a key holds until the next
            pivot = key.bounds.x + key.pivot.x, key.bounds.y + key.pivot.y
        pivots.append(pivot)
    first = next(filter(None, pivots), None)
    return [each or first for each in pivots]


def _cut(
    file: Path, name: str, number: int, frame: Frame, sheet: tuple[int, int], pivot: tuple[int, int] | None
) -> Cut:
    x, y, width, height = frame.frame.x, frame.frame.y, frame.frame.w, frame.frame.h
    across, down = (height, width) if frame.rotated else (width, height)
    if min(x, y) < 0 or x + across > sheet[0] or y + down > sheet[1]:
        raise InvalidValueError(f"{file}: frame {number} lies outside its image of {sheet[0]} x {sheet[1]}.")
    left, top = (frame.kept.x, frame.kept.y) if frame.kept else (0, 0)
    if frame.kept and not frame.rotated:
        # Inner padding is counted in `frame`, evenly on all sides.
        pad = min(width - frame.kept.w, height - frame.kept.h) // 2
        if pad > 0:
            x, y, width, height = x + pad, y + pad, width - 2 * pad, height - 2 * pad
            across, down = width, height
    size = (frame.size.w, frame.size.h) if frame.size else (left + width, top + height)
    if min(left, top) < 0 or left + width > size[0] or top + height > size[1] or not min(size):
        raise InvalidValueError(
            f"{file}: frame {number} does not fit its sourceSize of {size[0]} x {size[1]}."
        )
    check_side(file, f"frame {number}", size)
    fractions = (pivot[0] / size[0], pivot[1] / size[1]) if pivot else None
    return Cut(f"{name}/{number}", (x, y, across, down), size, (left, top), frame.rotated, fractions)


def _order_of_play(file: Path, tag: FrameTag, frames: int) -> list[int]:
    if not tag.first <= tag.last < frames:
        raise InvalidValueError(
            f"{file}: the tag {tag.name!r:.60} runs from frame {tag.first} to {tag.last}, "
            f"but the frames are 0 to {frames - 1}. Export with Ignore Empty off."
        )
    run = list(range(tag.first, tag.last + 1))
    if tag.direction.endswith("reverse"):
        run.reverse()
    if len(run) * tag.repeat > MAX_FRAMES:
        raise InvalidValueError(f"{file}: the tag {tag.name!r:.60} repeats past {MAX_FRAMES:,} frames.")
    if not tag.direction.startswith("pingpong") or len(run) == 1:
        return run * max(tag.repeat, 1)
    there_and_back = run + run[-2:0:-1]
    # Each way counts as one repeat, and the frame at a turn plays once.
    return (there_and_back * tag.repeat)[: tag.repeat * (len(run) - 1) + 1] if tag.repeat else there_and_back
