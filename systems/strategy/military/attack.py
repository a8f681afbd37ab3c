"""Sends forces out and leads them: on the march, into a base, out of a lost fight, and after what is left."""

import math

import numpy as np

from rabble.engine import Vec2
from rabble.systems.commanding import AttackMove, Order
from rabble.systems.strategy.military.plan import Force, Stage
from rabble.systems.strategy.military.routes import choose_target, choose_ways, short_of_door, stops_along
from rabble.systems.strategy.military.searching import last_looks, share_out, unsearched, write_off
from rabble.systems.strategy.military.troops import (
    FRESH,
    among,
    distances,
    heart,
    island_of,
    islands_of,
    named,
    nearest_gaps,
    pair,
    reserves,
    room_for,
    send,
    strength,
    strengths,
    without_guard,
)
from rabble.systems.strategy.picture import Enemies, Own
from rabble.systems.strategy.turns import Turn

_CONTACT = 12.0  # cells beyond a force's crowd, within which an enemy is its business
_LONGEST_LEG = 15.0  # seconds
_LONGEST_WAIT = 30.0
_LONGEST_RETREAT = 45.0
_FAR = 35.0  # a target farther off is marched to
_FLANK_SHARE = 3  # one in so many goes round
_SEARCHERS = 8  # parties
_FULL = 0.9  # of the limit of supply


def attack(turn: Turn) -> None:
    plan, own = turn.commander.army, turn.picture.own
    for force in list(plan.forces):
        units = own.where(among(own.ids, force.ids) & (own.aboard == 0) & (own.boarding == 0))
        force.ids = units.ids
        if not units or not _lead(turn, force, units):
            plan.forces = [each for each in plan.forces if each is not force]
    _merge(turn)
    if plan.forces:
        plan.last_attack = turn.picture.seconds
    if spare := reserves(turn):
        _employ(turn, spare)


def why_attack(turn: Turn, count: int, power: float) -> str:
    """The reason for so many fighters of this strength to set out, or "" while they should wait."""
    picture, plan, tuning = turn.picture, turn.commander.army, turn.skill.army
    if plan.danger > 0.3 or not count:
        return ""
    waited = picture.seconds - plan.last_attack
    if picture.supply[0] >= _FULL * picture.supply_limit:
        return "the army can grow no more"
    if plan.enemy_home and not picture.enemies.fixed.any() and power > plan.enemy_strength:
        return "the enemy has no base that we know of"
    # Past its patience it asks for less and less, until it asks for nothing.
    asked = min(max(2 - waited / max(tuning.patience, 1e-9), 0), 1)
    opposition = max(plan.enemy_strength, plan.setback)
    if count < tuning.wave * asked or power < tuning.odds * opposition * asked:
        return ""
    return f"strength {power:.0f} against {opposition:.0f}" if asked == 1 else "it has waited long enough"


def _employ(turn: Turn, spare: Own) -> None:
    picture, plan, tuning = turn.picture, turn.commander.army, turn.skill.army
    islands, home = islands_of(picture, spare.xy), island_of(picture, picture.home)
    for island in np.unique(islands).tolist():
        units = spare.where(islands == island)
        out = [each for each in plan.forces if island_of(picture, each.place) == island]
        going = [each for each in out if each.stage != Stage.RETREAT]
        if island != home:
            _go_ashore(turn, units, going, island)
        elif not (units := without_guard(turn, units)):
            continue
        elif going:
            if not plan.alarms and 0 < tuning.reinforcements <= len(units):
                going[0].ids = np.union1d(going[0].ids, units.ids)
            elif not plan.alarms and len(units) >= tuning.wave:
                _set_out(turn, units, going[0].target, "another wave is ready")
        elif not out and plan.objective and island_of(picture, plan.objective) == home:
            power = strength(picture, units)
            if reason := why_attack(turn, len(units), power):
                target = choose_target(picture, heart(units.xy), power, tuning.caution)
                _set_out(turn, units, target or plan.objective, reason)


def _go_ashore(turn: Turn, units: Own, going: list[Force], island: int) -> None:
    """Those who have landed join the fight, if there is any on their island."""
    picture, plan = turn.picture, turn.commander.army
    place = heart(units.xy)
    if going:
        going[0].ids = np.union1d(going[0].ids, units.ids)
    elif choose_target(picture, place, 1.0, 0.0) or len(unsearched(plan, picture, island)):
        plan.forces.append(Force(units.ids, Stage.ASSAULT, picture.seconds, place, place=place))


def _set_out(turn: Turn, units: Own, target: Vec2, reason: str) -> None:
    picture, plan, tuning = turn.picture, turn.commander.army, turn.skill.army
    place, power = heart(units.xy), strength(picture, units)
    ways = choose_ways(picture, place, target, power, tuning.caution, tuning.detour)
    if not ways:
        return
    arms = [(units, ways[0])]
    if len(ways) > 1 and 0 < tuning.pincer <= len(units) and power > 2 * tuning.odds * plan.enemy_strength:
        speeds = picture.kinds.speed.take(units.kind)
        quickest = np.sort((-speeds).argsort(kind="stable")[: len(units) // _FLANK_SHARE])
        flank = units.where(quickest)
        arms = [(units.where(~among(units.ids, flank.ids)), ways[0]), (flank, ways[1])] if flank else arms
    for arm, way in arms:
        stops = stops_along(picture, way)
        route = short_of_door(stops, way) if len(arms) > 1 else stops
        force = Force(arm.ids, Stage.MARCH, picture.seconds, target, route, len(arms) > 1, place)
        force.door = way.points[-2]
        plan.forces.append(force)
        _lead(turn, force, arm)
    how = ""
    if len(arms) > 1:
        how = f", {len(arms[1][0])} of them by the flank at {named(ways[1].points[-2])}"
    elif ways[0].length > min(way.length for way in ways):
        how = f", round the threat by {named(ways[0].points[-2])}"
    turn.note(f"Attacking {named(target)} with {len(units)}{how}: {reason}")
    plan.setback = 0.0


def _merge(turn: Turn) -> None:
    """Forces that meet in a base are one."""
    plan, kept = turn.commander.army, list[Force]()
    for force in plan.forces:
        for other in kept:
            if force.stage == other.stage == Stage.ASSAULT and math.dist(force.place, other.place) < _CONTACT:
                other.ids = np.union1d(other.ids, force.ids)
                break
        else:
            kept.append(force)
    plan.forces = kept


def _lead(turn: Turn, force: Force, units: Own) -> bool:
    """False when it has nothing more to do."""
    picture = turn.picture
    force.place, force.strength = heart(units.xy), strength(picture, units)
    if force.stage == Stage.RETREAT:
        return _retreat(turn, force, units)
    enemies = picture.enemies
    armed = picture.kinds.fighter.take(enemies.kind) & (enemies.age < FRESH)
    armed |= picture.kinds.tower.take(enemies.kind)
    foes = enemies.where(armed & (distances(enemies.xy, force.place) < room_for(len(units)) + _CONTACT))
    foes = foes.where(islands_of(picture, foes.xy) == island_of(picture, force.place))
    if foes and _is_outmatched(turn, force, units, foes):
        return _retreat(turn, force, units)
    if foes and (units.engaged.any() or force.stage == Stage.ASSAULT):
        # All close on the fight, or those at the back would go on their way.
        send(turn, units, pair(foes.xy[distances(foes.xy, force.place).argmin()]), near=0)
        force.since = picture.seconds
        return True
    if force.stage in (Stage.MARCH, Stage.WAIT):
        _march(turn, force, units)
        return True
    return _assault(turn, force, units)


def _is_outmatched(turn: Turn, force: Force, units: Own, foes: Enemies) -> bool:
    """If so it turns for home, unless that is over water or under its feet."""
    picture, plan, limit = turn.picture, turn.commander.army, turn.skill.army.retreat_at
    home = plan.rally or picture.home
    if not limit or picture.supply[0] >= _FULL * picture.supply_limit:
        return False
    if island_of(picture, force.place) != island_of(picture, home) or math.dist(force.place, home) < _FAR / 2:
        return False
    workers = picture.enemies.where(
        picture.kinds.worker.take(picture.enemies.kind) & (picture.enemies.age < FRESH)
    )
    # Workers are on the map, but few of them will fight.
    bystanders = strengths(picture, workers)[nearest_gaps(workers.xy, foes.xy) < _CONTACT / 2].sum()
    threat = float(picture.influence.threat_at(foes.xy).max()) - 0.6 * float(bystanders)
    support = float(picture.influence.own_at(units.xy).max())
    if threat <= limit * max(support, force.strength / 2):
        return False
    turn.note(f"Retreating from {named(force.place)}: a threat of {threat:.0f} against {support:.0f}")
    force.stage, force.since, force.target = Stage.RETREAT, picture.seconds, home
    plan.setback = threat
    return True


def _retreat(turn: Turn, force: Force, units: Own) -> bool:
    there = math.dist(force.place, force.target) < room_for(len(units)) + _CONTACT / 2
    if there or turn.picture.seconds > force.since + _LONGEST_RETREAT:
        send(turn, units, force.target)
        return False
    send(turn, units, force.target, fight=False)
    return True


def _march(turn: Turn, force: Force, units: Own) -> None:
    now = turn.picture.seconds
    if force.stage == Stage.MARCH and force.route:
        room = room_for(len(units))
        # It waits for the slow, but not for those who are still on their way from home.
        gaps = np.sort(
            distances(units.xy[distances(units.xy, force.place) < room + _CONTACT], force.route[0])
        )
        closed_up = gaps[len(gaps) * 3 // 4] < room + 2
        if closed_up or now > force.since + _LONGEST_LEG:
            force.since, force.route = now, force.route[1:]
    if force.pincer and not force.route:
        others = [each for each in turn.commander.army.forces if each.pincer and each.stage == Stage.MARCH]
        if force.stage == Stage.MARCH:
            force.stage, force.since = Stage.WAIT, now
        if any(each is not force for each in others) and now < force.since + _LONGEST_WAIT:
            return
        turn.note(f"Closing the pincer on {named(force.target)}")
        force.stage, force.since, force.pincer, force.route = Stage.MARCH, now, False, [force.door]
    if force.route:
        send(turn, units, force.route[0])
    else:
        force.stage = Stage.ASSAULT
        _assault(turn, force, units)


def _assault(turn: Turn, force: Force, units: Own) -> bool:
    picture, plan, tuning = turn.picture, turn.commander.army, turn.skill.army
    target = choose_target(picture, force.place, force.strength, tuning.caution)
    if target is None:
        unseen = last_looks(plan, picture, np.array([force.target]))[0] < 0
        if unseen and force.stage == Stage.ASSAULT and not units.idle.all():
            send(turn, units, force.target)
            return True
        return _search(turn, force, units)
    standing = nearest_gaps(np.array([force.target]), picture.enemies.xy[picture.enemies.fixed])[0] < 1
    if force.stage == Stage.SEARCH or not standing:
        force.stage, force.target = Stage.ASSAULT, target
        if math.dist(force.place, target) > _FAR:
            for way in choose_ways(picture, force.place, target, force.strength, tuning.caution, 1.0):
                turn.note(f"Marching on to {named(target)}")
                force.stage, force.since, force.route = (
                    Stage.MARCH,
                    picture.seconds,
                    stops_along(picture, way),
                )
                return True
    send(turn, units, force.target, near=0)
    return True


def _search(turn: Turn, force: Force, units: Own) -> bool:
    """It splits into parties, which comb the island."""
    picture, plan = turn.picture, turn.commander.army
    posts = unsearched(plan, picture, island_of(picture, force.place))
    if not len(posts):
        return False
    if force.stage != Stage.SEARCH:
        turn.note("Searching for the enemy's buildings")
        force.stage, force.since = Stage.SEARCH, picture.seconds
    parties = units.ids % (_SEARCHERS if plan.enemy_strength < force.strength / 4 else 1)
    _, leaders = np.unique(parties, return_index=True)
    goals = units.goal[leaders]
    unseen = nearest_gaps(goals, posts) < 1
    stuck = units.order[leaders] != Order.ATTACK_MOVE.value
    for goal in goals[stuck & unseen]:
        write_off(plan, picture, pair(goal))
    done = leaders[stuck | ~unseen]
    found = share_out(posts, units.xy[done], goals[unseen & ~stuck])
    for leader, post in zip(done.tolist(), found, strict=False):
        turn.send(AttackMove(units.ids[parties == parties[leader]], post))
    return True
