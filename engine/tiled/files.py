"""Opens a map's files: XML or JSON, by their content."""

import json
import os
from pathlib import Path

from rabble.engine.errors import InvalidValueError, NotFoundError
from rabble.engine.maps import MAX_MAP_BYTES
from rabble.engine.textfiles import place, read_text
from rabble.engine.tiled.limits import MAX_DEPTH, MAX_TOTAL_CHARACTERS, Allowance
from rabble.engine.tiled.nodes import Node
from rabble.engine.tiled.xml_files import parse_xml


def parse(file: Path, text: str, kind: str) -> Node:
    """The top of a file that must be a Tiled `kind`: a map, a tileset or a template."""
    start = text.lstrip()[:1]
    if start not in ("<", "{"):
        raise InvalidValueError(f"{file}: this is not a Tiled {kind}, which is XML or JSON.")
    try:
        root = Node(parse_xml(file, text) if start == "<" else json.loads(text), file)
    except json.JSONDecodeError as error:
        reason = error.msg.removesuffix(" at").removesuffix(" starting")
        raise InvalidValueError(
            f"{place(file, error.lineno, error.colno)}: this is not valid JSON: {reason}."
        ) from None
    except RecursionError:
        raise InvalidValueError(f"{file}: this is nested past the limit of {MAX_DEPTH} levels.") from None
    except InvalidValueError:
        raise
    except ValueError:
        raise InvalidValueError(f"{file}: a number has too many digits.") from None
    if (found := root.text("type", kind)) != kind:
        raise root.error(f"expected a Tiled {kind}, but this is a {found!r:.60}.")
    return root


class Files:
    """The tilesets and templates that one map names."""

    def __init__(self) -> None:
        self._allowance = Allowance(MAX_TOTAL_CHARACTERS, "characters in its tilesets and templates")

    def open(self, referrer: Node, key: str, kind: str) -> Node:
        file = referrer.path(key)
        lead = f"{referrer.place}: the {kind}"
        # Reading a pipe or a device could wait for ever. Unlike Path's, these tests never raise.
        if os.path.exists(file) and not os.path.isfile(file):  # noqa: PTH110, PTH113
            raise InvalidValueError(f"{lead} {file} is not a file.")
        try:
            text = read_text(file, max_bytes=MAX_MAP_BYTES)
        except (NotFoundError, InvalidValueError) as error:
            raise type(error)(f"{lead} {error}") from None
        except (OSError, ValueError):
            raise referrer.wrong(key, "a file's name") from None
        self._allowance.spend(len(text), referrer.place)
        return parse(file, text, kind)
