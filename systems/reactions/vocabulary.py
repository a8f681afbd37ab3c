"""Words for brains. The conditions serve clips too, and are false for a unit that lacks the component."""

from rabble.components import DeadBody, HitReactions, Position, Reaction
from rabble.engine import NO_ENTITY, Batch, World
from rabble.systems.callbacks import Effect, Mask, Question
from rabble.systems.reactions.finishing import REACH, finish, open_to
from rabble.systems.reactions.plugin import bodies_plugin, reactions_plugin
from rabble.systems.reactions.reacting import FALTER, PUSHBACK, as_reaction, force_reaction, reactions_of
from rabble.systems.standard.checks import check_amounts
from rabble.systems.standard.entries import entry


def is_dead() -> Question:
    """It has died, and is the body that `LeavesBody` keeps."""

    def holds(world: World, units: Batch) -> Mask:
        return world.present(DeadBody).take(units.rows)

    return entry("is_dead", holds, plugins=[bodies_plugin])


def is_reacting(reaction: Reaction | None = None) -> Question:
    """It is in this reaction to a hit. With none given: in a falter or worse, so that it cannot attack."""
    wanted = None if reaction is None else as_reaction("is_reacting", reaction)

    def holds(world: World, units: Batch) -> Mask:
        now = reactions_of(world, units)
        found: Mask = now >= FALTER if wanted is None else now == wanted
        return found

    name = "is_reacting" if wanted is None else f"is_reacting({Reaction(wanted).name.lower()})"
    return entry(name, holds, plugins=[reactions_plugin])


def is_stunned() -> Question:
    """It is pushed back, knocked down or staggered, so that it cannot move."""

    def holds(world: World, units: Batch) -> Mask:
        return reactions_of(world, units) >= PUSHBACK

    return entry("is_stunned", holds, plugins=[reactions_plugin])


def react(reaction: Reaction) -> Effect:
    """Go into this reaction, as if hit from the front, unless it is in a stronger one."""
    wanted = Reaction(as_reaction("react", reaction))

    def effect(world: World, units: Batch) -> None:
        force_reaction(world, units, wanted)

    return entry(f"react({wanted.name.lower()})", effect, HitReactions, plugins=[reactions_plugin])


def can_finish(reach: float = REACH) -> Question:
    """A staggered unit that is no friend is within `reach` of its body, with no wall between."""
    check_amounts("can_finish", reach=reach)

    def holds(world: World, units: Batch) -> Mask:
        found: Mask = open_to(world, units, reach)[0] != NO_ENTITY
        return found

    return entry("can_finish", holds, Position, plugins=[reactions_plugin])


def finishing_move(reach: float = REACH) -> Effect:
    """Kill the nearest staggered unit that it can finish, if there is one."""
    check_amounts("finishing_move", reach=reach)

    def effect(world: World, units: Batch) -> None:
        finish(world, units, reach)

    return entry("finishing_move", effect, Position, plugins=[reactions_plugin])
