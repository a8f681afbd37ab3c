"""What in a game's set-up would leave a commander helpless. The game's code may yet make up for any of it."""

from collections.abc import Iterator

from rabble.components import BrainFSM, BTree, Depot, Sight, Steering, Weapon
from rabble.systems.economy import Economy
from rabble.systems.strategy.kinds import Manual


def handicaps(manual: Manual, economy: Economy) -> Iterator[str]:
    kinds, parts = manual.kinds, {name: each._components for name, each in manual.blueprints.items()}
    for name in filter(parts.__contains__, economy.catalogue):
        kind, has = manual.index[name], parts[name]
        if (kinds.fighter[kind] or kinds.tower[kind]) and not (BrainFSM in has or BTree in has):
            brain = "obedient tower" if kinds.tower[kind] else "obedient fighter"
            yield f"{name!r} has no brain, so it will not fight. Give it `brain: {brain}`."
        if Weapon in has and Steering in has and not kinds.health[kind]:
            yield f"{name!r} has no Health, so its strength counts as 0."
        if kinds.worker[kind] and Sight not in has:
            yield f"{name!r} has no Sight, so it can find no deposit and no place to build."
        if kinds.capacity[kind] and has[Steering].movement == manual.walking:
            yield f"{name!r} moves as the walkers do, so it can cross no water. Give it a `movement`."
    if kinds.worker.any():
        taken = {has[Depot].good for has in parts.values() if Depot in has}
        for place, good in enumerate(economy.goods):
            if place in manual.good and not taken & {"", good}:
                yield f"No archetype has a Depot that takes {good!r}, so none will be gathered."
