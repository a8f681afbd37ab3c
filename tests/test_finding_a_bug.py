"""The walk-through's quoted lines, its diagnosis and its fix are true of the example."""

import math
import re
import runpy
from pathlib import Path

from rabble.components import Awareness, Health, Position, Sight
from rabble.engine import NO_ENTITY
from rabble.systems.explain import Trace
from rabble.systems.inspector import Inspection
from rabble.systems.rules import reload_rules, rules_text

REPO = Path(__file__).resolve().parents[1]
RECRUIT, THIEF = 4, 7


def test_the_recruit_is_stabbed_in_the_back_until_he_is_taught_to_turn():
    page = (REPO / "docs/finding-a-bug.md").read_text(encoding="utf-8")
    rule, symptom, stop, fixed_rule, cure = re.findall(r"```text\n(.*?)\n```", page, re.DOTALL)
    with runpy.run_path(str(REPO / "examples/guards_in_yaml.py"))["game"] as app:
        world = app.world

        def lines_until(tick):
            with Trace(app, RECRUIT) as trace:
                app.step(tick - world.tick)
            return "\n".join(map(str, trace.decisions))

        app.step(400)
        assert symptom in lines_until(900)
        assert world.get(RECRUIT, Health).current == 12
        assert "tick {}: started flee, {}".format(*re.findall(r"tick (\d+), (.*)\.$", stop)[0]) in symptom

        timeline = Inspection(app).timeline
        timeline.seek(422)
        here = world.get(RECRUIT, Position).xy
        assert math.dist(here, world.get(THIEF, Position).xy) < 3
        assert math.dist(here, world.get(RECRUIT, Awareness).place) >= 12
        assert world.get(RECRUIT, Sight).target == NO_ENTITY

        timeline.take_over()
        text = rules_text(world)["guards.yaml"]
        reload_rules(world, {"guards.yaml": text.replace(rule, fixed_rule)})
        assert cure in lines_until(900)
        assert world.get(RECRUIT, Health).current == 44 and world.exists(THIEF)
