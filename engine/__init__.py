"""The world, its schedule and the grid. The engine knows no game and no AI."""

from rabble.engine.app import App, Plugin
from rabble.engine.assets.paths import asset_path, set_game_folder
from rabble.engine.batch import Batch
from rabble.engine.component import Column, Component, column
from rabble.engine.encoding import transient
from rabble.engine.errors import InvalidValueError, NotFoundError, RabbleError
from rabble.engine.grid import Grid
from rabble.engine.kernels import kernel
from rabble.engine.kinds import NO_ENTITY, Angle, Entity, Vec2
from rabble.engine.maps import GameMap, MapObject, load_map
from rabble.engine.plugins import Configurable
from rabble.engine.run_conditions import every
from rabble.engine.saving.history import History
from rabble.engine.saving.recording import Recorder
from rabble.engine.saving.replays import Replay, ReplayMismatchError, ReplayPlayer, load_replay
from rabble.engine.saving.snapshots import Snapshot
from rabble.engine.scenes.changes import PopScene, PushScene, Quit, ReplaceScene, ResetScenes, scenes_plugin
from rabble.engine.scenes.stack import Scenes
from rabble.engine.schedule import Phase
from rabble.engine.world import World

__all__ = [
    "NO_ENTITY",
    "Angle",
    "App",
    "Batch",
    "Column",
    "Component",
    "Configurable",
    "Entity",
    "GameMap",
    "Grid",
    "History",
    "InvalidValueError",
    "MapObject",
    "NotFoundError",
    "Phase",
    "Plugin",
    "PopScene",
    "PushScene",
    "Quit",
    "RabbleError",
    "Recorder",
    "ReplaceScene",
    "Replay",
    "ReplayMismatchError",
    "ReplayPlayer",
    "ResetScenes",
    "Scenes",
    "Snapshot",
    "Vec2",
    "World",
    "asset_path",
    "column",
    "every",
    "kernel",
    "load_map",
    "load_replay",
    "scenes_plugin",
    "set_game_folder",
    "transient",
]
