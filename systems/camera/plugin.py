"""The camera plugin."""

import math

import numpy as np

from rabble.components import View
from rabble.engine import App, Batch, Phase, World
from rabble.engine.graphics import Atlas, Camera, Canvas, graphics_plugin
from rabble.engine.graphics.camera import Aim
from rabble.engine.graphics.values import SNAP
from rabble.systems.camera.boxes import bounds, centred, foci
from rabble.systems.camera.following import Floats, follow_targets, targets_of
from rabble.systems.camera.shaking import Shakes, forget_shakes
from rabble.systems.rendering.motion import Motion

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
    most = math.inf
    if view := world.batch(views.ids[views[View.shown]][:1]).alive():
        # Between the last two ticks by the same share as the sprites, so that none shivers against it.
        before, now = foci(world, view)
        focus = before + (now - before) * canvas.blend
        camera._follow(_aim(world, view, focus))
        if world.resource(Atlas)._has_pixel_art:
            # A camera that is nearly at rest must not be dragged to and fro.
            moving = np.abs(now - before) * camera.zoom >= 1
            stepped = _in_step(world, view, canvas.blend, focus, camera.zoom)
            camera._follow(_aim(world, view, np.where(moving, stepped, focus)))
        most = float(view[View.margin][0]) if view[View.tied][0] else most
    else:
        camera._follow(None)
    seconds, reach = (world.tick - 1 + canvas.blend) * world.dt, max(camera.viewport) / camera.zoom
    camera._shake = world.resource(Shakes).offset(seconds, camera.center, reach, most)


def _aim(world: World, view: Batch, focus: Floats) -> Aim:
    size, (low, high) = np.array(view[View.size], np.float64), bounds(world, view)
    if tied := bool(view[View.tied][0]):
        middle = centred(focus, size / 2, low, high)
        # A window that shows less than the box may move about in it, to keep the target in sight.
        low, high = np.maximum(low, middle - size / 2), np.minimum(high, middle + size / 2)
    (x, y), (width, height) = focus[0].tolist(), size[0].tolist()
    left, top, right, bottom = np.hstack([low, high])[0].tolist()
    return Aim((x, y), (width, height), (left, top, right, bottom), tied)


def _in_step(world: World, view: Batch, blend: float, focus: Floats, zoom: float) -> Floats:
    """A whole number of pixels from the target. Else pixel art and camera are rounded in turn."""
    targets, there, _ = targets_of(world, view)
    if not there[0] or Motion not in world._resources:
        return focus
    drawn = world.resource(Motion).pose(world, blend)[0][world.rows(targets)].astype(np.float64)
    return np.asarray(drawn + np.floor((focus - drawn) * zoom + SNAP) / zoom)
