from math import inf

import numpy as np
import pytest

from rabble.components import Faction, Position
from rabble.engine import App, Grid, InvalidValueError
from rabble.systems import default_plugins, economy, fog
from rabble.systems.influence import influence, threat_layer
from rabble.systems.navigation import Movement, add_movements
from rabble.systems.rules import RulesError, add_rules, spawn
from rabble.systems.slips import meant_by
from rabble.systems.strategy import add_commander, commander
from rabble.systems.terrain import analyse_terrain, load_terrain

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

RULES = """
archetypes:
  mole: {components: {Health: 9, Steering: {movement: paws}, Sight: 7, Labourer: }}
  shrew: {components: {Health: 50, Steering: {movement: paws}, Weapon: 8}, brain: obedient fighter}
  raft: {components: {Steering: {movement: float}, Ferry: 5}}
  mound: {components: {Footprint: [2, 2], Sight: 9, Depot: , ProductionQueue: }}
  thorn: {components: {Footprint: [1, 1], Weapon: 8}, brain: obedient tower}
  root: {components: {Deposit: {good: roots}}}
tuning:
  Economy:
    goods: {roots: 0, clay: 0}
    catalogue:
      mole: {made_at: mound}
      shrew: {made_at: mound}
      raft: {made_at: mound}
      thorn: {beside: lake}
"""
PAWS = Movement("paws", terrain={"lake": inf})


@pytest.fixture
def game(tmp_path):
    def build(old="", new=""):
        assert old in RULES
        app = App(Grid(np.ones((20, 30)), terrain={"lake": np.mgrid[:20, :30][1] > 24}))
        app.add_plugins(*default_plugins())
        add_movements(app, PAWS, Movement("float", terrain={"lake": 1}, elsewhere=inf))
        (tmp_path / "rules.yaml").write_text(RULES.replace(old, new))
        add_rules(app, tmp_path / "rules.yaml")
        spawn(app.world, "mound", Faction("oak"), Position(5, 5))
        return app

    return build


def test_a_slip_is_one_letter_a_swap_or_capitals_and_never_the_next_of_a_series():
    known = ["blue", "red", "team 1", "side a", "p1"]
    for typed in ("blu", "bleu", "Blue", "bluee", "glue", "lue"):
        assert meant_by(typed, known) == "blue"
    for typed in ("blue", "green", "black", "team 2", "team 12", "side b", "p2", "red2", ""):
        assert meant_by(typed, known) is None


def test_every_question_about_a_misspelt_faction_warns(game):
    app = game()
    add_commander(app, "oak")
    app.step(3)
    of_fog = fog.sightings, fog.visible_cells, fog.visible_entities, fog.show_fog, influence
    for ask in (*of_fog, economy.stock, economy.supply, economy.planned_sites, add_commander):
        with pytest.warns(UserWarning, match="no faction 'oka'. Did you mean 'oak'"):
            ask(app.world, "oka")
        ask(app.world, "latecomers")


def test_a_misspelt_terrain_or_threat_layer_is_told(game):
    with pytest.raises(RulesError, match=r"line 16.*no terrain 'lkae'. Did you mean 'lake'"):
        game("beside: lake", "beside: lkae")
    app, typo = game("beside: lake", "beside: lava"), Movement("typo", terrain={"lak": inf})
    with pytest.warns(UserWarning, match="no terrain 'lak'. Did you mean 'lake'"):
        add_movements(app, typo)
    with pytest.warns(UserWarning, match="no terrain 'lak'"):
        analyse_terrain(app.world.grid, movement=typo)
    add_movements(app, Movement("wary", avoid={threat_layer("oka"): 1}))
    add_commander(app, "oak")
    with pytest.warns(UserWarning, match="Did you mean 'threat to oak'"):
        app.step()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (", brain: obedient fighter", "", "'shrew' has no brain.*obedient fighter"),
        (", brain: obedient tower", "", "'thorn' has no brain.*obedient tower"),
        ("Health: 50, ", "", "'shrew' has no Health"),
        ("Sight: 7, ", "", "'mole' has no Sight"),
        ("movement: float", "movement: paws", "'raft' moves as the walkers do"),
        ("Depot: ,", "Depot: {good: clay},", "Depot that takes 'roots'"),
    ],
)
def test_a_commander_tells_what_would_leave_it_helpless(game, old, new, words):
    with pytest.warns(UserWarning, match=words) as said:
        add_commander(game(old, new), "oak")
    assert len(said) == 1


@pytest.mark.parametrize("is_late", [False, True])
def test_a_commander_takes_the_games_analysis_whenever_it_comes_if_it_fits(game, tmp_path, is_late):
    def play(analyse):
        app = game()
        if is_late:
            add_commander(app, "oak")
        app.add_resource(analyse(app.world.grid))
        if not is_late:
            add_commander(app, "oak")
        app.step(3)
        return commander(app.world, "oak")

    (tmp_path / "sites.yaml").write_text("base_sites: [[17.5, 3.5]]")
    chief = play(lambda grid: load_terrain(tmp_path / "sites.yaml", grid, movement=PAWS))
    assert [site.position for site in chief.sites] == [(17.5, 3.5)]
    with pytest.warns(UserWarning, match="takes for ground 100 cells.*'paws'"):
        play(analyse_terrain)
    with pytest.raises(InvalidValueError, match="of a 9 x 8 map, and the game's is 30 x 20"):
        play(lambda grid: analyse_terrain(Grid(np.ones((8, 9)))))
