"""Who is in which squad, and the entity that holds each squad's blackboards."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from rabble.components import InSquad, Squad
from rabble.engine import NO_ENTITY, App, Batch, InvalidValueError, Phase, RabbleError, World
from rabble.systems.arguments import check_world

Codes: TypeAlias = NDArray[np.int32]  # squads' names, as the world numbers them
Ids: TypeAlias = NDArray[np.int64]
NO_SQUAD = 0  # the code of the empty name


class SquadsTended:
    """A resource that shows that the plugin is there."""


def squads_plugin(app: App) -> None:
    """Despawns the entity of each squad that has no members left, with its blackboards."""
    app.add_resource(SquadsTended(), transient=True)
    app.add_system(disband_squads, phase=Phase.CLEANUP, label="squads")


def disband_squads(world: World, dt: float) -> None:
    if not (squads := world.query(Squad)):
        return
    names = world.array(Squad.name).take(squads.rows)
    if len(repeated := (np.bincount(names).take(names) > 1).nonzero()[0]):
        twins = squads.where(names == names[repeated[0]])
        raise InvalidValueError(
            f"Entities {twins.ids[0]} and {twins.ids[1]} are both the Squad {twins[Squad.name][0]!r}. "
            "A squad has one such entity, and its members have InSquad."
        )
    manned = np.zeros(len(world.names), np.bool_)
    manned[world.array(InSquad.name).take(world.query(InSquad).rows)] = True
    manned[NO_SQUAD] = False
    if empty := squads.where(~(manned.take(names) | world.array(Squad.keep).take(squads.rows))):
        world.despawn(empty)


def squad_members(world: World, name: str) -> Batch:
    """The units that are in the squad of this name."""
    check_world(world, "squad_members")
    members = world.query(InSquad)
    code = world.code(name)
    return members.where((world.array(InSquad.name).take(members.rows) == code) & (code != NO_SQUAD))


def check_plugin(world: World) -> None:
    if SquadsTended not in world._resources:
        raise RabbleError("A squad's blackboards need squads_plugin: add it with app.add_plugins.")


def squad_codes(world: World, units: Batch) -> Codes:
    rows = units.rows
    codes: Codes = world.array(InSquad.name).take(rows) * world.present(InSquad).take(rows)
    return codes


def holders(world: World, codes: Codes) -> Ids:
    """The entity of each of these squads, or NO_ENTITY where it has none yet."""
    squads = world.query(Squad)
    by_code = np.zeros(len(world.names), np.int64)
    by_code[world.array(Squad.name).take(squads.rows)] = squads.ids
    by_code[NO_SQUAD] = NO_ENTITY
    return by_code.take(codes)


def made_holders(world: World, codes: Codes, board: type) -> Ids:
    """As `holders`, but each squad is first given its entity and this blackboard."""
    ids = holders(world, codes)
    unmade = ids == NO_ENTITY
    lacking = ~unmade & ~world.present(board).take(world.rows(ids))
    if not (unmade.any() or lacking.any()):
        return ids
    try:
        blank = board()
    except TypeError as error:
        raise InvalidValueError(
            f"A squad's {board.__name__} is made on demand, so its fields need defaults: {error}"
        ) from None
    world.add(ids[lacking], blank)
    # In the order of their members, as codes depend on history.
    for code in dict.fromkeys(codes[unmade].tolist()):
        world.add([world.spawn(Squad(world.names[code]))], blank)
    return holders(world, codes)
