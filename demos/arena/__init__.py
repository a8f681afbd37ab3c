"""Waves in a yard, and then a locked arena: tokens, infighting, hit reactions and exposed cover."""

from pathlib import Path

from rabble.demos.arena import course
from rabble.demos.arena.cues import cues_plugin
from rabble.demos.arena.marks import marks_plugin
from rabble.demos.arena.score import figures, score_plugin
from rabble.demos.topdown import TopDownGame

__all__ = ["GAME"]

GAME = TopDownGame(
    title="The Crucible",
    story="Hold the yard, then face the Warden. Only the ringed may attack. Put them in each other's line "
    "of fire, and strike the staggered to win back health and rounds.",
    folder=Path(__file__).parent,
    theme="foundry",
    cast=("swarmer", "thrower", "heavy", "charger", "rifleman", "sniper"),
    objects={
        "@": "player",
        "Y": "yard door",
        "C": "crucible door",
        "K": "checkpoint",
        "h": "medkit",
        "a": "ammo",
        "m": "spare medkit",
        "b": "spare ammo",
        "y": "yard",
        "c": "crucible",
        "s": "shaft",
        "v": "vent",
    },
    markers=("yard", "crucible", "shaft", "vent"),
    plugins=(course.course_plugin, score_plugin, cues_plugin, marks_plugin),
    begin=course.begin,
    objective=course.objective,
    status=course.status,
    pointer=course.pointer,
    figures=figures,
    won_text="The Crucible is cold",
)
