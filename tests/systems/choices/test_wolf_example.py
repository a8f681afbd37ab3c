import runpy
from pathlib import Path

from rabble.components import Health, InSquad
from rabble.engine.testing import assert_survives_save
from rabble.systems.squads import squad_members

EXAMPLE = Path(__file__).resolve().parents[3] / "examples" / "wolf_packs.py"


def test_the_pack_that_sees_the_bear_hunts_it_and_then_recovers():
    found = runpy.run_path(str(EXAMPLE))
    game, urge, tactic = found["build"](), found["urge"], found["tactic"]
    world = game.world
    ash, rust = squad_members(world, "Ash"), squad_members(world, "Rust")
    game.send(found["Walk"](14, 11))
    urges, tactics = set(), set()
    for _ in range(50):
        game.step(5)
        urges |= set(urge.current(world, ash))
        tactics |= set(tactic.choose(world, ash.where(urge.current(world, ash) == "hunt")))
        assert "hunt" not in urge.current(world, rust)
    assert urges >= set(urge.names) and tactics == set(tactic.names)
    assert_survives_save(game, found["build"], 10)

    game.send(found["Walk"](4, 23))
    game.step(450)
    wolves = world.query(InSquad)
    assert set(urge.current(world, wolves)) == {"roam"} and wolves[Health.current].min() > 60
