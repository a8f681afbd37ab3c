"""What is wrong with an economy, given the archetypes beside it. Each fault has the keys that lead to it."""

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from rabble.components import Deposit, Depot, Footprint, Labourer, ProductionQueue
from rabble.engine import World
from rabble.systems.economy.tuning import Economy, Product, Upgrade
from rabble.systems.economy.upgrades import numbers_of
from rabble.systems.rules import Blueprint
from rabble.systems.rules.compiling import Rules
from rabble.systems.rules.scope import near
from rabble.systems.slips import meant_by

Path = tuple[str | int, ...]
Faults = Iterator[tuple[Path, str]]
Archetypes = Mapping[str, Blueprint]


def faults(economy: Economy, rules: Rules, world: World) -> Faults:
    archetypes = rules.archetypes
    entries: list[tuple[str, Product | Upgrade]] = [*economy.catalogue.items(), *economy.upgrades.items()]
    for name, entry in entries:
        if isinstance(entry, Product):
            own = _of_product(name, entry, economy, archetypes)
        else:
            own = _of_upgrade(name, entry, economy, archetypes)
        for path, message in (*_of_entry(entry, economy, archetypes), *own):
            yield (*_place(name, entry), *path), message
    for name, blueprint in archetypes.items():
        for kind in (Deposit, Depot):
            part = blueprint._components.get(kind)
            if part and part.good not in economy.goods and (part.good or kind is Deposit):
                yield ("archetypes", name, "components", kind.__name__, "good"), _no_good(part.good, economy)
    # A map may well have no water, so only a slip of the keys is refused.
    terrains = () if world.grid is None else world.grid.terrain_names
    for name, product in economy.catalogue.items():
        if meant := meant_by(product.beside, terrains):
            words = f"The map has no terrain {product.beside!r:.60}. Did you mean {meant!r}?"
            yield (*_place(name, product), "beside"), words
    yield from _cycles(economy)


def _place(name: str, entry: Product | Upgrade | None) -> Path:
    return "tuning", "Economy", "catalogue" if isinstance(entry, Product) else "upgrades", name


def _no_good(good: str, economy: Economy) -> str:
    return f"The Economy's `goods` have no {good!r:.60}. {near(good, economy.goods)}".rstrip()


def _of_entry(entry: Product | Upgrade, economy: Economy, archetypes: Archetypes) -> Faults:
    for good in entry.cost:
        if good not in economy.goods:
            yield ("cost", good), _no_good(good, economy)
    for place, needed in enumerate(entry.requires):
        if needed not in archetypes and needed not in economy.upgrades:
            hint = near(needed, [*archetypes, *economy.upgrades])
            yield ("requires", place), f"Unknown archetype or upgrade {needed!r:.60}. {hint}"
    if entry.made_at in archetypes and ProductionQueue not in archetypes[entry.made_at].component_types:
        yield ("made_at",), f"To make things, {entry.made_at!r} needs the component ProductionQueue."


def _of_product(name: str, product: Product, economy: Economy, archetypes: Archetypes) -> Faults:
    if name not in archetypes:  # the rules have said so
        return
    is_building = Footprint in archetypes[name].component_types
    if is_building and product.made_at:
        yield ("made_at",), f"{name!r} has a Footprint, so workers build it. Take out `made_at`."
    elif not is_building and not product.made_at:
        yield (), f"{name!r} needs `made_at`, or else a Footprint so that workers can build it."
    elif is_building and not any(Labourer in each.component_types for each in archetypes.values()):
        yield (), f"Nobody can build {name!r}: no archetype has the component Labourer."
    if product.beside and not is_building:
        yield ("beside",), f"Only a building can stand beside something, and {name!r} has no Footprint."
    if product.supply > economy.supply_limit:
        yield ("supply",), f"{name!r} can never be made, as `supply_limit` is {economy.supply_limit}."


def _of_upgrade(name: str, upgrade: Upgrade, economy: Economy, archetypes: Archetypes) -> Faults:
    if name in archetypes:
        yield (), f"An archetype is named {name!r} too. Give the upgrade another name."
    changes = [(verb, field) for verb in ("add", "multiply") for field in getattr(upgrade, verb)]
    if changes and not upgrade.applies_to:
        yield (), f"{name!r} needs `applies_to`, the archetypes that it changes."
        return
    fields = {
        each: numbers_of(archetypes[each].component_types)
        for each in upgrade.applies_to
        if each in archetypes
    }
    known = {field for numbers in fields.values() for field in numbers}
    unknown = [(verb, field) for verb, field in changes if field not in known]
    for verb, field in unknown:
        words = f"Nothing that {name!r} applies to has a number {field!r:.60} that can be changed."
        yield (verb, field), f"{words} {near(field, known)}"
    for place, each in enumerate(upgrade.applies_to):
        if each in fields and not unknown and not any(field in fields[each] for _, field in changes):
            yield ("applies_to", place), f"{name!r} changes nothing that {each!r} has."


def _cycles(economy: Economy) -> Faults:
    entries: dict[str, Product | Upgrade] = {**economy.upgrades, **economy.catalogue}
    needs = {
        name: [*each.requires, *[each.made_at] * (each.made_at != name)] for name, each in entries.items()
    }
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        circle = error.args[1][:0:-1]
        first = next((place for place, name in enumerate(circle) if entries[name].requires), 0)
        circle = circle[first:] + circle[: first + 1]
        path = (*_place(circle[0], entries[circle[0]]), "requires")
        yield path, f"The tech tree goes round in a cycle: {' needs '.join(circle):.300}."
