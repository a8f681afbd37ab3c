"""Checks on the arguments that are easily taken for each other: an app, its world, and a batch."""

from rabble.engine import App, Batch, InvalidValueError, World


def check_app(app: object, caller: str) -> None:
    if not isinstance(app, App):
        raise TypeError(f"{caller}: expected an App as the first argument, got {_shown(app)}.")


def check_world(world: object, caller: str, units: object = None) -> None:
    """If `units` is a batch, it must be one of this world."""
    if not isinstance(world, World):
        hint = " Give app.world." if isinstance(world, App) else ""
        raise TypeError(f"{caller}: expected a World as the first argument, got {_shown(world)}.{hint}")
    if isinstance(units, Batch) and units._world is not world:
        raise InvalidValueError(f"{caller}: these units belong to another app's world.")


def _shown(value: object) -> str:
    if isinstance(value, App):
        return "an App"
    return f"a {type(value).__name__}" if isinstance(value, World | Batch) else f"{value!r:.60}"
