"""`rabble analyse MAP`: finds a map's regions, chokepoints and sites, and draws or saves them."""

import dataclasses
import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from rabble.cli.exits import clean_exits
from rabble.cli.output import as_json, print_result, reserve_stdout, say, summary

if TYPE_CHECKING:
    from rabble.engine import GameMap
    from rabble.systems.navigation import Movement
    from rabble.systems.terrain import TerrainAnalysis, TerrainSettings

_PICTURES = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
_FOUND = (
    *("regions", "islands", "chokepoints", "clusters", "base_sites"),
    *("fortifications", "thin_obstacles", "hidden_spots", "vantage_points"),
)


def command(
    path: Annotated[Path, Argument(metavar="MAP", help="A Tiled, Moving AI or ASCII map.")],
    image: Annotated[Path | None, Option(metavar="FILE", help="Draw it, as PNG, JPEG or WebP.")] = None,
    show: Annotated[
        str | None,
        Option(
            metavar="MARKS", help="Draw only these: chokepoints,sites,deposits,towers,jumps,hidden,vantage."
        ),
    ] = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Write it as YAML, to correct by hand.")] = None,
    force: Annotated[bool, Option("--force", help="Let --save replace a file.")] = False,
    load: Annotated[Path | None, Option(metavar="FILE", help="Take a saved or corrected analysis.")] = None,
    deposit: Annotated[
        list[str] | None, Option(metavar="TYPE", help="Objects of this type, or this letter, are deposits.")
    ] = None,
    water: Annotated[
        list[str] | None, Option(metavar="TERRAIN", help="This terrain, or this letter, is water.")
    ] = None,
    ground: Annotated[
        str, Option(metavar="LETTERS", help="More letters of a text map that are ground, such as its starts.")
    ] = "",
    wall: Annotated[str, Option(metavar="LETTERS", help="More letters of a text map that are walls.")] = "",
    set: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Change a setting, such as widest=20.")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print all that was found, as JSON.")] = False,
) -> None:
    """Find a map's regions, chokepoints, islands and base sites."""
    with clean_exits():
        results = reserve_stdout()

        from rabble.engine import InvalidValueError
        from rabble.engine.files import replacing, writable
        from rabble.systems.terrain import analyse_terrain, load_terrain, save_terrain, terrain_picture
        from rabble.systems.terrain.picture import checked_marks

        picture = image and writable(image, "picture", list(_PICTURES))
        saved = save and writable(save, "analysis", (".yaml", ".yml"))
        if saved and saved.exists() and not force:
            raise InvalidValueError(f"{save} exists, and may hold corrections. To replace it, add --force.")
        if show is not None and not image:
            raise InvalidValueError("--show chooses what --image draws. Give that too.")
        if load and set:
            raise InvalidValueError(f"With --load, settings come from {load}. Put them under `settings:`.")
        marks = None if show is None else checked_marks(show.replace(",", " ").split())
        settings = _settings(set or ())
        level, movement = _level(path, deposit or (), water or (), ground, wall)
        if load:
            analysis = load_terrain(load, level.grid, movement=movement)
        else:
            points, worth = _deposits(level, path, deposit or ())
            analysis = analyse_terrain(
                level.grid, deposits=points, worth=worth, movement=movement, settings=settings
            )
        if saved:
            save_terrain(analysis, saved)
            say(f"Wrote {saved}")
        if picture:
            drawn = terrain_picture(analysis, title=path.name, marks=marks)
            with replacing(picture) as file:
                drawn.save(file, _PICTURES[picture.suffix.lower()], quality=92)
            say(f"Wrote {picture}")
        print_result(as_json(_everything(analysis)) if json else summary(_counts(analysis)), results)


def _settings(changes: Sequence[str]) -> "TerrainSettings":
    from rabble.engine import InvalidValueError, NotFoundError
    from rabble.engine.errors import suggest
    from rabble.systems.terrain.settings import LIMITS, TerrainSettings

    values = {}
    for change in changes:
        name, _, text = map(str.strip, change.partition("="))
        if name not in LIMITS:
            raise NotFoundError(f"--set {change}: there is no setting {name!r}. {suggest(name, LIMITS)}")
        try:
            values[name] = float(text)
        except ValueError:
            raise InvalidValueError(f"--set {change}: expected a number, as in {name}=2.5.") from None
    return TerrainSettings(**values)


def _level(
    path: Path, deposits: Sequence[str], waters: Sequence[str], ground: str, wall: str
) -> "tuple[GameMap, Movement | None]":
    from rabble.engine import InvalidValueError, NotFoundError, load_map
    from rabble.engine.errors import suggest
    from rabble.systems.navigation import Movement

    legend = dict.fromkeys(ground, ("ground", 1.0)) | dict.fromkeys(wall, ("wall", math.inf))
    legend |= {letter: ("water", math.inf) for letter in waters if len(letter) == 1}
    try:
        level = load_map(path, legend=legend, objects={each: each for each in deposits if len(each) == 1})
    except InvalidValueError as error:
        if "unknown letter" in str(error):
            error.add_note("Say what it is with --ground, --wall, --water or --deposit.")
        raise
    closed = {name: math.inf for name in waters if len(name) != 1}
    for name in closed:
        if name not in (known := level.grid.terrain_names):
            raise NotFoundError(f"--water {name}: {path} has no such terrain. {suggest(name, known)}")
    return level, Movement("walker", terrain=closed) if closed else None


def _deposits(
    level: "GameMap", path: Path, types: Sequence[str]
) -> tuple[list[tuple[float, float]], list[float]]:
    from rabble.engine import InvalidValueError, NotFoundError
    from rabble.engine.errors import suggest

    for name in types:
        if name not in (known := {each.type for each in level.objects if each.type}):
            raise NotFoundError(f"--deposit {name}: {path} has no such object. {suggest(name, known)}")
    chosen = [each for each in level.objects if each.type in types]
    for each in chosen:
        if type(worth := each.properties.get("worth", 1)) not in (int, float):
            raise InvalidValueError(
                f"{path}: the worth of object {each.id} must be a number, not {worth!r:.60}."
            )
    return [each.center for each in chosen], [each.properties.get("worth", 1) for each in chosen]


def _counts(analysis: "TerrainAnalysis") -> dict[str, Any]:
    height, width = analysis.labels.shape
    return {"size": f"{width} x {height}"} | {name: len(getattr(analysis, name)) for name in _FOUND}


def _everything(analysis: "TerrainAnalysis") -> dict[str, Any]:
    def entry(thing: Any) -> dict[str, Any]:
        return {
            name: None if value == math.inf else value for name, value in dataclasses.asdict(thing).items()
        }

    found = {name: list(map(entry, getattr(analysis, name))) for name in _FOUND}
    return {"size": analysis.labels.shape[::-1], "deposits": analysis.deposits} | found
