from pathlib import Path

import pytest

from rabble.engine import App
from rabble.systems.rules import check_rules

TEXT = Path(__file__).with_name("town.yaml").read_text()


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("{wood: 61}", "{wod: 61}", "have no 'wod'. Did you mean 'wood'?"),
        ("{wood: 61}", "{wood: -61}", "got -61"),
        ("{wood: 61}", "{wood: 6.5}", "whole"),
        ("good: gold", "good: glod", "Did you mean 'gold'?"),
        ("Depot: wood", "Depot: wool", "Did you mean 'wood'?"),
        ("requires: [farm]", "requires: [fram]", "Unknown archetype or upgrade 'fram'. Did you mean 'farm'?"),
        (
            "requires: [farm]",
            "requires: [sharp swords]",
            "cycle: barracks needs sharp swords needs barracks.",
        ),
        ("requires: [farm]", "requires: [barracks]", "cycle: barracks needs barracks."),
        ("      mill: {cost", "      mil: {cost", "Did you mean 'mill'?"),
        ("made_at: hall", "made_at: hal", "Did you mean 'hall'?"),
        ("made_at: hall", "made_at: farm", "'farm' needs the component ProductionQueue"),
        (", made_at: hall", "", "'peasant' needs `made_at`, or else a Footprint"),
        ("provides: 8", "made_at: hall", "workers build it"),
        ("made_at: dock", "made_at: dock, beside: water", "Only a building"),
        ("supply: 1,", "supply: 21,", "can never be made"),
        ("{Weapon.damage: 3}", "{Weapon.damge: 3}", "Did you mean 'Weapon.damage'?"),
        ("{Weapon.damage: 3}", "{Weapon.last_attack_tick: 3}", "that can be changed"),
        ("{Weapon.damage: 3}", "{Footprint.width: 1}", "that can be changed"),
        ("[soldier, tower]", "[soldier, tree]", "changes nothing that 'tree' has"),
        ("[soldier, tower]", "[solder, tower]", "Did you mean 'soldier'?"),
        ("    upgrades:", "    upgrades:  # none\n    upgrade:", "Did you mean 'upgrades'?"),
    ],
)
def test_a_mistake_is_found_on_its_line(tmp_path, right, wrong, words):
    assert TEXT.count(right) == 1
    (tmp_path / "rules.yaml").write_text(TEXT.replace(right, wrong))
    with App() as app:
        (problem,) = check_rules(app, tmp_path / "rules.yaml")
    assert words in problem.message
    assert problem.line == (TEXT[: TEXT.index(right)] + wrong).count("\n") + 1
