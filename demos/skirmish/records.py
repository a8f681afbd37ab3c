"""What the end screen's graphs, and the result, tell of a game."""

from rabble.components import Archetype, Faction, Labourer
from rabble.demos.skirmish.maps import islands
from rabble.demos.skirmish.state import TEAMS, Match, Records, Structure, Unit, buildings, units
from rabble.engine import App, Batch, Phase, World
from rabble.systems.economy import Economy, account
from rabble.systems.transport import Landed

EVERY = 5.0  # seconds


def records_plugin(app: App) -> None:
    app.add_resource(Records())
    app.on_remove(Unit, _count_losses)
    app.on_remove(Structure, _count_losses)
    app.add_system(keep_records, phase=Phase.CLEANUP, after="outcome")


def keep_records(world: World, dt: float) -> None:
    match, records = world.resource(Match), world.resource(Records)
    if match.winner and match.ended != world.tick:
        return
    for landing in world.events(Landed):
        _count_landing(world, landing)
    if world.tick % world.ticks(EVERY) == 0 or match.winner:
        records.seconds.append(world.tick * dt)
        for team in TEAMS:
            own = units(world, team)
            works = world.present(Labourer)[own.rows]
            now = {
                "workers": int(works.sum()),
                "army": _worth(world, own.where(~works)),
                "buildings": len(buildings(world, team)),
                "gathered": sum(account(world, team).gathered.values()),
                "lost": records.lost[team],
            }
            for name, value in now.items():
                records.series[name][team].append(value)


def _worth(world: World, things: Batch) -> int:
    catalogue = world.resource(Economy).catalogue
    names = things.having(Archetype)[Archetype.name].tolist()
    return sum(sum(catalogue[name].cost.values()) for name in names if name in catalogue)


def _count_losses(world: World, gone: Batch) -> None:
    records, gone = world.resource(Records), gone.having(Faction)
    for team in TEAMS:
        records.lost[team] += _worth(world, gone.where(gone[Faction.name] == team))
    if records.first_blood is None and len(gone.having(Labourer)) < len(gone):
        records.first_blood = world.tick * world.dt


def _count_landing(world: World, landing: Landed) -> None:
    match = world.resource(Match)
    if world.grid is not None and landing.faction in TEAMS and not world.has(landing.entity, Labourer):
        labels = world.grid.derived(islands)
        enemy = TEAMS[1 - TEAMS.index(landing.faction)]
        here, there = (labels[int(y), int(x)] for x, y in (landing.position, match.homes[enemy]))
        match.landed[landing.faction] += int(here == there)
