"""What is wrong with the commanders' tuning, given the rest of the rules and the running game."""

from collections.abc import Iterator

from rabble.engine import NotFoundError, World
from rabble.systems.economy import Economy
from rabble.systems.rules.compiling import Rules
from rabble.systems.rules.scope import near
from rabble.systems.strategy.effort import trouble_with
from rabble.systems.strategy.kinds import read_manual
from rabble.systems.strategy.plugin import Methods
from rabble.systems.strategy.state import Staff
from rabble.systems.strategy.tuning import Commanders


def faults(tuning: Commanders, rules: Rules, world: World) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each has the keys that lead to it."""
    economy = rules.tuning.get(Economy) or Economy()
    kinds = read_manual(rules.archetypes, economy).kinds
    fighters = [name for name, fights in zip(kinds.names, kinds.fighter, strict=True) if fights]
    fighters = [name for name in fighters if name in economy.catalogue]
    policies = [*(world._resources.get(Methods) or Methods()).policies, *rules.choices]
    for level, skill in tuning.levels.items():
        place = ("tuning", "Commanders", *("others",) * (level in tuning.others), level)
        if skill.policy not in policies:
            yield (
                (*place, "policy"),
                f"There is no policy {skill.policy!r:.60}. {near(skill.policy, policies)}",
            )
        elif skill.policy in rules.choices and (trouble := trouble_with(rules.choices[skill.policy])):
            yield (*place, "policy"), f"In the policy {skill.policy!r:.60}, {trouble}"
        for name in skill.mix:
            if name not in fighters:
                yield (
                    (*place, "mix", name),
                    f"The catalogue has no fighter {name!r:.60}. {near(name, fighters)}",
                )


def check_edit(world: World, before: Commanders, after: Commanders) -> None:
    for commander in world.resource(Staff).commanders.values():
        if commander.level in before.levels and commander.level not in after.levels:
            raise NotFoundError(f"The commander of {commander.faction!r} still plays at {commander.level!r}.")
