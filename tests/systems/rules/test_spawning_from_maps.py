import numpy as np
import pytest

from rabble.components import Archetype, Health, Position
from rabble.engine import InvalidValueError, NotFoundError, load_map
from rabble.systems.rules import spawn_from_map

RULES = "archetypes: {hero: {components: {Health: 9}}, boat: {components: {Health: 5}}}"
TMX = """<map orientation="orthogonal" width="4" height="4" tilewidth="16" tileheight="16"><objectgroup>
 <object class="boat" name="hero" x="16" y="16" width="32" height="16"/>
 <object name="hero" x="8" y="24"><point/></object>
 <object name="a note" x="0" y="0"/>
 <object type="zone" x="0" y="0"/>
</objectgroup></map>"""


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        (tmp_path / "level").write_text(text, encoding="utf-8")
        return load_map(tmp_path / "level", **options)

    return load


def units(world, made):
    return [(world.get(unit, Archetype).name, world.get(unit, Position).xy) for unit in made.values()]


@pytest.mark.parametrize("header", ["\n", "type octile\nheight 2\nwidth 3\nmap\n"])
def test_letters_become_units_and_leave_no_terrain(game, load, header):
    level = load(header + "].]\n.é.\n\n", legend={"]": ("water", np.inf)}, objects={"é": "hero", "]": "boat"})
    assert level.grid.costs.tolist() == [[np.inf, 1, np.inf], [1, 1, 1]]
    assert list(level.grid.terrain_names) == ["water"]
    world = game(RULES).world
    made = spawn_from_map(world, level)
    assert units(world, made) == [("hero", (1.5, 1.5)), ("boat", (0.5, 0.5)), ("boat", (2.5, 0.5))]
    assert world.query(Health)[Health.current].tolist() == [9, 5, 5]


def test_tiled_objects_go_by_class_and_then_by_name(game, load):
    world, level = game(RULES).world, load(TMX)
    made = spawn_from_map(world, level, skip=["zone"])
    assert units(world, made) == [("hero", (0.5, 1.5)), ("boat", (2, 1.5))]
    assert list(made) == [level.objects[1], level.objects[0]]


def test_a_misspelt_type_is_refused_before_anything_is_made(game, load):
    world = game(RULES).world
    with pytest.raises(NotFoundError, match=r"'baot' at \(1.5, 0.5\).*'boat'.*skip="):
        spawn_from_map(world, load("@b", objects={"@": "hero", "b": "baot"}))
    assert not world.query(Archetype)


@pytest.mark.parametrize(
    "text, objects, message",
    [
        (".", ["G"], "dict from letters"),
        (".", {"GG": "guard"}, "one character"),
        (".", {"G": ("guard", 1)}, "type's name"),
        (TMX, {"G": "guard"}, "no letters"),
        (("G" * 600 + "\n") * 600, {"G": "guard"}, "at most 262144"),
    ],
    ids=range(5),
)
def test_bad_letters_are_refused(load, text, objects, message):
    with pytest.raises(InvalidValueError, match=message):
        load(text, objects=objects)
