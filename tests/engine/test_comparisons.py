import enum
import operator
import pickle

import numpy as np
import pytest

from rabble.components import Destination, SteerMode, Travel
from rabble.engine import App, Column, Component, InvalidValueError, column


class Side(enum.StrEnum):
    RED = "red"
    BLUE = "blue"


class Mood(enum.Enum):
    CALM = 1
    CROSS = 2


class Person(Component, requires=(Destination,)):
    side: Column[Side] = column(Side.RED)
    mood: Column[Mood] = column(Mood.CALM)
    name: Column[str] = column("red")


@pytest.fixture
def pair():
    with App() as app:
        pair = app.world.spawn_batch(2, Person())
        pair[Destination.status] = [Travel.IDLE, Travel.MOVING]
        pair[Person.side], pair[Person.mood], pair[Person.name] = list(Side), list(Mood), ["red", "blue"]
        yield pair


@pytest.mark.parametrize(
    "compare", [operator.eq, operator.ne, np.equal, np.isin, lambda a, b: b == a, lambda a, b: a[:0] == b]
)
@pytest.mark.parametrize(
    ("key", "other", "hint"),
    [
        (Destination.status, SteerMode.IDLE, "Did you mean 'Travel.IDLE'"),
        (Destination.status, [Travel.IDLE, SteerMode.ARRIVE], "Did you mean 'Travel.ARRIVED'"),
        (Destination.status, "IDLE", "Did you mean 'Travel.IDLE'"),
        (Destination.status, "movng", "Did you mean 'Travel.MOVING'"),
        (Person.mood, 1, "Known: Mood.CALM, Mood.CROSS"),
        (Person.side, "bleu", "Did you mean 'Side.BLUE'"),
        (Person.name, Mood.CALM, "text cannot be compared"),
    ],
)
def test_a_comparison_that_means_nothing_raises(pair, compare, key, other, hint):
    with pytest.raises(InvalidValueError, match=f"{key}: .*{hint}"):
        compare(pair[key], other)


def test_columns_of_two_enums_are_not_compared(pair):
    with pytest.raises(InvalidValueError, match="a Travel cannot be compared"):
        operator.eq(pair[Destination.status], pair[Person.mood])
    with pytest.raises(InvalidValueError, match="a Travel cannot be compared"):
        operator.lt(pair[Destination.status], SteerMode.SEEK)


@pytest.mark.parametrize(
    ("key", "other"),
    [
        (Destination.status, Travel.IDLE),
        (Destination.status, 0),
        (Destination.status, np.where([True, False], Travel.IDLE, Travel.BLOCKED)),
        (Person.mood, [Mood.CALM, None]),
        (Person.side, "red"),
        (Person.side, np.array(["red", "red"])),
        (Person.name, Side.RED),
    ],
)
def test_members_and_their_values_compare(pair, key, other):
    for same in (pair[key] == other, ~(pair[key] != other), np.isin(pair[key], other)):
        assert same.dtype == bool and same.tolist() == [True, False]


def test_what_is_made_from_a_column_still_compares(pair):
    status = pair[Destination.status]
    assert (status.astype(int) == 1).tolist() == (status > Travel.IDLE).tolist() == [False, True]
    assert (pickle.loads(pickle.dumps(status)) == status).all()


def test_what_gather_returns_is_compared_as_strictly():
    with App() as app:
        found = app.world.gather(Destination.status, [app.world.spawn(Person())])
        assert (found == Travel.IDLE).tolist() == [True]
        with pytest.raises(InvalidValueError, match=r"Destination\.status"):
            operator.eq(found, SteerMode.IDLE)
