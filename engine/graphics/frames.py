"""Draws an app, or a stack of scenes: in a window, to a picture or to a GIF."""

from __future__ import annotations

import contextlib
import functools
import gc
import itertools
import math
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from rabble.engine.errors import RabbleError
from rabble.engine.files import FilePath
from rabble.engine.graphics import context
from rabble.engine.graphics.atlas import Atlas
from rabble.engine.graphics.backdrop import hold_backdrop
from rabble.engine.graphics.camera import Camera
from rabble.engine.graphics.canvas import Canvas
from rabble.engine.graphics.controls import Controls
from rabble.engine.graphics.inspector_key import InspectorKey
from rabble.engine.graphics.output import recording_path, save_screenshot, screenshot_path
from rabble.engine.graphics.playback import Pacer, Playback
from rabble.engine.graphics.values import frame_size, tick_count
from rabble.engine.graphics.window import Window
from rabble.engine.scenes.stack import Scenes, top_app
from rabble.engine.schedule import name_of

if TYPE_CHECKING:
    from PIL.Image import Image

    from rabble.engine.app import App
    from rabble.engine.graphics.gif import GifRecorder
    from rabble.engine.graphics.inspector_key import Arrange
    from rabble.engine.graphics.renderer import Renderer
    from rabble.engine.world import World

GIF_SIZE = (960, 540)
_PAN_SPEED = 900  # pixels a second
_ZOOM_PER_NOTCH = 1.2


def graphics_plugin(app: App) -> None:
    """Adds the transient resources `Atlas`, `Camera` and `Playback`. It loads no GL."""
    for resource in (Atlas(), Camera(), Playback()):
        app.add_resource(resource, transient=True)


def camera_controls(world: World, controls: Controls) -> None:
    """The wheel zooms at the cursor; the arrow keys, or a drag with the middle button, pan."""
    camera = world.resource(Camera)
    step = _PAN_SPEED * controls.dt
    camera.pan(
        step * (controls.held("right") - controls.held("left")),
        step * (controls.held("down") - controls.held("up")),
    )
    if controls.held("mouse_middle"):
        camera.pan(-controls.mouse_delta[0], -controls.mouse_delta[1])
    camera.zoom_at(controls.mouse, _ZOOM_PER_NOTCH ** min(max(controls.scroll, -50), 50))


def screenshot(app: App | Scenes, path: FilePath | None = None, size: tuple[int, int] = (1280, 720)) -> Image:
    """Draw the present tick with no window, and save it to `path` if one is given."""
    size = frame_size(size)
    target = None if path is None else screenshot_path(path)
    camera = _on_top(app).world.resource(Camera)
    viewport = camera.viewport
    try:
        image = _draw_game(app, context.current_renderer(), size).image()
    finally:
        if context.on_screen is not None:
            camera.viewport = viewport
    if target is not None:
        save_screenshot(image, target)
    return image


def record(app: App | Scenes, path: FilePath, ticks: int, size: tuple[int, int] = GIF_SIZE) -> None:
    """Step `ticks` times with no window, and write a GIF. Long runs become a time-lapse."""
    from rabble.engine.graphics.gif import GifRecorder

    size, ticks = frame_size(size), tick_count(ticks)
    gif = GifRecorder(recording_path(path), size, top_app(app).world.dt, ticks)
    with _saving(gif), _frozen_heap():
        for tick in range(ticks + 1):
            if tick:
                app.step()
            if gif.wants(tick) or tick == ticks or _has_quit(app):
                gif.add(screenshot(app, size=size), tick)
            if _has_quit(app):
                break


def run(
    app: App | Scenes,
    *,
    title: str = "Rabble",
    size: tuple[int, int] = (1280, 720),
    ticks: int | None = None,
    screenshot: FilePath | None = None,
    record: FilePath | None = None,
) -> None:
    """Play in a window until it is closed, or for `ticks` ticks.

    `screenshot` saves the last frame, and `record` a GIF of the run.
    """
    size = frame_size(size)
    ticks = None if ticks is None else tick_count(ticks)
    still = None if screenshot is None else screenshot_path(screenshot)
    gif = None
    if record is not None:
        from rabble.engine.graphics.gif import GifRecorder

        shrink = max(1, size[0] / GIF_SIZE[0])
        gif_size = round(size[0] / shrink), max(1, round(size[1] / shrink))
        gif = GifRecorder(recording_path(record), gif_size, top_app(app).world.dt, ticks)
    if context.on_screen is not None:
        raise RabbleError("A window is already open: run() cannot be called from inside run().")
    _on_top(app)
    last = None
    with _saving(gif), contextlib.closing(Window(title, size)) as window, _frozen_heap():
        with contextlib.closing(InspectorKey(app, window)) as inspector:
            done = _play(app, window, inspector, math.inf if ticks is None else ticks, gif)
        if still is not None or gif is not None:
            last = _draw_game(app, window.renderer, window.controls.size).image()
            if gif is not None:
                gif.add(last, done)
            if still is not None:
                save_screenshot(last, still)


def _on_top(game: App | Scenes) -> App:
    """The app that runs, ready to be drawn."""
    app = top_app(game)
    app.require(graphics_plugin)
    return app


def _has_quit(game: App | Scenes) -> bool:
    return isinstance(game, Scenes) and game.has_quit


def _draw_game(
    game: App | Scenes,
    renderer: Renderer,
    size: tuple[int, int],
    arrange: Arrange | None = None,
    blend: float = 1.0,
) -> Renderer:
    """Frozen scenes are drawn once for each size of frame, and kept as a picture by the scene above."""
    if isinstance(game, Scenes):
        for beneath, scene in itertools.pairwise(game._stack):
            if scene.backdrop_size != size:
                for each in (beneath, scene):
                    each.app.require(graphics_plugin)
                hold_backdrop(scene.app, draw_frame(beneath.app, renderer, size).image())
                scene.backdrop_size = size
    return draw_frame(_on_top(game), renderer, size, blend, arrange)


def draw_frame(
    app: App, renderer: Renderer, size: tuple[int, int], blend: float = 1.0, arrange: Arrange | None = None
) -> Renderer:
    world = app.world
    canvas = Canvas(world.resource(Atlas), _aimed_camera(world, size), blend)
    app.activate()
    world._sync()
    entities = world._link.counter.next_id, world._epoch
    world._drawing = True
    try:
        for draw in _arranged(app, arrange) if arrange else app.draws:
            draw(world, canvas)
            world._sync()
            if entities != (world._link.counter.next_id, world._epoch):
                raise RabbleError(
                    f"Drawing must not change the game, but {name_of(draw)} spawned, despawned or took off a "
                    "component. Do that in a system, or send a command."
                )
    finally:
        world._drawing = False
    renderer.draw(canvas)
    return renderer


def _arranged(app: App, arrange: Arrange) -> list[Callable[[World, Canvas], None]]:
    draws = arrange(list(zip(app._draw_orders, app.draws, strict=True)))
    return [draw for _, draw in sorted(draws, key=lambda each: each[0])]


def _aimed_camera(world: World, size: tuple[int, int]) -> Camera:
    camera = world.resource(Camera)
    camera.viewport = size
    if world.grid is not None:
        height, width = world.grid.costs.shape
        camera.home = (0.0, 0.0, float(width), float(height))
    return camera


def _play(
    game: App | Scenes, window: Window, inspector: InspectorKey, ticks: float, gif: GifRecorder | None
) -> int:
    """The main loop. Returns how many ticks it ran."""
    app, done = _on_top(game), 0
    pacer = Pacer(app.world.dt)
    # Vertical sync sets the pace where there is any. Without it, don't spin.
    shortest_frame = 1 / 60 if window.renderer.in_software else 1 / 250
    began = None

    def step() -> bool:
        """Whether the frame must end here, so that no scene runs unseen."""
        game.step()
        return top_app(game) is not app or _has_quit(game)

    while True:
        now, world = time.perf_counter(), app.world
        window.poll().dt = 0.0 if began is None else min(now - began, 0.25)
        controls = inspector.read(window.controls)
        _aimed_camera(world, controls.size)
        app.activate()
        for handle in list(app.controls) or [camera_controls]:
            handle(world, controls)
        if controls.quitting:
            return done
        for look in app._each_frame:
            look()
        done += pacer.advance(controls.dt, world.resource(Playback), step, ticks - done)
        if _has_quit(game):
            return done
        if top_app(game) is not app:
            app, began = _on_top(game), None
            pacer = Pacer(app.world.dt, blend=1.0)  # as the scene was last seen, if it was frozen
            gc.collect()  # closed scenes are few objects, which seldom prompt a collection, but large atlases
        draw_game = functools.partial(_draw_game, game, window.renderer, blend=pacer.blend)
        frame = inspector.draw(window.controls.size, draw_game)
        window.show(frame)
        if gif is not None and gif.wants(done):
            gif.add(window.renderer.image(frame), done)
        if done >= ticks:
            return done
        # A scene's first frame paints the art and compiles shaders, which is not time played.
        began = time.perf_counter() if began is None else now
        time.sleep(max(0.0, now + shortest_frame - time.perf_counter()))


@contextlib.contextmanager
def _saving(gif: GifRecorder | None) -> Iterator[None]:
    """Write the GIF at the end, or what there is of it after Ctrl-C."""
    try:
        yield
    except KeyboardInterrupt:
        if gif is not None:
            gif.save()
        raise
    if gif is not None:
        gif.save()


@contextlib.contextmanager
def _frozen_heap() -> Iterator[None]:
    """A full collection over a large army's handles would stall a frame."""
    frozen_by_the_game = gc.get_freeze_count() > 0
    gc.freeze()
    try:
        yield
    finally:
        if not frozen_by_the_game:
            gc.unfreeze()
