"""Settings, dependencies, replacements and run conditions."""

import copy
import dataclasses
from typing import Annotated, Literal

import pytest
from annotated_types import Ge

from rabble.engine import App, Configurable, InvalidValueError, NotFoundError, Vec2, every


@dataclasses.dataclass
class Built:
    plugins: list


def note(app, plugin):
    app.world.resource(Built).plugins.append(plugin)


def ground(app):
    note(app, "ground")


class Wind(Configurable, requires=ground):
    speed: Annotated[float, Ge(0)] = 1.0
    toward: Vec2 = (1.0, 0.0)
    kind: Literal["steady", "gusty"] = "steady"

    def build(self, app):
        note(app, self)


class Sails(Configurable, requires=[Wind]):
    def build(self, app):
        note(app, self)


@pytest.fixture
def app():
    app = App()
    app.add_resource(Built([]), transient=True)
    return app


def built(app):
    return app.world.resource(Built).plugins


def test_dependencies_come_first_once_and_with_their_defaults(app):
    app.add_plugins(Sails, ground)
    app.require(Wind)
    assert built(app) == ["ground", Wind(), Sails()]


def test_a_dependency_gets_the_settings_listed_in_the_same_call(app):
    app.add_plugins(Sails(), Wind(speed=3))
    assert built(app) == ["ground", Wind(speed=3.0), Sails()]


def test_settings_that_come_too_late_are_refused_and_so_is_a_second_of_a_class(app):
    app.add_plugins(Sails)
    with pytest.raises(InvalidValueError, match=r"Wind\(speed=3.0.*the app has Wind\(speed=1.0"):
        app.add_plugins(Wind(speed=3))
    with pytest.raises(InvalidValueError, match="'Sails' was added twice"):
        app.add_plugins(Sails())


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ({"sped": 1}, "Wind has no setting 'sped'. Did you mean 'speed'"),
        ({"speed": -1}, "speed of Wind is -1, but it should be greater than or equal to 0"),
        ({"speed": "fast"}, "speed of Wind is 'fast', but it should be a valid number"),
        ({"toward": (0, float("nan"))}, "NaN is no number"),
        ({"kind": "gusts"}, "'steady' or 'gusty'"),
    ],
)
def test_a_bad_setting_is_refused_where_it_is_given(settings, text):
    with pytest.raises((InvalidValueError, NotFoundError), match=text):
        Wind(**settings)


def test_settings_are_frozen_converted_and_inherited():
    class Gale(Wind):
        speed: float = 9.0

    gale = Gale(toward=[0, 1])
    assert (gale.speed, gale.toward, copy.deepcopy(gale)) == (9, (0.0, 1.0), gale)
    with pytest.raises(dataclasses.FrozenInstanceError):
        gale.speed = 2


def test_what_a_plugin_lacks_is_named(app):
    class Tide(Configurable, requires="moon"):
        height: float

    with pytest.raises(InvalidValueError, match=r"Tide\(height=\.\.\.\)"):
        app.add_plugins(Tide)
    with pytest.raises(NotFoundError, match="named 'moon'") as caught:
        app.add_plugins(Tide(height=1))
    assert caught.value.__notes__ == ["The plugin Tide requires it."]


def test_a_replacement_stands_in_wherever_the_plugin_is_required_or_listed(app):
    app.replace_plugin(ground, lambda app: note(app, "ice"))
    app.add_plugins(Wind, ground)
    assert built(app) == ["ice", Wind()]
    with pytest.raises(InvalidValueError, match="there already"):
        app.replace_plugin(ground, Sails)


def test_a_run_condition_is_asked_at_the_systems_own_turn(app):
    ran = []
    app.add_system(lambda world, dt: ran.append(world.tick), when=every(0.1))
    app.add_system(lambda world, dt: ran.append("and"), when=lambda world: ran[-1] == 3)
    app.step(7)
    assert ran == [0, 3, "and", 6]
    with pytest.raises(TypeError, match=r"run condition is a function of \(world\)"):
        app.add_system(lambda world, dt: None, when=True)
    with pytest.raises(InvalidValueError, match="above 0"):
        every(0)
