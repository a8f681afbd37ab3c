"""Where the enemy may be. Posts stand a few cells apart, and the plan has when each was last seen."""

import numpy as np

from rabble.engine import Vec2
from rabble.systems.strategy.military.plan import ArmyPlan
from rabble.systems.strategy.military.troops import distances, island_of, islands_of, pair
from rabble.systems.strategy.picture import Floats, Picture

_NEVER = -1e6
_RECENT = 45.0  # seconds before a search began, in which a look still counts
_SWEEP = 7.0  # how much round its goal a searcher is expected to see


def _spacing(picture: Picture) -> int:
    return min(max(max(picture.visible.shape) // 64, 3), 8)


def mark_looks(plan: ArmyPlan, picture: Picture) -> None:
    step = _spacing(picture)
    seen = picture.visible[step // 2 :: step, step // 2 :: step]
    if plan.looked.shape != seen.shape:
        plan.looked = np.full(seen.shape, _NEVER, np.float32)
    plan.looked[seen] = picture.seconds


def last_looks(plan: ArmyPlan, picture: Picture, points: Floats) -> Floats:
    columns, rows = (points // _spacing(picture)).astype(np.intp).T
    height, width = plan.looked.shape
    found: Floats = plan.looked[rows.clip(0, height - 1), columns.clip(0, width - 1)]
    return found


def unsearched(plan: ArmyPlan, picture: Picture, island: int | None = None) -> Floats:
    """The posts on land that have not been seen since the enemy's last known building fell."""
    step, terrain = _spacing(picture), picture.terrain
    regions = terrain.labels[step // 2 :: step, step // 2 :: step]
    if plan.looked.shape != regions.shape:
        mark_looks(plan, picture)
    wanted = plan.islands if island is None else [island]
    counts = np.array([*(each.island in wanted for each in terrain.regions), False])
    rows, columns = (counts[regions] & (plan.looked < plan.search_began - _RECENT)).nonzero()
    posts: Floats = np.column_stack([columns, rows]) * step + (step // 2 + 0.5)
    return posts


def share_out(posts: Floats, searchers: Floats, taken: Floats) -> list[Vec2]:
    """For each searcher in turn, the nearest post that no other will see from its goal."""
    goals, free = [], np.ones(len(posts), np.bool_)
    for goal in taken.tolist():
        free &= distances(posts, goal) > 2 * _SWEEP
    for place in searchers.tolist():
        if not free.any():
            break
        # A post at the edge of its sight would be a walk of a step or two.
        gaps = np.where(free, np.abs(distances(posts, place) - 2 * _SWEEP), np.inf)
        goals.append(pair(posts[gaps.argmin()]))
        free &= distances(posts, goals[-1]) > 2 * _SWEEP
    return goals


def write_off(plan: ArmyPlan, picture: Picture, point: Vec2) -> None:
    """Count a post as seen, though nobody could get a view of it."""
    step, (height, width) = _spacing(picture), plan.looked.shape
    plan.looked[min(int(point[1]) // step, height - 1), min(int(point[0]) // step, width - 1)] = (
        picture.seconds
    )


def likely_bases(plan: ArmyPlan, picture: Picture) -> Floats:
    """The sites that have deposits, or else any. The first is most nearly opposite to home."""
    terrain = picture.terrain
    sites = [each for each in terrain.base_sites if each.worth] or terrain.base_sites
    places = [each.position for each in sites] or [each.center for each in terrain.regions]
    points = np.array(places, np.float64).reshape(-1, 2)
    everywhere = np.concatenate([points, [picture.home]])
    opposite = pair(everywhere.min(0) + everywhere.max(0) - picture.home)
    doubt = distances(points, opposite) - 0.5 * distances(points, picture.home)
    islands = islands_of(picture, points)
    areas = np.array([*(each.area for each in terrain.islands), 0])
    islets = areas[islands] < areas[island_of(picture, picture.home)] / 4
    order = np.lexsort((doubt, islets))
    return points[order[np.isin(islands[order], plan.islands)]]


def unsearched_bases(plan: ArmyPlan, picture: Picture) -> Floats:
    bases = likely_bases(plan, picture)
    found: Floats = bases[last_looks(plan, picture, bases) < plan.search_began - _RECENT]
    return found


def choose_objective(plan: ArmyPlan, picture: Picture) -> Vec2 | None:
    """The enemy's building that is nearest, on foot if any is; or else the best guess."""
    known = picture.enemies.xy[picture.enemies.fixed]
    if len(picture.terrain.islands) > 1:
        known = known[np.isin(islands_of(picture, known), plan.islands)]
    if len(known):
        plan.search_began = picture.seconds
    else:
        bases = likely_bases(plan, picture)
        if plan.enemy_home is None and len(unseen := bases[last_looks(plan, picture, bases) < 0]):
            return pair(unseen[0])
        if not len(known := unsearched(plan, picture)):
            plan.search_began = picture.seconds + _RECENT  # it has slipped through: begin again
            return plan.objective
        if len(sites := unsearched_bases(plan, picture)):
            known = sites
    overseas = islands_of(picture, known) != island_of(picture, picture.home)
    return pair(known[(distances(known, picture.home) + 1e6 * overseas).argmin()])
