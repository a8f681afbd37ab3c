"""Names of pictures, particles, sounds, rigs and movements. Only a whole game can tell which it has."""

from collections.abc import Collection, Iterable

from rabble.engine import RabbleError, World
from rabble.systems.rules.problems import Problem
from rabble.systems.rules.scope import Mention, near

_LISTED = ("image", "particles", "rig", "movement")


def unknown_assets(world: World, mentions: Iterable[Mention], *, paint: bool) -> list[Problem]:
    """They would stop the game at a frame or a tick. Unless it may `paint`, images count only in a window."""
    found = set()
    for mention in mentions:
        what, at = mention.what, mention.at
        if what == "sound" and (trouble := _trouble_with_sound(world, at.held)):
            found.add(at.problem(trouble))
        known = known_names(world, what, paint) if at.held and what in _LISTED else None
        if known is not None and at.held not in known:
            hint = near(at.held, filter(None, known))
            found.add(at.problem(f"This names the {what} {at.shown()}, which the game lacks. {hint}"))
    return sorted(found)


def known_names(world: World, what: str, paint: bool) -> Collection[str] | None:
    """None if nothing would look such a name up."""
    if what == "particles":
        from rabble.systems.particles.plugin import Clouds

        return world.resource(Clouds).by_name if Clouds in world._resources else ()
    if what != "image":
        from rabble.systems.animation.library import Rigs
        from rabble.systems.movement import Movements

        shelf = world._resources.get(Rigs if what == "rig" else Movements)
        return shelf.by_name if shelf else None
    from rabble.engine.graphics import Atlas, context  # slow to load

    atlas: Atlas | None = world._resources.get(Atlas)
    if atlas is None or (context.on_screen is None and not paint):
        return None
    atlas._catch_up()
    return atlas._pictures


def _trouble_with_sound(world: World, name: str) -> str:
    from rabble.engine.audio import Audio

    try:
        (world._resources.get(Audio) or Audio(world))._sound(name)
    except RabbleError as error:
        return str(error)
    return ""
