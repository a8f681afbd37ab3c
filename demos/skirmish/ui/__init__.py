"""The skirmish's interface."""

from rabble.engine import App, ResetScenes, World

__all__ = ["title", "ui_plugin", "watch_only"]


def ui_plugin(app: App) -> None:
    pass


def watch_only(world: World) -> None:
    pass


def title(blue: str, red: str, terrain: str, has_map: bool) -> App:
    app = App()
    app.add_system(lambda world, dt: world.send(ResetScenes("play", blue=blue, red=red, terrain=terrain)))
    return app
