"""Sets the battle up."""

import math
import numbers

import numpy as np

from rabble.components import (
    Facing,
    Faction,
    Health,
    HealthBar,
    Position,
    Sprite,
    Steering,
    Weapon,
)
from rabble.demos.squads.fighting import carry_out, take_orders, take_stock
from rabble.demos.squads.nearest import NEAREST
from rabble.demos.squads.picture import picture_plugin
from rabble.demos.squads.state import FULL_HEALTH, TEAMS, TOP_SPEED, Battle, Fighter, Learner, Orders
from rabble.engine import App, Grid, InvalidValueError, Phase, World
from rabble.systems.combat import combat_plugin
from rabble.systems.steering import steering_plugin

MOST = 100_000
TICK_RATE = 10
SPACING, GAP, MARGIN = 1.6, 9.0, 5.0  # in cells: within a squad, between the two, and round both

_SOLDIER = (
    Steering(radius=0.45, max_speed=TOP_SPEED),
    Health(FULL_HEALTH),
    Weapon(damage=22, reach=0.45, cooldown=0.9, windup=0),
)
_ARCHER = (
    Steering(radius=0.45, max_speed=2.4),
    Health(55),
    Weapon(damage=12, reach=6, cooldown=1.6, windup=0),
)
_LOOKS = HealthBar(width=0.8), Sprite("")  # with no image, since `picture_plugin` draws it


def build(*, seed: int = 0, size: int = 8, archers: float = 0.25, versus_ai: bool = False) -> App:
    """`size` units a side, of which the share `archers` shoot. With `versus_ai`, red fights by itself."""
    check_settings(size, archers)
    files = math.ceil(math.sqrt(size))
    ranks = math.ceil(size / files)
    width, height = 2 * math.ceil(ranks * SPACING + GAP / 2 + MARGIN), math.ceil(files * SPACING + 2 * MARGIN)
    app = App(Grid(np.ones((height, width))), seed=seed, tick_rate=TICK_RATE)
    app.add_plugins(steering_plugin, combat_plugin, picture_plugin)
    app.add_command(Orders, take_orders)
    app.add_system(carry_out, phase=Phase.NAVIGATION)
    app.add_system(take_stock, phase=Phase.CLEANUP, before="deaths")
    app.on_load(_check_battle)

    world, (rank, file) = app.world, np.divmod(np.arange(size), files)
    for team in TEAMS:
        rng, ahead = world.rng("places"), 1 if team == TEAMS[0] else -1
        places = np.column_stack([-ahead * (GAP / 2 + rank * SPACING), (file - (files - 1) / 2) * SPACING])
        places += rng.uniform(-0.3, 0.3, (size, 2))
        places += width / 2, height / 2 + rng.uniform(-3, 3)
        _raise_squad(world, team, places, round(size * archers), versus_ai and ahead < 0)
    nobody = np.full((2 * size, 2, NEAREST), -1, np.int32)
    app.add_resource(Battle(world.query(Fighter).ids.copy(), np.zeros(2 * size), nobody))
    take_stock(world, 0)
    return app


def _check_battle(world: World) -> None:
    """The kernels trust these arrays."""
    battle = world.resource(Battle)
    count, arrays = battle.ids.size, (battle.ids, battle.earned, battle.nearest)
    forms: list[object] = [((count,), np.int64), ((count,), np.float64), ((count, 2, NEAREST), np.int32)]
    if (
        [(each.shape, each.dtype) for each in arrays] != forms
        or not count
        or not -1 <= battle.nearest.min() <= battle.nearest.max() < count
    ):
        raise InvalidValueError("The arrays of its Battle do not fit together.")


def check_settings(size: object, archers: object) -> None:
    if not isinstance(size, numbers.Integral) or not 1 <= int(size) <= MOST:
        raise InvalidValueError(f"Expected size to be a whole number from 1 to {MOST:,}, got {size!r:.60}")
    if not isinstance(archers, numbers.Real) or not 0 <= float(archers) <= 1:
        raise InvalidValueError(f"Expected archers to be a share from 0 to 1, got {archers!r:.60}")


def _raise_squad(world: World, team: str, places: np.ndarray, archers: int, is_bot: bool) -> None:
    red, soldiers = team == TEAMS[1], len(places) - archers
    mind = () if is_bot else (Learner(),)
    for kind, own in ((_SOLDIER, places[:soldiers]), (_ARCHER, places[soldiers:])):
        marks = Fighter(red, kind is _ARCHER), Faction(team), Facing(math.pi * red)
        world.spawn_batch(len(own), *marks, *kind, *mind, *_LOOKS)[Position.xy] = own
