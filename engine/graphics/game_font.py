"""One font for all the scenes of a game."""

from rabble.engine.app import App, Plugin
from rabble.engine.assets.paths import asset_path
from rabble.engine.files import FilePath
from rabble.engine.graphics.atlas import Atlas
from rabble.engine.graphics.frames import graphics_plugin


def font_plugin(path: FilePath, name: str = "", *, crisp: bool = False) -> Plugin:
    """A plugin that calls `Atlas.load_font`, for the `plugins` of `launch` or `Scenes`."""
    file = asset_path(path)  # now, while the caller is the game's code

    def font(app: App) -> None:
        app.require(graphics_plugin)
        app.world.resource(Atlas).load_font(file, name, crisp=crisp)

    return font
