"""The camera plugin."""

import math

import numpy as np

from rabble.components import View
from rabble.engine import App, Batch, Phase, World
from rabble.engine.graphics import Camera, Canvas, graphics_plugin
from rabble.engine.graphics.camera import Aim
from rabble.systems.camera.boxes import bounds, centred, foci
from rabble.systems.camera.following import follow_targets
from rabble.systems.camera.shaking import Shakes, forget_shakes

_AIM_ORDER = -1e9  # before anything is drawn


def camera_plugin(app: App) -> None:
    """Moves each `View`, and aims the camera at the first that is `shown`."""
    app.require(graphics_plugin)
    app.add_resource(Shakes(), transient=True)
    app.add_system(follow_targets, phase=Phase.CLEANUP, label="views")
    app.add_draw(aim_camera, order=_AIM_ORDER)
    app.on_restore(forget_shakes)


def aim_camera(world: World, canvas: Canvas) -> None:
    camera, views = world.resource(Camera), world.query(View)
    shown = world.batch(views.ids[views[View.shown]][:1]).alive()
    aim = _aim(world, shown, canvas.blend) if shown else None
    camera._follow(aim)
    most = float(shown[View.margin][0]) if aim and aim.tied else math.inf
    now, reach = (world.tick - 1 + canvas.blend) * world.dt, max(camera.viewport) / camera.zoom
    camera._shake = world.resource(Shakes).offset(now, camera.center, reach, most)


def _aim(world: World, view: Batch, blend: float) -> Aim:
    """Between the last two ticks, by the same share as the sprites, so that none shivers against it."""
    before, now = foci(world, view)
    focus, size = before + (now - before) * blend, np.array(view[View.size], np.float64)
    low, high = bounds(world, view)
    if tied := bool(view[View.tied][0]):
        middle = centred(focus, size / 2, low, high)
        # A window that shows less than the box may move about in it, to keep the target in sight.
        low, high = np.maximum(low, middle - size / 2), np.minimum(high, middle + size / 2)
    (x, y), (width, height) = focus[0].tolist(), size[0].tolist()
    left, top, right, bottom = np.hstack([low, high])[0].tolist()
    return Aim((x, y), (width, height), (left, top, right, bottom), tied)
