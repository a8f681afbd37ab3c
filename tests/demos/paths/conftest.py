import pytest

from rabble.demos.paths import build
from rabble.demos.paths.state import Playground
from rabble.demos.paths.ui import Interface
from rabble.demos.paths.ui.panels import Panels
from rabble.engine.graphics import Atlas, Camera, Canvas, Controls


class Session:
    """The playground, played through `Controls` frame by frame as a window would."""

    def __init__(self, app):
        self.app, self.world, self.controls = app, app.world, Controls()
        self.ui, self.camera = self.world.resource(Interface), self.world.resource(Camera)
        self.frame()

    @property
    def query(self):
        return self.world.resource(Playground).query

    def frame(self):
        for read in self.app.controls:
            read(self.world, self.controls)
        self.controls.next_frame()
        self.app.step()
        for draw in self.app.draws:
            draw(self.world, Canvas(self.world.resource(Atlas), self.camera))

    def keys(self, *names):
        for name in names:
            self.controls.press(name)
            self.controls.release(name)
        self.frame()

    def point_at(self, cell):
        self.controls.move(tuple(self.camera.to_screen((cell[0] + 0.5, cell[1] + 0.5))))

    def drag(self, first, last, button="mouse_left"):
        self.point_at(first)
        self.controls.press(button)
        self.point_at(last)
        self.controls.release(button)
        self.frame()

    def press_button(self, action):
        left, top, right, bottom = next(box for box, does in self.ui.hud.claims if does == action)
        self.controls.move(((left + right) / 2, (top + bottom) / 2))
        self.keys("mouse_left")

    def words(self):
        """All that the panels say."""
        texts = []

        class Listened(Panels):
            def text(self, text, *_, **__):
                texts.append(text)

        Listened(self.world, Canvas(self.world.resource(Atlas), self.camera), None)
        return texts


@pytest.fixture
def start():
    apps = []

    def start(**flags):
        apps.append(build(**{"bot": False, **flags}))
        return Session(apps[-1])

    yield start
    for app in apps:
        app.close()


@pytest.fixture
def s(start):
    return start()
