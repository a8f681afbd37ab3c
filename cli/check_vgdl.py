"""The part of `rabble check` that is for VGDL games and their levels."""

import os
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

from rabble.cli.exits import printable
from rabble.cli.vgdl_watch import is_vgdl_replay

# Either word will do, so that a slip in the other is reported as one of VGDL, and not of YAML.
_SIGN_OF_A_GAME = re.compile(r"^[^\S\n]*(BasicGame(\s|$)|SpriteSet[^\S\n]*$)", re.MULTILINE)


def sort_out(paths: list[Path]) -> tuple[dict[Path, list[Path]], list[Path]]:
    """The games among `paths`, each with the levels that were named for it, and the paths that are left."""
    from rabble.engine import InvalidValueError
    from rabble.systems.rules.files import SUFFIXES, in_folder

    games: dict[Path, list[Path]] = {}
    others = []
    latest = None
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112 - this never raises
            inside = [file for file in sorted(path.glob("[!.]*.txt")) if _is_game(file)]
            games |= {file: [] for file in inside if file not in games}
            if not inside or any(in_folder(path)):
                others.append(path)
        elif path.suffix.lower() in SUFFIXES:
            others.append(path)
        elif is_vgdl_replay(path):
            raise InvalidValueError(printable(f"{path} is a replay. rabble replay --verify checks one."))
        elif _is_game(path):
            games.setdefault(path, [])
            latest = path
        elif game := _game_beside(path) or latest:
            games.setdefault(game, []).append(path)
        else:
            others.append(path)
    return games, others


def check_games(games: dict[Path, list[Path]]) -> dict[str, int]:
    """Counts what was checked. The error has the first problem of each file."""
    from rabble.engine import InvalidValueError, RabbleError
    from rabble.lab.vgdl import VgdlGame, load_description, load_level
    from rabble.lab.vgdl.game_files import levels_of
    from rabble.lab.vgdl.slips import slips_of, unmapped_characters

    problems = []
    counts = {"game": len(games), "level": 0}
    for path, named in games.items():
        try:
            description = load_description(path)
        except RabbleError as error:
            problems.append(str(error))
            continue
        _note(slips_of(description))
        for file in named or levels_of(path).values():
            counts["level"] += 1
            try:
                with warnings.catch_warnings(record=True, action="always") as doubts:
                    level = load_level(file)
                _note(str(doubt.message) for doubt in doubts)
                _note(unmapped_characters(description, level))
                VgdlGame(description, level)
            except RabbleError as error:
                problems.append(str(error))
    if problems:
        raise InvalidValueError("\n".join(dict.fromkeys(problems)))
    return counts


def _is_game(path: Path) -> bool:
    from rabble.engine import RabbleError
    from rabble.lab.vgdl.reading import file_text

    try:
        # A pipe can be read only once, which is left to the reader of YAML.
        return os.path.isfile(path) and bool(_SIGN_OF_A_GAME.search(file_text(path, "check")))  # noqa: PTH113
    except RabbleError:
        return False


def _game_beside(level: Path) -> Path | None:
    from rabble.lab.vgdl.game_files import game_of_level

    game = game_of_level(level)
    return game if game and _is_game(game) else None


def _note(notes: Iterator[str]) -> None:
    for note in notes:
        print("rabble: note:", printable(note), file=sys.stderr)
