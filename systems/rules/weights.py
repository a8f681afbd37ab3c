"""The networks that rules name. Only whoever starts a game or sends an edit reads their files.

From then on the weights are state, so a replay needs none of them.
"""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rabble.engine import App, RabbleError, World
from rabble.systems.rules.book import Book, rules_of
from rabble.systems.rules.compiling import Rules
from rabble.systems.rules.document import Value
from rabble.systems.rules.problems import Problem, RulesError
from rabble.systems.rules.scope import near

if TYPE_CHECKING:
    from rabble.systems.neural import Network

_READ_AT_EACH_LOOK = 2**20  # bytes; a larger file goes by its time stamp


@dataclass
class Weights:
    networks: dict[str, "Network"] = field(default_factory=dict)  # those from files
    stamps: dict[str, object] = field(default_factory=dict)  # by path
    problems: list[Problem] = field(default_factory=list)


def written_networks_plugin(app: App) -> None:
    from rabble.systems.neural import neural_plugin
    from rabble.systems.neural.pilots import Pilots, pilots_plugin

    app.require(neural_plugin)
    app.require(pilots_plugin)
    app.world.resource(Pilots).written = lambda world: rules_of(world).choices


written_networks_plugin.__name__ = "neural_plugin"  # for "This needs ..."


def read_weights(world: World, rules: Rules) -> Weights:
    """With the problems of those that are missing, spoilt, or of another shape than their choices."""
    found, by_path = Weights(), dict[str, "Network"]()
    for at, choice in rules.networks:
        try:
            is_file = at.held.lower().endswith(".npz")
            network = _from_file(at, found, by_path) if is_file else _from_code(world, at)
            choice._fit(network._shape)
        except RabbleError as error:
            found.problems.append(at.problem(str(error) if str(error).endswith((".", "?")) else f"{error}."))
    found.problems = sorted(set(found.problems))
    return found


def _from_file(at: Value, found: Weights, by_path: dict[str, "Network"]) -> "Network":
    from rabble.systems.neural import load_network

    path = str(Path(at.file).parent / at.held)
    if path not in by_path:
        found.stamps[path] = stamp(path)
        by_path[path] = load_network(path)
    if found.networks.setdefault(at.held, by_path[path]) != by_path[path]:
        raise RabbleError(
            f"Rules in another folder name other weights {at.shown()}. Rename one of the files."
        )
    return by_path[path]


def _from_code(world: World, at: Value) -> Any:
    from rabble.systems.neural.library import Networks, get_network

    known = world.resource(Networks).by_name if Networks in world._resources else {}
    if at.held not in known:
        hint = near(at.held, known) if known else ""
        raise RabbleError(f"{at.shown()} is no .npz file, and add_network was not given it. {hint}".rstrip())
    return get_network(world, at.held)


def stamp(path: str) -> object:
    """What changes when the file does."""
    try:
        file = Path(path)
        status = file.stat()
        if file.is_file() and status.st_size <= _READ_AT_EACH_LOOK:
            return hashlib.sha256(file.read_bytes()).digest()
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns


def add_weights(app: App, rules: Rules) -> None:
    """For `add_rules`. It raises before it changes anything."""
    found = read_weights(app.world, rules)
    if found.problems:
        raise RulesError(found.problems)
    app.world.resource(Book).weights = found.stamps
    for name, network in found.networks.items():
        from rabble.systems.neural import add_network

        add_network(app, name, network)


def send_weights(world: World, found: Weights) -> None:
    """Ahead of a reload."""
    for name, network in found.networks.items():
        from rabble.systems.neural.library import send_network

        send_network(world, name, network)
