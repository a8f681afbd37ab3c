import numpy as np

from rabble.components import Position
from rabble.demos.rts.armies import army
from rabble.demos.rts.ui import Interface, minimap
from rabble.engine.graphics import Atlas, Camera, Canvas, Controls
from rabble.systems.rendering import Terrain


class Session:
    """A game played through `Controls`, frame by frame as a window would, on plain ground."""

    size = (1280, 720)

    def __init__(self, app):
        self.app, self.world, self.controls = app, app.world, Controls(self.size)
        self.ui, self.camera = self.world.resource(Interface), self.world.resource(Camera)
        self.world.resource(Terrain).use([])
        self.frame()

    def frame(self, seconds=0.02):
        self.controls.dt = seconds
        for read in self.app.controls:
            read(self.world, self.controls)
        self.controls.next_frame()
        self.draw()

    def draw(self):
        for draw in self.app.draws:
            draw(self.world, Canvas(self.world.resource(Atlas), self.camera))

    def keys(self, *names):
        for name in names:
            self.controls.press(name)
        self.controls.release()
        self.frame()

    def click(self, pixel, *held, button="mouse_left", to=None):
        self.controls.move(tuple(pixel))
        for name in (*held, button):
            self.controls.press(name)
        self.controls.move(tuple(pixel if to is None else to))
        self.controls.release(button)
        self.keys()

    def right_click(self, pixel):
        self.click(pixel, button="mouse_right")

    def press_button(self, action):
        left, top, right, bottom = next(box for box, does in self.ui.hud.claims if does == action)
        self.click(((left + right) / 2, (top + bottom) / 2))

    def pixels(self, units):
        return self.camera.to_screen(units[Position.xy])

    def on_minimap(self, point):
        left, top, zoom = minimap.placement(self.world)
        return left + point[0] * zoom, top + point[1] * zoom

    def picture(self):
        return np.asarray(self.app.screenshot(size=self.size)).astype(int)

    def patch(self, point, cells=0.8):
        x, y = np.rint(self.camera.to_screen(point)).astype(int)
        reach = round(cells * self.camera.zoom)
        return self.picture()[y - reach : y + reach, x - reach : x + reach]

    @staticmethod
    def first(units, index=0):
        return units.where(np.arange(len(units)) == index)

    def face_to_face(self):
        """Bring red's army next to blue's, and look at the two."""
        red = army(self.world, "red")
        red[Position.x] -= red[Position.x].min() - self.blue[Position.x].max() - 3
        self.camera.center, self.camera.zoom = self.first(red)[Position.xy][0], 24

    @property
    def blue(self):
        return army(self.world, "blue")

    @property
    def selected(self):
        return self.ui.selected.tolist()
