"""Prints each target beside its peer. `python dev.py bench [PART ...]` runs it; it exits 1 on a miss."""

import argparse
import functools
import importlib
import sys
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.table import Table

from benchmarks.rows import Row, faster, within


@functools.cache
def marching() -> tuple[float, float]:
    from benchmarks import crowds

    return crowds.march()


def crowds() -> Iterator[Row]:
    from benchmarks import crowds

    march, do_step = marching()
    yield faster("March, 10,000 units", march, "pyrvo", do_step, 6)
    small, battle, large, huge, peer = crowds.battles()
    median = battle["median"]
    yield faster("Battle, 10,000 units", median, "pyrvo", peer["median"], 5)
    yield within("  its p99", battle["p99"], "median", median, 3)
    yield within("Battle, 50,000 units", large["median"], "10,000:", median, 6.5)
    kilobytes = crowds.bytes_a_unit(50_000) / 1000
    yield Row("  its memory", f"{kilobytes:.2f} KB a unit", "", "", "at most 4 KB", kilobytes <= 4)
    yield within("Battle, 100,000 units", huge["median"], "10,000:", median, None)
    yield within("  its p99", huge["p99"], "median", huge["median"], None)
    yield within("Battle, 200 units", small["median"], "10,000:", median, 1 / 5)
    yield within("One raw esper change", crowds.raw_change(), "pyrvo", do_step, 1 / 3)


def saves() -> Iterator[Row]:
    from benchmarks import crowds

    do_step, found = marching()[1], crowds.saving()
    yield within(f"Snapshot, {found['snapshot MB']:.1f} MB", found["snapshot"], "pyrvo", do_step, 1)
    yield within("Restore, a second back", found["restore"], "pyrvo", do_step, 1)
    yield within(f"Save, {found['save MB']:.2f} MB", found["save"], "pyrvo", do_step, 10)
    yield within("Load", found["load"], "pyrvo", do_step, None)
    yield within("A tick while recording", found["recorded tick"], "without:", found["tick"], None)


def sprites() -> Iterator[Row]:
    from benchmarks import sprites

    found = sprites.measure()
    yield faster("Frame, 10,000 sprites", found["rabble_ms"], "arcade", found["arcade_ms"], sprites.TARGET)
    yield faster("  moved by a batch", found["batched_ms"], "arcade", found["arcade_ms"], sprites.TARGET)


def launch() -> Iterator[Row]:
    from benchmarks import launch

    found = launch.measure()
    for measure, seconds, target in (
        ("Launch to first frame", found["launch_s"], found["target_s"]),
        ("  the first time", found["first_launch_s"], found["first_target_s"]),
    ):
        yield Row(measure, f"{seconds:.1f} s", "", "", f"about {target:g} s", seconds <= 1.1 * target)


def paths() -> Iterator[Row]:
    from benchmarks import published_paths

    for method in published_paths.OPTIMAL_METHODS:
        if not (results := published_paths.measure(method=method)):
            return
        total, wrong = sum(each.scenarios for each in results), sum(len(each.wrong) for each in results)
        yield Row(
            f"Published lengths, {method}", f"{total - wrong:,} right", f"of {total:,}", "", "all", not wrong
        )


def searches() -> Iterator[Row]:
    from benchmarks import searches

    if not (results := searches.measure()):
        return
    for measure, name, peer, target in searches.RACES:
        ours, theirs = searches.mean_times(results, name)
        shown = (f"{ours:.3f} ms", f"{peer} {theirs:.2f} ms", f"{theirs / ours:.1f}x faster")
        yield Row(measure, *shown, f"{target:g}x", theirs / ours >= target)
    wrong = sum(each.wrong for each in results)
    yield Row("  costs unlike the peer's", str(wrong), "", "", "none", not wrong)
    default, a_star = searches.mean_times(results, "edited")
    yield within("An edit and a path", default, "by A*:", a_star, None)
    excess = searches.smoothed_excess(results)
    yield Row("Smoothed hierarchical path", f"{excess:+.1%}", "optimal", "", "at most +3%", excess <= 0.03)
    largest = max(results, key=lambda each: each.cells)
    for table, (ms, megabytes) in largest.prepared.items():
        yield Row(f"{largest.name}: {table}", f"{ms:.1f} ms", "", f"{megabytes:.1f} MB", "", None)


def journeys() -> Iterator[Row]:
    from benchmarks import journeys

    if (found := journeys.measure()) is None:
        return
    start = found.seconds_to_start
    yield Row("1,000 goals: all under way", f"{start:.2f} s", "", "", "within 1 s", start <= 1)
    yield within("  the slowest tick", found.slowest_tick, "median", found.median_tick, 5)
    shown = (f"{found.walks.mean():.3f}", "best path: 1", f"{found.walks.max():.3f} at worst")
    yield Row("  the length of a walk", *shown, "", None)
    yield within("A door, on the grid", found.door, "rebuild", found.rebuild, 1 / 20)
    yield within("  the slowest of them", found.slowest_door, "rebuild", found.rebuild, 1 / 20)
    yield within("  new routes for 1,000 units", found.door_ticks, "all anew", found.all_routes, None)


def following() -> Iterator[Row]:
    from benchmarks import following

    if not (found := following.measure()):
        return
    for kind in ("mesh", "graph"):
        yield within(f"A door in Aurora's {kind}", found[f"{kind} door"], "all of it:", found[kind], 1 / 20)
    yield within("  a door among 200 others", found["crowded door"], "the mesh:", found["mesh"], 1 / 20)
    yield within("March of 1,000 on the mesh", found["march"], "steering:", found["steering"], None)
    yield within("  its slowest tick", found["slowest"], "median", found["march"], None)
    for measure, key in (("  all have a path after", "one goal"), ("  with 1,000 goals", "many goals")):
        yield Row(measure, f"{found[key]:.2f} s of game time", "", "", "", None)


def scenes() -> Iterator[Row]:
    from benchmarks import scenes

    for name, make in scenes.SCENES.items():
        scene, ours, peer = make(0), scenes.measure("rabble", name), scenes.measure("pyrvo", name)
        shown = (f"{ours.arrived:.1%}", f"pyrvo {peer.arrived:.1%}", "")
        yield Row(f"{name.capitalize()}: arrived", *shown, "as many", ours.arrived >= peer.arrived)
        took, peer_took = (
            f"{each.seconds:.1f} s" if each.seconds <= scene.limit else f"over {scene.limit} s"
            for each in (ours, peer)
        )
        shown = ("  the last of them after", took, f"pyrvo {peer_took}")
        if scene.shapes or scene.has_leader:  # no race, since only Rabble's keep together
            yield Row(*shown, "its agents go singly", "", None)
        else:
            yield Row(*shown, "", "as soon", ours.seconds <= min(peer.seconds, scene.limit))
        if name == "circle":
            ratio = ours.seconds / scene.straight_time
            shown = (took, f"straight: {scene.straight_time:.1f} s", f"{ratio:.2f}x as long")
            yield Row("  beside a straight walk", *shown, "at most 2x", ratio <= 2)
        shown = (f"{ours.overlap:.3f}", f"pyrvo {peer.overlap:.3f}", "")
        yield Row("  worst overlap, in diameters", *shown, "under 0.25", ours.overlap < 0.25)


def armies() -> Iterator[Row]:
    from benchmarks import armies

    for path in sorted(armies.MAPS.glob("*.map")):
        found = armies.cross(path)
        shown = (f"{found.seconds:.0f} s", f"allowed {found.allowed:.0f} s", f"{found.arrived:.1%} arrived")
        yield Row(f"{found.units:,} cross {found.name}", *shown, "99%", found.arrived >= armies.SHARE)


def brains() -> Iterator[Row]:
    from benchmarks import brains

    for measure, (ours, theirs), peer, target in (
        ("Tree, 1,000 units", brains.trees(1000, one_by_one=False), "py_trees", 50),
        ("  with one-unit leaves", brains.trees(1000, one_by_one=True), "py_trees", 5),
        ("Tree, 1 unit", brains.trees(1, one_by_one=False), "py_trees", 1),
        ("  with one-unit leaves", brains.trees(1, one_by_one=True), "py_trees", 1),
        ("Machine, 1,000 units", brains.machines(1000), "transitions", 30),
    ):
        shown = (f"{ours:.3f} ms", f"{peer} {theirs:.3f} ms", f"{theirs / ours:.1f}x faster")
        yield Row(measure, *shown, f"{target}x", theirs / ours >= target)


def cover() -> Iterator[Row]:
    from benchmarks import cover

    wandering, found = cover.measure()
    for word, (worst, served_after) in found.items():
        yield within(f"Worst tick, 1,000 {word}", worst, "wander:", wandering.worst_ms, 2)
        waited = f"over {cover.TICKS}" if served_after is None else served_after
        yield Row("  all answered after", f"{waited} ticks", "", "", "", None)


def fog() -> Iterator[Row]:
    import numpy as np

    from benchmarks import fog

    times = fog.measure()
    tick = float(np.mean(times["tick"]))
    for name in ("fog", "influence"):
        yield within(
            f"{name.capitalize()}, 2,000 units", float(np.mean(times[name])), "tick:", tick, fog.SHARE
        )
        yield within("  its p99", float(np.percentile(times[name], 99)), "tick:", tick, fog.SPIKE)
    yield Row("The fog's picture, a frame", f"{np.mean(times['frame']):.2f} ms", "", "", "", None)
    for side in (128, 512):
        yield Row(
            f"Influence after a new wall, {side} x {side}", f"{fog.new_wall(side):.1f} ms", "", "", "", None
        )


def terrain() -> Iterator[Row]:
    from benchmarks import terrain

    took = terrain.skirmish_map()
    yield Row("Analysis of a skirmish map", f"{took:.0f} ms", "", "", "under 500 ms", took < 500)
    seconds, tiled, whole = terrain.large_map()
    yield Row("  of 2,048 x 2,048 cells", f"{seconds:.1f} s", "", "", "", None)
    shown = (f"{tiled:.0f} bytes a cell", f"in one piece: {whole:.0f}", f"{tiled / whole:.2f}x as much")
    yield Row("  its memory", *shown, "at most 0.5x", tiled <= whole / 2)
    if terrain.MAPS.is_dir():
        for name in ("Aftershock", "Aurora", "16room_000"):
            ours, transform = terrain.public_map(name)
            yield within(f"  of {name}", ours, "scipy's distances", transform, None)
        there, found, false = terrain.doors()
        yield Row(
            "  its doors", f"{found:,} found", f"of {there:,}", f"{false} false", "95%", found >= 0.95 * there
        )


def zombies() -> Iterator[Row]:
    from benchmarks import zombies

    found = zombies.measure()
    strong, weak, fixed = found["strong"], found["weak"], found["fixed"]
    ours, theirs = (f"{min(each.levels):.2f} to {max(each.levels):.2f}" for each in (strong, weak))
    yield Row(
        "Level of a strong bot", ours, f"weak: {theirs}", "", "higher", min(strong.levels) > max(weak.levels)
    )
    for measure, games in (
        ("Weak bot: seconds a death", weak),
        ("  from the strong one's level", found["eased"]),
    ):
        ratio = games.seconds_a_death / fixed.seconds_a_death
        shown = (
            f"{games.seconds_a_death:.0f} s",
            f"held there: {fixed.seconds_a_death:.0f} s",
            f"{ratio:.1f}x",
        )
        yield Row(measure, *shown, "longer", ratio > 1)
    for name, games in found.items():
        yield Row(f"Games won: {name}", f"{games.won} of {games.games}", "", "", "", None)


def arena() -> Iterator[Row]:
    from benchmarks import arena

    outcomes, referee = arena.season()
    for (difficulty, skill), counts in outcomes.items():
        shown = f"{counts['won']} won, {counts['lost']} lost", f"of {counts.total()}"
        yield Row(f"Arena: {difficulty}, skill {skill:g}", *shown, "", "all end", not counts[None])
    missed = [part for parts in referee.coverage.missed().values() for part in parts]
    for measure, faults, beside in (
        ("  bad spawns", referee.bad_spawns, f"of {referee.spawns.total():,}"),
        ("  more attackers than tokens", referee.token_faults, f"{referee.full_pools.total():,} full pools"),
        ("  states and leaves missed", missed, ""),
    ):
        yield Row(measure, str(len(faults)), beside, "", "none", not faults)


def keycard() -> Iterator[Row]:
    from benchmarks import keycard

    found, games = keycard.measure(), len(keycard.SEEDS)
    shown = (str(found.learning), f"at random {found.random}", f"{found.ratio} times")
    yield Row("Director's damage per point", *shown, "more", found.ratio.low > 1)
    yield Row(
        "  games that the bot won", f"{found.won[0]} of {games}", f"at random {found.won[1]}", "", "", None
    )


def skirmish() -> Iterator[Row]:
    from benchmarks import skirmish

    for measure, ours, beside, target, holds in skirmish.verdicts(skirmish.season()):
        yield Row(measure, ours, beside, "", target, holds)


def strategy() -> Iterator[Row]:
    import numpy as np

    from benchmarks import strategy

    found = strategy.measure()
    mean, median, spent = found.ticks.mean(), float(np.median(found.ticks)), found.strategy
    yield within("Strategy, 2,000 units", spent.mean(), "the tick:", mean, strategy.SHARE)
    for label, part in found.parts.items():
        yield within(f"  {label}", part.mean(), "the tick:", mean, None)
    yield within("  in its worst tick", spent.max(), "median tick:", median, strategy.SPIKE)
    yield within("  the worst tick", found.ticks.max(), "less strategy:", (found.ticks - spent).max(), None)


def inspector() -> Iterator[Row]:
    from benchmarks import inspector

    found = inspector.measure()
    never = found["never"]
    yield within("Battle, inspector closed again", found["closed"], "never opened:", never, inspector.NOISE)
    yield within("  tracing, with history", found["tracing"], "never opened:", never, inspector.TARGET)
    yield Row("  its history", f"{found['kept seconds']:.0f} s", "", f"{found['kept MB']:.0f} MB", "", None)
    yield Row("A jump in time, 2,000 units", f"{found['jump']:.0f} ms", "", "", "", None)
    yield Row("  a tick back", f"{found['step back']:.0f} ms", "", "", "", None)


def rows_of(module: str) -> Iterator[Row]:
    yield from importlib.import_module(f"benchmarks.{module}").rows()


PLAYING = (
    "racing",
    "driving",
    "rewards",
    "evolution",
    "sweeps",
    "agents",
    "vgdl_games",
    "vgdl_design",
    "soak",
    "fuzz",
)
PARTS: dict[str, Callable[[], Iterator[Row]]] = {
    part.__name__: part
    for part in (
        crowds,
        saves,
        sprites,
        launch,
        paths,
        searches,
        journeys,
        following,
        scenes,
        armies,
        brains,
        cover,
        strategy,
        fog,
        terrain,
        inspector,
        zombies,
        arena,
        keycard,
        skirmish,
    )
} | {name: functools.partial(rows_of, name) for name in ("neural", "environments", "vgdl", *PLAYING)}
# These play many whole games, and run only when named.
SLOW = {"arena", "keycard", "skirmish", "zombies", *PLAYING}


def main() -> int:
    parser = argparse.ArgumentParser("python dev.py bench", description="Run it with nothing else busy.")
    parser.add_argument(
        "parts",
        nargs="*",
        metavar="PART",
        help=f"any of {', '.join(PARTS)}; by default all but {', '.join(sorted(SLOW))}",
    )
    names = parser.parse_args().parts or [name for name in PARTS if name not in SLOW]
    if unknown := [name for name in names if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]!r}. The parts are {', '.join(PARTS)}.")
    table = Table("Measure", "Rabble", "Beside", "Result", "Target", "", box=None)
    missed = False
    for name in names:
        print(f"Measuring {name}...", file=sys.stderr, flush=True)
        for *cells, holds in PARTS[name]():
            table.add_row(*cells, {True: "[green]holds", False: "[red]MISSED", None: ""}[holds])
            missed |= holds is not None and not holds
    Console(width=120).print(table)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
