import math

import numpy as np
import pytest

from rabble.components import (
    Ammunition,
    Collectible,
    Doorway,
    GoalZone,
    Health,
    LeavesBody,
    Position,
    Sprite,
    TopDownPlayer,
)
from rabble.engine import InvalidValueError, NotFoundError, load_map
from rabble.systems.rules import add_rules
from rabble.systems.topdown import (
    MOVE,
    USE,
    Collected,
    DoorMoved,
    GoalReached,
    WayBarred,
    has_item,
    lock_doors,
    place_from_map,
    unlock_doors,
)


def walls(room):
    return [tuple(cell) for cell in np.argwhere(room.world.grid.walls)[:, ::-1].tolist()]


def use(room):
    USE.tap(room.world)
    room.step()


def test_a_wide_door_opens_as_one_and_gives_its_ground_back(room):
    world, moves = room.world, room.listen(DoorMoved)
    world.grid.set((6, 6), 3, terrain="mud")
    doors = [world.spawn(Position(6.5, y + 0.5), Doorway()) for y in (5, 6, 7, 9)]
    room.step()
    assert walls(room) == [(6, 5), (6, 6), (6, 7), (6, 9)] and not moves
    use(room)
    assert walls(room) == [(6, 9)] and [(move.door, move.open) for move in moves] == [
        (each, True) for each in doors[:3]
    ]
    assert (world.grid.costs[6, 6], world.grid.terrain_at([(6, 6)])[0]) == (3, "mud")
    use(room)
    world.despawn(doors[1:])
    assert walls(room) == [(6, 5)]


def test_a_door_out_of_reach_or_behind_a_wall_stays_shut(new_room):
    room = new_room(reach=2)
    door = room.world.spawn(Position(8.5, 5.5), Doorway())
    use(room)
    assert walls(room) == [(8, 5)]
    room[Position].x = 6.5
    room.world.grid.set((7, 5), math.inf)
    use(room)
    assert room.world.get(door, Doorway).shut


def test_a_locked_door_opens_for_its_item(room):
    barred = room.listen(WayBarred)
    room.world.spawn(Position(6.5, 5.5), Doorway(locked=True, needs="keycard"))
    room[TopDownPlayer].items = "key"
    use(room)
    assert walls(room) == [(6, 5)] and [each.needs for each in barred] == ["keycard"]
    room.world.spawn(Position(5.5, 5.5), Collectible(item="keycard"))
    room.step()
    use(room)
    assert not walls(room) and has_item(room.world, "keycard") and not has_item(room.world, "card")


def test_a_door_waits_for_the_living_to_leave_it(room):
    world = room.world
    world.spawn(Position(10.5, 6), Doorway("gate", open=True, size=(1, 2)))
    guard = room.dummy(11.3, 6.5, LeavesBody(slide=0))
    lock_doors(world, "gate")
    room.step(5)
    assert not walls(room)
    world.get(guard, Health).current = 0
    room.step()
    assert walls(room) == [(10, 5), (10, 6)]
    unlock_doors(world, "gate")
    room.step()
    assert not walls(room)
    with pytest.raises(NotFoundError, match="Did you mean 'gate'"):
        lock_doors(world, "gaet")


def test_a_door_with_a_sensor_opens_and_shuts_by_itself(room):
    room.world.spawn(Position(10.5, 5.5), Doorway(sensor=1, closes_after=1))
    MOVE.set(room.world, (1, 0))
    opened = []
    for _ in range(100):
        room.step()
        if not walls(room):
            opened.append(room[Position].x)
    assert (opened[0], opened[-1]) == pytest.approx((10 - 1.35, 11 + 1.35 + 5), abs=0.2)


@pytest.mark.parametrize(("plane", "words"), [(True, "needs a grid"), (False, "is not inside the grid")])
def test_a_door_off_the_grid_is_refused(new_room, plane, words):
    room = new_room(plane=plane)
    room.world.spawn(Position(-3, 2), Doorway())
    with pytest.raises(InvalidValueError, match=words):
        room.step()


def test_pickups_give_what_fits_and_wait_until_they_are_of_use(room):
    world, taken = room.world, room.listen(Collected)
    medkit = world.spawn(Position(6, 5.5), Collectible(health=40))
    world.spawn(Position(5, 5.5), Collectible(ammunition=80))
    far = world.spawn(Position(6.3, 5.5), Collectible(health=40))
    room.step(2)
    assert world.exists(medkit) and room[Ammunition].current == 100
    room[Health].current = 50
    room.step(2)
    assert [(each.health, each.ammunition) for each in taken] == [(0, 50), (40, 0)]
    assert list(world.query(Collectible)) == [far] and room[Health].current == 90


def test_a_pickup_can_return(room):
    box = room.world.spawn(Position(6, 5.5), Collectible(ammunition=10, returns_after=1), Sprite("square"))
    room.step(30)
    assert (room[Ammunition].current, room.world.get(box, Sprite).image) == (60, "")
    room[Position].x = 1
    room.step()
    assert (room[Ammunition].current, room.world.get(box, Sprite).image) == (60, "square")


def test_a_goal_counts_once_and_only_with_its_item(room):
    barred, reached = room.listen(WayBarred), room.listen(GoalReached)
    room.world.spawn(Position(7, 5.5), GoalZone("exit", size=(4, 1), needs="keycard"))
    room.world.spawn(Position(7, 5.5), GoalZone("other", size=(2, 4)))
    room.step(5)
    assert (len(barred), reached) == (1, [])
    room[TopDownPlayer].items = "keycard"
    room.step(5)
    assert [each.name for each in reached] == ["exit"]


TMX = """<map orientation="orthogonal" width="30" height="20" tilewidth="16" tileheight="16"><objectgroup>
<object id="1" name="vault" type="door" x="160" y="32" width="48" height="16">
 <properties><property name="needs" value="keycard"/>
 <property name="sensor" type="float" value="SENSOR"/></properties>
</object></objectgroup></map>"""


def test_a_tiled_rectangle_gives_a_door_its_size_name_and_properties(room, tmp_path):
    def place(sensor):
        (tmp_path / "level.tmx").write_text(TMX.replace("SENSOR", sensor))
        return place_from_map(room.world, load_map(tmp_path / "level.tmx"))

    (tmp_path / "rules.yaml").write_text("archetypes: {door: {components: {Doorway: {locked: true}}}}")
    add_rules(room.app, tmp_path / "rules.yaml")
    (door,) = (room.world.get(each, Doorway) for each in place("2").values())
    assert (door.name, door.needs, door.sensor, door.locked) == ("vault", "keycard", 2, True)
    assert walls(room) == [(10, 2), (11, 2), (12, 2)]
    with pytest.raises(InvalidValueError, match=r"'door' at \(11.5, 2.5\).*sensor"):
        place("-1")
