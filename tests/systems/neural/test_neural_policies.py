from rabble.systems.neural import Network
from tests.systems.strategy.colony import Colony

RULES = """
fuzzy_rules:
  wary:
    variables:
      danger: {input: Outlook.danger, sets: {low: {left_shoulder: [0, 1]}}}
    output: {calm: {triangle: [0, 1, 2]}}
    rules: [if danger is low then calm]
neural_choices:
  mine:
    network: effort.npz
    senses: {workers: Outlook.workers, mood: wary}
    outputs: [economy, army]
tuning:
  Commanders:
    easy: {policy: mine}
"""


def test_a_network_in_a_file_shares_out_a_commanders_effort(tmp_path):
    Network([[[1, 0], [0, 12]]], [[0, 0]]).save(tmp_path / "effort.npz")
    (tmp_path / "more.yaml").write_text(RULES)
    with Colony(only=["strategy"], rules=[tmp_path / "more.yaml"], level="easy") as colony:
        colony.run(0.3)
        assert colony.commander.outlook["workers"] == 4
        assert colony.commander.effort == {"economy": 0.25, "development": 0, "army": 0.75, "repair": 0}
