"""Names of pictures, rigs and movements. A game adds those at any time, so only a running one can tell."""

from collections.abc import Collection, Iterator

from rabble.components import Animator, Sprite, Steering, Weapon
from rabble.engine import World
from rabble.engine.errors import suggest
from rabble.engine.graphics import Atlas, context
from rabble.systems.animation.plugin import Rigs
from rabble.systems.movement import Movements
from rabble.systems.rules.compiling import Rules
from rabble.systems.rules.problems import Problem

_COLUMNS = {
    "image": (Sprite.image, Weapon.projectile_image),
    "rig": (Animator.rig,),
    "movement": (Steering.movement,),
}


def unknown_assets(world: World, old: Rules, new: Rules) -> list[Problem]:
    """Those that an edit brings in. They would stop the game at its next frame or tick."""
    before = {(what, name) for what, name, _ in _named(old)}
    found = []
    for what, name, archetype in _named(new):
        known = None if (what, name) in before else _known(world, what)
        if known is not None and name not in known:
            before.add((what, name))
            words = f"{archetype} has the {what} {name!r:.60}, which the game lacks. {suggest(name, known)}"
            found.append(new.places["archetype", archetype].problem(words))
    return found


def _named(rules: Rules) -> Iterator[tuple[str, str, str]]:
    for blueprint in rules.archetypes.values():
        for component in blueprint._components.values():
            for what, columns in _COLUMNS.items():
                for column in columns:
                    if isinstance(component, column.owner) and (name := getattr(component, column.name)):
                        yield what, name, blueprint.name


def _known(world: World, what: str) -> Collection[str] | None:
    if what != "image":
        shelf = world._resources.get(Rigs if what == "rig" else Movements)
        return shelf.by_name if shelf else None
    if context.on_screen is None:  # nothing is drawn, and the art may not have been painted
        return None
    atlas = world.resource(Atlas)
    atlas._catch_up()
    return atlas._pictures
