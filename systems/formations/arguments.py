"""Checks on what callers give, for the things that are easily taken for each other."""

from rabble.engine import App, Batch, InvalidValueError, World
from rabble.systems.navigation.orders import _rows


def check_app(app: App, caller: str) -> None:
    if not isinstance(app, App):
        raise TypeError(f"{caller}: expected the App as the first argument, got {_shown(app)}.")


def check_units(world: World, units: Batch, caller: str) -> None:
    if not isinstance(world, World):
        hint = " Give app.world." if isinstance(world, App) else ""
        raise TypeError(f"{caller}: expected a World as the first argument, got {_shown(world)}.{hint}")
    if isinstance(units, Batch) and world.batch(units) is not units:
        raise InvalidValueError(f"{caller}: these units belong to another app's world.")
    _rows(units, caller)


def _shown(value: object) -> str:
    if isinstance(value, App | World | Batch):
        return f"{'an' if isinstance(value, App) else 'a'} {type(value).__name__}"
    return f"{value!r:.60}"
