"""The bandit: Thompson sampling of damage per point, over tallies that fade."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from rabble.engine import World
from rabble.systems.arguments import check_world
from rabble.systems.director.spending.ledger import DirectorLedger, Tally
from rabble.systems.director.spending.tuning import ResourceDirector

K = TypeVar("K", bound=Hashable)
Doubles: TypeAlias = NDArray[np.float64]

_TRACE = 1e-3  # of damage: before the first hit, options differ only in how much they have been tried
_FORGOTTEN = 1e-3  # tries


def dice(world: World) -> np.random.Generator:
    return world.rng("resource director")


def note(tallies: dict[K, Tally], option: K, tries: float = 0, points: float = 0, damage: float = 0) -> None:
    tally = tallies.setdefault(option, Tally())
    tally.tries += float(tries)
    tally.points += float(points)
    tally.damage += float(damage)


def fade(world: World, seconds: float) -> None:
    ledger, kept = (
        world.resource(DirectorLedger),
        0.5 ** (seconds / world.resource(ResourceDirector).half_life),
    )
    tables: list[dict[Any, Tally]] = [ledger.by_archetype, ledger.by_order, ledger.by_band, ledger.by_place]
    for tallies in tables:
        for option, tally in list(tallies.items()):
            tally.tries *= kept
            tally.points *= kept
            tally.damage *= kept
            if max(tally.tries, tally.damage) < _FORGOTTEN:
                del tallies[option]


def average(tallies: Mapping[Any, Tally]) -> float:
    """The damage per point of all the options together."""
    damage, points = (sum(getattr(each, name) for each in tallies.values()) for name in ("damage", "points"))
    return float((damage + _TRACE) / max(points, 1.0))


def _estimates(world: World, tallies: Mapping[K, Tally], options: Sequence[K]) -> tuple[Doubles, Doubles]:
    """Each option starts with `doubt` made-up tries that went as the average did, so none is favoured."""
    ledger, doubt = world.resource(DirectorLedger), world.resource(ResourceDirector).doubt
    found = [tallies.get(option) or Tally() for option in options]
    tries, points, damage = (
        np.array([(each.tries, each.points, each.damage) for each in found]).reshape(-1, 3).T
    )
    all_tries, all_points = (
        sum(getattr(each, name) for each in tallies.values()) for name in ("tries", "points")
    )
    weight = doubt * max(all_points / all_tries if all_tries else 0.0, 1.0)
    usual = average(tallies)
    if tallies is ledger.by_order:  # they compete with teams, so an untried one starts no lower than those
        usual = max(usual * bool(tallies), average(ledger.by_archetype))
    return (damage + usual * weight) / (points + weight), tries + doubt


def hopes(world: World, tallies: Mapping[K, Tally], options: Sequence[K], draws: int = 1) -> Doubles:
    """Rows of a guess at each option's damage per point. The less it was tried, the wilder the guess."""
    tuning, shape = world.resource(ResourceDirector), (draws, len(options))
    if tuning.choice == "random":
        return dice(world).random(shape)
    estimates, tries = _estimates(world, tallies, options)
    sureness = tries / max(tuning.curiosity, 1e-3) ** 2
    return estimates * dice(world).gamma(sureness, 1 / sureness, shape)


def expected_damage(world: World) -> dict[str, dict[Any, float]]:
    """The damage per point that the director expects of each "archetype", "order", "band" and "place"."""
    check_world(world, "expected_damage")
    ledger, tuning = world.resource(DirectorLedger), world.resource(ResourceDirector)
    tables: dict[str, tuple[Mapping[Any, Tally], list[Any]]] = {
        "archetype": (ledger.by_archetype, list(tuning.recruits)),
        "order": (ledger.by_order, list(tuning.orders)),
        "band": (ledger.by_band, list(tuning.bands)),
        "place": (ledger.by_place, list(ledger.by_place)),
    }
    return {
        name: dict(zip(options, _estimates(world, tallies, options)[0].tolist(), strict=True))
        for name, (tallies, options) in tables.items()
    }
