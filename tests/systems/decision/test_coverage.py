import pytest

from rabble.components import BTree, Health
from rabble.engine import App, NotFoundError
from rabble.systems import default_plugins
from rabble.systems.decision import BehaviourTree, Condition, Do, Selector, add_brains, tell
from rabble.systems.decision.testing import BrainCoverage
from rabble.systems.rules import add_rules, reload_rules, rules_text, spawn

RULES = """
archetypes:
  guard: {components: {Health: 100}, brain: guard}
  cripple: {extends: guard, components: {Health: {current: 10, maximum: 100}}}
  ghost: {extends: guard}
  crate: {components: {Health: 5}}
machines:
  guard:
    states:
      awake:
        states:
          passing: {enter: {set: {BrainFSM.state: posted}}}
          posted:
            external: true
            tree:
              selector:
                - [{health_below: 0.5, name: hurt}, {machine: mend}]
                - [{received: hail}, {wait: 0.2}]
  mend:
    states:
      lick: {tree: {heal: 1}}
"""
POSTED = ["awake", "passing", "posted", "posted > hurt"]


def game(tmp_path, coverage=None):
    (tmp_path / "rules.yaml").write_text(RULES)
    app = App(seed=1)
    app.add_plugins(*default_plugins())
    add_rules(app, tmp_path / "rules.yaml")
    if coverage:
        coverage.watch(app)
    return app, spawn(app.world, "guard"), spawn(app.world, "cripple")


def test_each_archetype_is_credited_with_what_its_own_units_reach(tmp_path):
    coverage = BrainCoverage()
    game(tmp_path, coverage)[0].step(3)
    mending = ["posted > mend", "posted > mend > lick", "posted > mend > lick > heal(1)"]
    hailed = ["posted > received", "posted > wait"]
    assert coverage.reached("guard") == POSTED
    assert coverage.missed() == {
        "guard": mending + hailed,
        "cripple": hailed,
        "ghost": POSTED + mending + hailed,
    }

    app, guard, _ = game(tmp_path, coverage)
    app.step()
    tell(app.world, guard, "hail")
    app.step(2)
    assert coverage.missed()["guard"] == mending
    with pytest.raises(NotFoundError, match="guard"):
        coverage.reached("gaurd")


def test_watching_changes_nothing_and_outlasts_a_reload(tmp_path):
    coverage, sums = BrainCoverage(), []
    for app, guard, _ in (game(tmp_path), game(tmp_path, coverage)):
        app.step(3)
        texts = {name: text.replace("wait: 0.2", "wait: 0.3") for name, text in rules_text(app.world).items()}
        reload_rules(app.world, texts)
        app.step(2)
        tell(app.world, guard, "hail")
        app.step(3)
        sums.append(app.checksum())
    assert sums[0] == sums[1] and "posted > wait" in coverage.reached("guard")


def test_units_without_an_archetype_go_by_their_brain():
    def never(unit):
        raise AssertionError

    def lives(unit):
        return unit[Health.current] > 0

    app, coverage = App(), BrainCoverage()
    with pytest.raises(NotFoundError, match="no brains"):
        coverage.watch(app)
    add_brains(app, BehaviourTree("idler", Selector(Condition(lives), Do(never), Do(never))))
    coverage.watch(app)
    app.world.spawn(BTree("idler"), Health())
    app.step()
    assert (coverage.reached("idler"), coverage.missed()) == (["lives"], {"idler": ["never", "never#2"]})
