"""The looks that are kept in the game's state, because fog remembers a thing by its `Sprite`."""

import numpy as np

from rabble.components import Deposit, Legs, Sprite, Torso, UnderConstruction
from rabble.demos.rts.armies import KINDS, fighter_rig
from rabble.demos.skirmish.art.measures import SIDES, SITE_STAGES, TREES
from rabble.demos.skirmish.art.strokes import Floats, luck
from rabble.demos.skirmish.state import TEAMS
from rabble.engine import App, Batch, Phase, World
from rabble.systems.animation import Clip, Rig, is_moving

_BUILDINGS = {f"{team}/{kind}" for team in TEAMS for kind in SIDES}


def rig(team: str, kind: str) -> Rig:
    """A peasant's body is not in its rig: `draw_peasants` shows what it is doing."""
    if kind in KINDS:
        return fighter_rig(team, kind)
    if kind == "boat":
        return Rig(f"{team}/boat", {Torso: [Clip("idle", [f"{team}/boat/idle/0"])]})
    walk = Clip("walk", [f"{team}/archer/walk/{frame}" for frame in range(8)], fps=14, when=is_moving)
    return Rig(f"{team}/{kind}", {Legs: [walk, Clip("stand", [f"{team}/archer/stand/0"])]})


def looks_plugin(app: App) -> None:
    app.on_add(Deposit, _vary_trees)
    app.on_add(UnderConstruction, _show_stages)
    app.on_remove(UnderConstruction, lambda world, sites: _rename(sites.having(Sprite)))
    app.add_system(raise_sites, phase=Phase.ANIMATION)


def raise_sites(world: World, dt: float) -> None:
    if world.tick % max(world.ticks(1), 1) == 0:
        _show_stages(world, world.query(UnderConstruction))


def _show_stages(world: World, sites: Batch) -> None:
    if sites and (sites := sites.having(Sprite)):
        shares = sites[UnderConstruction.progress].tolist()
        _rename(sites, [f"/site/{min(int(share * SITE_STAGES + 0.25), SITE_STAGES - 1)}" for share in shares])


def _rename(sites: Batch, endings: list[str] | None = None) -> None:
    old = sites[Sprite.image].tolist()
    whole = [image.partition("/site/")[0] for image in old]
    new = [
        name + end * (name in _BUILDINGS) for name, end in zip(whole, endings or [""] * len(old), strict=True)
    ]
    if new != old:
        sites[Sprite.image] = new


def tree_images(lots: Floats) -> list[str]:
    """One for each number from 0 to 1."""
    return [f"tree/{variant}" for variant in (lots * TREES).astype(int).tolist()]


def _vary_trees(world: World, deposits: Batch) -> None:
    deposits = deposits.having(Sprite)
    if trees := deposits.where(deposits[Sprite.image] == "tree"):
        lots = luck(np.column_stack(np.divmod(trees.ids, 16)))  # a batch has no places yet
        trees[Sprite.image] = tree_images(lots)
        trees[Sprite.angle] = 0.3 * (lots * 37 % 1 - 0.5)
        trees[Sprite.scale] = trees[Sprite.scale] * np.round(0.88 + 0.26 * (lots * 101 % 1), 2)
