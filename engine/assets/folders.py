"""Finds the pictures in a file or a folder, and names them."""

import unicodedata
from pathlib import Path

from rabble.engine.assets.aseprite import load_aseprite, sheet_from
from rabble.engine.assets.images import SUFFIXES
from rabble.engine.assets.sheets import SpriteSheet, sheet_name, single_image
from rabble.engine.errors import InvalidValueError, NotFoundError


def sheets_at(path: Path, name: str | None) -> list[SpriteSheet]:
    if path.is_dir():
        return _sheets_in(path, "" if name is None else f"{sheet_name(path, name)}/")
    if path.suffix.lower() in (".json", ".ase", ".aseprite"):
        return [load_aseprite(path, name=name)]
    return [single_image(path, sheet_name(path, name))]


def _sheets_in(folder: Path, prefix: str) -> list[SpriteSheet]:
    inside = sorted(file.relative_to(folder) for file in folder.rglob("*") if not file.is_dir())
    names = {
        folder / file: prefix + unicodedata.normalize("NFC", file.with_suffix("").as_posix())
        for file in inside
        if not any(part.startswith((".", "__")) for part in file.parts)
    }
    sheets = []
    for file, name in names.items():
        if file.suffix.lower() == ".json":
            from rabble.engine.assets.aseprite_format import is_export, read_json

            if is_export(data := read_json(file)):
                sheets.append(sheet_from(file, data, name))
    described = {sheet.image.resolve() for sheet in sheets}
    for file, name in names.items():
        if file.suffix.lower() in SUFFIXES and file.resolve() not in described:
            sheets.append(single_image(file, name))
    if not sheets:
        raise NotFoundError(f"{folder}: the folder has no images. Expected {', '.join(SUFFIXES)}.")
    owners: dict[str, SpriteSheet] = {}
    for sheet in sheets:
        for name in (sheet.name, *sheet.frames):
            if (other := owners.setdefault(name, sheet)) is not sheet:
                raise InvalidValueError(f"{other.image} and {sheet.image} would both be named {name!r}.")
    return sheets
