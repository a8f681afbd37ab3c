import enum
import textwrap
from dataclasses import dataclass, field
from typing import Annotated

import pytest
from annotated_types import Interval
from pydantic import Field

from rabble.components import Health, Status
from rabble.engine import Angle, App, Column, Component, Vec2, column
from rabble.systems.callbacks import Effect, Question
from rabble.systems.decision import decision_plugin
from rabble.systems.rules import ArchetypeName, add_rules, add_vocabulary, watching


class Temper(enum.Enum):
    CALM = 1
    CROSS = 2


class Beast(Component):
    temper: Column[Temper] = column(Temper.CALM)
    legs: Column[int] = column(4, low=0, high=8)
    gaze: Column[Angle] = column(0.0)
    den: Column[Vec2] = column((0.0, 0.0))
    tame: Column[bool] = column(False)


class Undead:
    pass


@dataclass
class Pouch:
    coins: int = 0
    keys: list[str] = field(default_factory=list)


@dataclass
class Wave:
    kind: str
    count: int = 1


@dataclass
class Pacing:
    peak: Annotated[float, Interval(ge=0, le=60)] = 3.0
    spread: Angle = 0.0
    title: Annotated[str, Field(max_length=8)] = ""
    waves: list[Wave] = field(default_factory=list)
    costs: dict[str, int] = field(default_factory=dict)
    cap: int | None = None
    boss: ArchetypeName | None = None


@dataclass
class Diary:
    lines: list[str] = field(default_factory=list)


def hurt(unit):
    return unit[Health.current] < unit[Health.maximum]


def weaker_than(points: float, *, strictly: bool = True) -> Question:
    """It has fewer points than this."""
    return lambda world, units: units[Health.current] < points + (not strictly)


def rest(world, units):
    return Status.RUNNING


def stamina(world, units):
    return units[Health.current] / 10


def words_plugin(app):
    def note(text: str) -> Effect:
        return lambda world, units: world.resource(Diary).lines.extend([text] * len(units))

    app.require(decision_plugin)
    app.add_resource(Diary())
    add_vocabulary(
        app,
        components=[Beast, Undead, Pouch],
        tuning=[Pacing],
        conditions=[hurt, weaker_than],
        effects=[note],
        actions=[rest],
        inputs=[stamina],
    )


class Game:
    """One file of rules, and the apps that are built from it."""

    Temper, Beast, Undead, Pouch, Wave, Pacing, Diary = Temper, Beast, Undead, Pouch, Wave, Pacing, Diary

    def __init__(self, folder):
        self.path = folder / "rules.yaml"
        self.apps = []

    def write(self, text):
        self.path.write_text(textwrap.dedent(text), encoding="utf-8")

    def edit(self, old, new):
        text = self.path.read_text(encoding="utf-8")
        assert old in text
        self.path.write_text(text.replace(old, new), encoding="utf-8")

    def bare(self):
        self.apps.append(App(seed=1))
        self.apps[-1].add_plugins(words_plugin)
        return self.apps[-1]

    def __call__(self, text=None, *, watch=True):
        if text is not None:
            self.write(text)
        app = self.bare()
        add_rules(app, self.path, watch=watch)
        return app


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "SETTLING", 0)  # an edit then takes effect at the very next tick
    made = Game(tmp_path)
    yield made
    for app in made.apps:
        app.close()
