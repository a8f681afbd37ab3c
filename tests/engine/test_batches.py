import enum

import numpy as np
import pytest

from rabble.components import Health, Position
from rabble.engine import App, Column, Component, InvalidValueError, NotFoundError, Vec2, column

HP = Health.current


class Side(str, enum.Enum):  # noqa: UP042 - numpy compares this kind by its str()
    RED = "red"
    BLUE = "blue"


class Rank(enum.IntEnum):
    LOW = 3
    HIGH = 7


class Extra(Component):
    side: Column[Side] = column(Side.RED)
    rank: Column[Rank] = column(Rank.LOW)
    name: Column[str] = column("")
    ammo: Column[int] = column(100, dtype=np.int8, low=0)
    armour: Column[float] = column(1.0, low=0)
    push: Column[Vec2] = column((0.0, 0.0))
    seen: Column[bool] = column(False)


@pytest.fixture
def world():
    with App() as app:
        yield app.world


@pytest.fixture
def units(world):
    units = world.spawn_batch(4, Health(), Position(), Extra())
    units[HP] = [10, 20, 30, 40]
    return units


def test_a_batch_is_distinct_entities_in_id_order(world, units):
    given = np.array([4, 2, 4, 1])
    batch = world.batch(given)
    given[:] = 3
    assert (len(batch), list(batch), batch.ids.tolist()) == (3, [1, 2, 4], [1, 2, 4])
    assert 2 in batch and 3 not in batch
    assert batch[HP].tolist() == [10, 20, 40]
    assert list(world.batch({2, 1})) == list(world.batch(range(1, 3))) == [1, 2]
    for fixed in (batch.ids, batch.rows):
        with pytest.raises(ValueError, match="read-only"):
            fixed[0] = 3


@pytest.mark.parametrize("ids", [[1.5], "12", None, [[1, 2]], np.array([True, False])], ids=repr)
def test_what_is_no_id_is_refused(world, units, ids):
    with pytest.raises(InvalidValueError, match="Expected an entity id"):
        world.despawn(ids)
    assert len(world.query()) == 4


def test_a_batch_stays_fixed_and_right_while_the_world_changes(world, units):
    late = world.query(Health).where([False, False, True, True])
    world.despawn(1)
    for _ in range(5):
        world.despawn(world.spawn_batch(999, Health(1)))
    late[HP] += 1
    assert list(late) == [3, 4]
    assert world.query(Health)[HP].tolist() == [20, 31, 41]


def test_a_column_is_a_snapshot(units):
    before = units[HP]
    units[HP] -= 5
    assert (before.tolist(), units[HP].tolist()) == ([10, 20, 30, 40], [5, 15, 25, 35])


def test_assigning_copies_the_values_in(units):
    values = np.arange(4.0)
    units[HP] = values
    values[:] = 9
    assert units[HP].tolist() == [0, 1, 2, 3]


def test_each_augmented_assignment_writes(units):
    units[HP] *= 2
    units[HP] /= units[Extra.armour] * 4
    units[HP] **= 2
    units[Extra.ammo] //= 3
    units[Extra.seen] |= units[HP] > 100
    units[Position.xy] += (1, 0)
    units[Position.xy] @= np.array([[0, 1], [-1, 0]])
    assert units[HP].tolist() == [25, 100, 225, 400]
    assert units[Extra.seen].tolist() == [False, False, True, True]
    assert (units[Extra.ammo] == 33).all() and (units[Position.xy] == (0, 1)).all()


@pytest.mark.parametrize(
    "write",
    [
        "units[HP][mask] = 0",
        "units[HP][mask] -= 1",
        "units[HP][0] = 0",
        "units[HP][:] = 0",
        "units[HP][1:][0] = 0",
        "units[Position.xy][:, 0] += 1",
        "units[Position.xy].T[0] = 1",
        "units[Extra.name][0] = 'a'",
        "np.subtract.at(units[HP], [0, 0], 1)",
        "np.add.at(units[Position.xy][:, 0], [0], 1)",
        "np.add(units[HP], 1, out=units[HP])",
        "np.clip(units[HP], 0, 1, out=units[HP])",
        "np.copyto(units[HP], 0)",
        "np.putmask(units[HP], mask, 0)",
        "units[HP].fill(0)",
        "units[HP].sort()",
    ],
)
def test_a_write_that_would_be_lost_raises(units, write):
    with pytest.raises(ValueError, match=r"would be lost|read-only"):
        exec(write, {**globals(), "units": units, "mask": np.array([True, False, True, False])})
    assert units[HP].tolist() == [10, 20, 30, 40]


def test_what_is_computed_from_a_column_is_an_ordinary_array(units):
    for array in (units[HP] + 0, units[HP].copy(), units[HP][[0, 1, 2, 3]], np.array(units[HP])):
        array[0] = 1
        array -= 1
        np.add.at(array, [1, 1], 1)
        assert array.tolist() == [0, 21, 29, 39]
    assert type(units[HP].sum()) is np.float64


@pytest.mark.parametrize("count", [3, 500])
@pytest.mark.parametrize("key", [Position.xy, Extra.push, Position.y, HP], ids=repr)
def test_scattered_and_unbroken_rows_are_written_alike(world, key, count):
    everyone = world.spawn_batch(count, Position(), Extra(), Health(0))
    random = np.random.default_rng(0)
    expected = np.array(everyone[key])
    for mask in (random.random(count) < 0.6, np.arange(count) > 0):
        for order, dtype in (("C", np.float64), ("F", np.float32), ("C", np.int16)):
            values = np.array(random.integers(99, size=expected[mask].shape), dtype, order=order)
            everyone.where(mask)[key] = expected[mask] = values
            assert np.array_equal(everyone[key], expected)


def test_where_narrows_by_one_bool_for_each_member(units):
    units.where(units[HP] > 15).where([True, False, True])[HP] = 0
    assert units[HP].tolist() == [10, 0, 30, 0]
    for mask in ([0, 1, 0, 1], [True], True):
        with pytest.raises(InvalidValueError, match="expected 4 bools"):
            units.where(mask)


def test_an_empty_batch_does_everything_quietly(world):
    nobody = world.query(Position, Extra)
    nobody[Position.xy] += 1
    nobody[Position.xy] = []
    nobody[Extra.name] = []
    world.accumulate(HP, [], [])
    world.despawn(nobody.where([]))
    assert not nobody
    assert nobody[Position.xy].shape == world.gather(Position.xy, []).shape == (0, 2)


def test_a_despawned_member_raises_until_it_is_left_out(world, units):
    world.despawn(2)
    with pytest.raises(NotFoundError, match=r"Health\.current: entity 2 of this batch was despawned"):
        units[HP]
    with pytest.raises(NotFoundError):
        units[HP] = 0
    assert units.alive()[HP].tolist() == [10, 30, 40]
    assert list(units) == [1, 2, 3, 4]


def test_a_member_without_the_component_raises_until_it_is_left_out(world, units):
    world.remove(3, Health)
    with pytest.raises(NotFoundError, match="entity 3 of this batch has no Health"):
        units[HP] = 0
    assert units.having(Health)[HP].tolist() == [10, 20, 40]


@pytest.mark.parametrize("key", [0, "current", Health, np.array([True] * 4)], ids=repr)
def test_only_a_column_indexes_a_batch(units, key):
    with pytest.raises(TypeError, match="indexed by a column"):
        units[key]


def test_text_and_enums_compare_and_go_through_np_where(units):
    strong = units[HP] > 25
    units[Extra.name] = np.where(strong, "big", "small")
    units[Extra.rank] = np.where(strong, Rank.HIGH, Rank.LOW)
    units.where(strong)[Extra.side] = Side.BLUE
    for same in (units[Extra.name] == "big", units[Extra.rank] == Rank.HIGH, units[Extra.side] != Side.RED):
        assert same.tolist() == strong.tolist()


def test_new_text_can_keep_arriving(units):
    for number in range(40):
        units[Extra.name] = [f"{number}", "a", f"{number}!", "0"]
        assert units[Extra.name].tolist() == [f"{number}", "a", f"{number}!", "0"]


def test_exists_and_gather_keep_order_and_repeats_and_pass_over_the_dead(world, units):
    world.despawn(2)
    world.remove(3, Health)
    ids = [4, 2, 4, 0, 3, 1, -5, 2**62]
    assert world.exists(ids).tolist() == [True, False, True, False, True, True, False, False]
    assert world.exists(4) is True and world.exists(np.int64(2)) is False
    assert world.gather(HP, ids, default=-1).tolist() == [40, -1, 40, -1, -1, 10, -1, -1]
    assert world.gather(HP, [2, 1]).tolist() == [100, 10]
    assert world.gather(HP, [2, 1, 3], default=[7, 8, 9]).tolist() == [7, 10, 9]
    assert world.gather(Position.xy, [1, 2], default=(5, 6)).tolist() == [[0, 0], [5, 6]]
    assert np.isnan(world.gather(Position.x, [2], default=np.nan)).all()
    assert world.gather(Extra.side, [1, 2], default=None).tolist() == [Side.RED, None]
    assert world.gather(Extra.rank, [2], default=Rank.HIGH)[0] is Rank.HIGH
    assert world.gather(Extra.side, [2])[0] is Side.RED


@pytest.mark.parametrize("default", [0.5, np.nan, np.inf, "none", None, (1, 2, 3), 300])
def test_gather_refuses_a_default_that_the_column_would_garble(world, default):
    with pytest.raises(InvalidValueError, match="gather cannot use default"):
        world.gather(Extra.ammo, [9], default=default)


def test_accumulate_counts_every_hit_and_passes_over_the_dead(world, units):
    world.despawn(2)
    world.accumulate(HP, [4, 2, 4, 1, 4, 0], [-1, -2, -3, -4, -5, -6])
    world.accumulate(HP, [3, 3], -1)
    world.accumulate(Extra.ammo, [1, 1, 1, 2], [100, -90, -20, 1])
    for key in (Position.xy, Extra.push):
        world.accumulate(key, [1, 2, 1], [(1, 2), (9, 9), (3, 4)])
        world.accumulate(key, [3, 2], (1, 2))
        assert units.alive()[key].tolist() == [[4, 6], [1, 2], [0, 0]]
    assert units.alive()[HP].tolist() == [6, 28, 31]
    assert units.alive()[Extra.ammo].tolist() == [90, 100, 100]


@pytest.mark.parametrize(
    ("key", "amounts"),
    [
        (HP, [1, 1, np.nan]),
        (Extra.armour, [5, -0.6, -0.6]),
        (Extra.ammo, [1, 20, 20]),
        (Extra.ammo, [1, 1, 0.5]),
        (Position.x, [1, 1, np.inf]),
        (HP, [1, 2]),
        (Extra.name, 1),
    ],
    ids=repr,
)
def test_a_refused_accumulate_changes_nothing(world, units, key, amounts):
    before = units[key].tolist()
    with pytest.raises(InvalidValueError, match=repr(key)):
        world.accumulate(key, [1, 2, 2], amounts)
    assert units[key].tolist() == before
