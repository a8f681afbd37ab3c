"""Whole skirmishes, each seed twice with the sides swapped: who wins, how soon, and is a worker walled in?

`python -m benchmarks.skirmish --seeds 100-104 hard:easy normal:rush hard:easy:islands` plays a choice.
"""

import argparse
import multiprocessing
import os
import statistics
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from rabble.components import Faction, Footprint, Labourer, Position
from rabble.demos.skirmish import LONGEST_GAME, build, is_over, report
from rabble.demos.skirmish.state import LEVELS, TEAMS, TERRAINS, Records
from rabble.engine import App, World

TICK_RATE = 10  # as in the tests; half the work of play


class Pairing(NamedTuple):
    first: str
    second: str
    terrain: str = "land"


SEEDS = range(20)
PAIRINGS = (Pairing("hard", "easy"), Pairing("hard", "rush"), Pairing("hard", "easy", "islands"))
WIN_SHARES = {Pairing("hard", "easy"): 0.8, Pairing("hard", "rush"): 0.7}
END_SHARE = 0.9


class Game(NamedTuple):
    seed: int
    blue: str
    red: str
    terrain: str
    winner: str | None  # a team, or None if the game did not end or both fell at once
    ended: bool
    seconds: float
    first_blood: float | None
    landed: int  # by the winner, on the loser's island
    walled_in: list[str]
    tick_ms: float  # the mean, of processor time

    def __str__(self) -> str:
        result = f"{self.winner} ({getattr(self, self.winner)}) won" if self.winner else "no winner"
        notes = [f"{self.landed} landed"] * (self.terrain == "islands") + [f"{self.tick_ms:.1f} ms a tick"]
        lead = f"{self.terrain} {self.seed}, {self.blue} against {self.red}"
        return f"{lead}: {result} after {self.seconds / 60:.1f} min; {', '.join(notes + self.walled_in[:1])}"


def walled_in(world: World) -> list[int]:
    """The workers whom their own side's buildings part from most of the ground that they could else reach.

    It knows nothing of the economy's rule, or of navigation: it floods the cells.
    """
    ground = ~world.grid.walls & ~world.grid.terrain_mask("water")
    things, workers = world.query(Footprint), world.query(Labourer, Position)
    sizes = np.column_stack([things[Footprint.width], things[Footprint.height]])
    corners = np.floor(things[Position.xy] - sizes / 2 + 0.5).astype(int)
    built = {team: np.zeros_like(ground) for team in TEAMS}
    owners = world.gather(Faction.name, things.ids, default="").tolist()
    for owner, (x, y), (width, height) in zip(owners, corners.tolist(), sizes.tolist(), strict=True):
        built.get(owner, ground)[y : y + height, x : x + width] = owner in built
    lands, found = ndimage.label(ground)[0], []
    for team in TEAMS:
        parts = ndimage.label(ground & ~built[team])[0]
        own = workers.where(workers[Faction.name] == team)
        x, y = own[Position.xy].astype(int).T
        for land in np.unique(lands[y, x]):
            areas = np.bincount(parts[lands == land], minlength=2)
            is_free = (parts[y, x] == 1 + areas[1:].argmax()) & (land > 0)
            found += own.ids[(lands[y, x] == land) & ~is_free].tolist()
    return found


def play_out(app: App, seconds: float = LONGEST_GAME) -> list[str]:
    """Step to the end, or to that time. Returns a line for each worker that was ever walled in.

    One under a new building has a second to step out, so it counts when two looks in a row find it.
    """
    world, faults, suspects = app.world, {}, set()
    while not is_over(world) and world.tick < world.ticks(seconds):
        app.step(world.ticks(1))
        found = set(walled_in(world))
        for worker in sorted(found & suspects):
            x, y = world.get(worker, Position).xy
            faults.setdefault(worker, f"worker {worker} walled in at ({x:.1f}, {y:.1f}), tick {world.tick}")
        suspects = found
    return list(faults.values())


def play(seed: int, blue: str, red: str, terrain: str = "land", tick_rate: int = TICK_RATE) -> Game:
    with build(seed=seed, blue=blue, red=red, terrain=terrain, tick_rate=tick_rate) as app:
        began = time.process_time()
        faults = play_out(app)
        tick_ms = 1000 * (time.process_time() - began) / app.world.tick
        result, first_blood = report(app.world), app.world.resource(Records).first_blood
    winner = result["winner"] if result["winner"] in TEAMS else None
    ended, landed = result["winner"] is not None, result["landed"].get(winner, 0)
    return Game(
        seed, blue, red, terrain, winner, ended, result["seconds"], first_blood, landed, faults, tick_ms
    )


def season(
    pairings: Sequence[Pairing] = PAIRINGS, seeds: Iterable[int] = SEEDS, processes: int | None = None
) -> dict[Pairing, list[Game]]:
    """Each pairing's games. In every other one, from the first, its `first` is blue.

    A level that meets itself plays a seed once, since the swap would be the same game.
    """
    fixtures = [
        (pairing, (seed, *sides, pairing.terrain))
        for seed in seeds
        for pairing in dict.fromkeys(pairings)
        for sides in dict.fromkeys((pairing[:2], pairing[1::-1]))
    ]
    games: dict[Pairing, list[Game]] = {pairing: [] for pairing in pairings}
    processes = min(processes or os.cpu_count() or 1, len(fixtures))
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
        played = pool.map(play, *zip(*(arguments for _, arguments in fixtures), strict=True))
        for (pairing, _), game in zip(fixtures, played, strict=True):
            print(game, file=sys.stderr, flush=True)
            games[pairing].append(game)
    return games


def verdicts(games: dict[Pairing, list[Game]]) -> Iterator[tuple[str, str, str, str, bool | None]]:
    """Each measure, with what was found, what beside it, the target, and whether that holds."""

    def share(measure: str, count: int, total: int, target: float | None) -> tuple:
        holds = None if target is None else total > 0 and count >= target * total
        return measure, f"{count} of {total}", "", "" if target is None else f"{target:.0%}", holds

    for pairing, played in games.items():
        swaps = pairing.first != pairing.second
        won = sum(game.winner == TEAMS[number % 2 * swaps] for number, game in enumerate(played))
        lead = pairing.first.capitalize() if swaps else f"Blue {pairing.first}"
        measure = f"{lead} beats {pairing.second}, {pairing.terrain}"
        yield share(measure, won, len(played), WIN_SHARES.get(pairing))
        yield share("  ended within 30 minutes", sum(game.ended for game in played), len(played), END_SHARE)
        if pairing.terrain == "islands":
            decided = [game for game in played if game.winner]
            yield share("  won by a landing", sum(game.landed > 0 for game in decided), len(decided), 1)
        fights = [game.first_blood / 60 for game in played if game.first_blood is not None]
        length = statistics.median(game.seconds / 60 for game in played)
        beside = f"first blood: {statistics.median(fights):.1f} min" if fights else ""
        yield "  median length", f"{length:.1f} min", beside, "", None
    every = [game for played in games.values() for game in played]
    faults = sum(len(game.walled_in) for game in every)
    yield "Workers walled in", str(faults), f"in {len(every)} games", "none", not faults
    yield "A tick, with the checks", f"{statistics.mean(game.tick_ms for game in every):.2f} ms", "", "", None


def _pairing(text: str) -> Pairing:
    parts = text.split(":")
    if len(parts) not in (2, 3) or not {*parts[:2]} <= {*LEVELS} or not {*parts[2:]} <= {*TERRAINS}:
        raise argparse.ArgumentTypeError(
            f"expected LEVEL:LEVEL or LEVEL:LEVEL:islands, with levels of {', '.join(LEVELS)}; not {text!r}"
        )
    return Pairing(*parts)


def _seeds(text: str) -> range:
    first, _, last = text.partition("-")
    if not first.isdecimal() or not (last or first).isdecimal() or int(last or first) < int(first):
        raise argparse.ArgumentTypeError(f"expected a seed, or the first and last as in 0-19; not {text!r}")
    return range(int(first), int(last or first) + 1)


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.skirmish", description="It exits 1 on a miss.")
    parser.add_argument("pairings", nargs="*", type=_pairing, metavar="LEVEL:LEVEL[:islands]")
    parser.add_argument("--seeds", type=_seeds, default=SEEDS, metavar="FIRST-LAST")
    parser.add_argument("--processes", type=int, choices=range(1, 257), metavar="N", help="one a core")
    chosen = parser.parse_args()
    rows = list(verdicts(season(chosen.pairings or PAIRINGS, chosen.seeds, chosen.processes)))
    for measure, ours, beside, target, holds in rows:
        print(f"{measure:32}{ours:12}{beside:24}{target:6}{'MISSED' if holds is False else ''}".rstrip())
    return int(any(holds is False for *_, holds in rows))


if __name__ == "__main__":
    sys.exit(main())
