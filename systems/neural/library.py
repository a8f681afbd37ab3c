"""A game's networks, by name. Their numbers are state, so saves, replays and rewinds carry them."""

import functools
from dataclasses import dataclass, field
from typing import Any

from rabble.engine import App, InvalidValueError, NotFoundError, World, transient
from rabble.engine.assets.paths import asset_or_given
from rabble.engine.errors import suggest
from rabble.engine.files import FilePath
from rabble.systems.arguments import check_app, check_world
from rabble.systems.neural import shapes
from rabble.systems.neural.files import load_network
from rabble.systems.neural.network import Network, Population, of_shape


@dataclass(eq=False)
class StoredNetwork:
    """`added` is the digest of what the app was given. It tells a later load whether that has changed."""

    sizes: tuple[int, ...]
    activation: str
    output: str
    input_names: tuple[str, ...]
    output_names: tuple[str, ...]
    parameters: shapes.Floats
    added: str
    made: Any = transient(lambda: None)


@dataclass
class Networks:
    """A resource."""

    by_name: dict[str, StoredNetwork] = field(default_factory=dict)


@dataclass(frozen=True)
class ReloadNetwork:
    """A command: its file has changed."""

    name: str
    stored: StoredNetwork


class Added:
    """A transient resource: what `add_network` was given."""

    def __init__(self) -> None:
        self.by_name: dict[str, Network | Population] = {}
        self.loading_replay = False


def neural_plugin(app: App) -> None:
    """Keeps the game's named networks. `add_network` adds it."""
    check_app(app, "neural_plugin")
    app.add_resource(Networks())
    app._load_previews.append(functools.partial(_preview_load, app.add_resource(Added(), transient=True)))
    app.add_command(ReloadNetwork, _handle_reload)
    app.on_load(_on_load)


def add_network(app: App, name: str, network: Network | Population | FilePath) -> None:
    """Give the game a network under a name, in place of any of that name. A path is found as art is."""
    check_app(app, "add_network")
    given = network if isinstance(network, Network | Population) else _loaded(network)
    _check("add_network", name, given)
    app.require(neural_plugin)
    app.world.resource(Added).by_name[name] = given
    app.world.resource(Networks).by_name[name] = _stored(given, given.digest)


def set_network(world: World, name: str, network: Network | Population) -> None:
    """Change or add one as part of play, as a system that breeds creatures would. A save keeps it."""
    check_world(world, "set_network")
    _check("set_network", name, network)
    if Networks not in world._resources:
        raise NotFoundError("set_network: networks need app.require(neural_plugin).")
    networks = world.resource(Networks).by_name
    networks[name] = _stored(network, networks[name].added if name in networks else "")


def get_network(world: World, name: str) -> Network | Population:
    """The one that is in force. A load or a rewind may change it, so ask each time."""
    check_world(world, "get_network")
    networks = world.resource(Networks).by_name if Networks in world._resources else {}
    if (stored := networks.get(name)) is None:
        raise NotFoundError(f"add_network was not given {name!r:.60}. {suggest(str(name), networks)}")
    if stored.made is None:
        stored.made = _made(name, stored)
    made: Network | Population = stored.made
    return made


def send_network(world: World, name: str, network: Network | Population | None = None) -> None:
    """As `add_network`, but by a command, so that a recording has it. With none, the last that was given."""
    added = world.resource(Added).by_name
    if (network := network or added.get(name)) is None:  # it came with a replay
        return
    added[name] = network
    if _last_added(world, name) != network.digest:
        world.send(ReloadNetwork(name, _stored(network, network.digest)))


def _waiting(world: World, name: str) -> list[ReloadNetwork]:
    return [each for each in world._commands if isinstance(each, ReloadNetwork) and each.name == name]


def _last_added(world: World, name: str) -> str | None:
    waiting = _waiting(world, name)
    latest = waiting[-1].stored if waiting else world.resource(Networks).by_name.get(name)
    return latest.added if latest else None


def _handle_reload(world: World, command: ReloadNetwork) -> None:
    stored = _stored(_made(command.name, command.stored), command.stored.added)
    world.resource(Networks).by_name[command.name] = stored


def _loaded(path: Any) -> Network:
    if not isinstance(path, str) and not hasattr(path, "__fspath__"):
        raise TypeError(f"add_network: expected a Network, a Population or a path, got {path!r:.60}")
    return load_network(asset_or_given(path))


def _check(caller: str, name: object, network: object) -> None:
    if not isinstance(name, str) or not name:
        raise InvalidValueError(f"{caller}: expected a name, got {name!r:.60}")
    if not isinstance(network, Network | Population):
        raise TypeError(f"{caller}: expected a Network or a Population, got {network!r:.60}")


def _stored(network: Network | Population, added: str) -> StoredNetwork:
    return StoredNetwork(
        **{each: getattr(network, each) for each in shapes.Shape.__dataclass_fields__},
        parameters=network.parameters,
        added=added,
        made=network,
    )


def _made(name: str, stored: StoredNetwork) -> Network | Population:
    """It may be from a file, and the kernel trusts its sizes."""
    place, parameters = f"The network {name!r:.60}", stored.parameters
    shape = shapes.checked_shape(
        place, stored.sizes, stored.activation, stored.output, stored.input_names, stored.output_names
    )
    blank = of_shape(shape, shapes.padded())
    many = shapes.numeric(place, "its parameters", parameters).ndim == 2
    return Population(blank, parameters) if many else blank.with_parameters(parameters)


def _preview_load(added: Added, reader: object, document: object, is_replay: bool) -> None:
    added.loading_replay = is_replay


def _on_load(trial: World) -> None:
    """A replay keeps its weights. A save takes the app's, where those have changed since it was made."""
    added, networks = trial.resource(Added), trial.resource(Networks).by_name
    for name, network in () if added.loading_replay else added.by_name.items():
        if _last_added(trial, name) != network.digest:
            for command in _waiting(trial, name):
                trial._commands.remove(command)
            networks[name] = _stored(network, network.digest)
    for name in networks:
        get_network(trial, name)
