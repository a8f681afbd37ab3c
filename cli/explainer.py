"""Plays a replay with a trace on, and words the result."""

import contextlib
import dataclasses
from typing import Any

from rabble.cli.compiling import compile_progress
from rabble.cli.exits import printable
from rabble.cli.explain import ExplainFlags
from rabble.cli.output import as_table, say
from rabble.cli.replay_openings import Opening
from rabble.cli.replayer import tell_of, try_step
from rabble.components import Archetype, BrainFSM, BTree, Faction, Position
from rabble.engine import InvalidValueError, NotFoundError, ReplayPlayer, World
from rabble.engine.files import rehearsing
from rabble.systems.explain import DecisionKind, Trace, active_parts, outlines
from rabble.systems.standard.details import point

_LISTING = "Leave out --entity to list the units."


def explain(flags: ExplainFlags) -> dict[str, Any]:
    opening = Opening(flags)
    replay = opening.replay
    if flags.tick is not None and not replay.start <= flags.tick <= replay.end:
        holder = f"the scene {opening.scene} of {flags.file}" if opening.scene else flags.file
        raise InvalidValueError(
            printable(f"--tick {flags.tick}: {holder} holds ticks {replay.start} to {replay.end}.")
        )
    with contextlib.ExitStack() as opened:
        opened.enter_context(compile_progress())
        opened.enter_context(rehearsing())  # the game is to write no files
        player = opening.start(opened)
        world = player._app.world
        trace = opened.enter_context(Trace(player._app, flags.entity)) if flags.entity else None
        existed = bool(trace and world.has(trace.entity))
        end = replay.end + bool(replay.error)
        error = _play(player, end if flags.tick is None else min(flags.tick + 1, end))
        tick = world.tick if error else max(world.tick - 1, replay.start)
        if mismatch := player.mismatch:
            say(printable(f"{mismatch} From there on, this explains another game than the recorded one."))
        if error:
            tell_of(error)
        elif trace:
            _check_entity(trace, player, tick, existed, flags.tick is not None)
        return {
            "tick": tick,
            **({"scene": opening.scene, "scenes": opening.scenes} if opening.scene else {}),
            **(_of_unit(world, trace, flags.last) if trace else {"units": _units(world)}),
            "mismatch": mismatch and {"tick": mismatch.tick, "parts": list(mismatch.parts)},
            "error": error and f"{type(error).__name__}: {error}",
        }


def _play(player: ReplayPlayer, end: int) -> Exception | None:
    while player._app.world.tick < end:
        if error := try_step(player._app):
            return error
    return None


def _check_entity(trace: Trace, player: ReplayPlayer, tick: int, existed: bool, is_tick_given: bool) -> None:
    world, entity, decisions = player._app.world, trace.entity, trace.decisions
    if not (existed or decisions):
        if entity < world._link.counter.next_id:
            raise NotFoundError(
                f"Entity {entity} was gone before the replay began, or as soon as it came. {_LISTING}"
            )
        while not world.has(entity) and world.tick < player.replay.end:
            player._app.step()
        if born := trace.decisions:
            raise NotFoundError(
                f"Entity {entity} is not born yet at tick {tick}. It is born in tick {born[0].tick}."
            )
        raise NotFoundError(f"There is no entity {entity} in this replay. {_LISTING}")
    of_life = (DecisionKind.BIRTH, DecisionKind.DEATH)
    had_brain = any(each.kind not in of_life or each.brain for each in decisions)
    if not (had_brain or outlines(world, entity)):
        raise InvalidValueError(f"Entity {entity} has no brain, so it decides nothing. {_LISTING}")
    if is_tick_given and not world.has(entity) and (last := decisions[-1]).tick < tick:
        raise NotFoundError(
            printable(
                f"Entity {entity} is gone at tick {tick}. In tick {last.tick} it {last.words}. "
                f"Try --tick {last.tick}."
            )
        )


def _units(world: World) -> list[dict[str, Any]]:
    return [_summary(world, each) for each in sorted({*world.query(BrainFSM), *world.query(BTree)})]


def _summary(world: World, entity: int) -> dict[str, Any]:
    kind, side, place = (
        world.try_get(entity, Archetype),
        world.try_get(entity, Faction),
        world.try_get(entity, Position),
    )
    brains, active = outlines(world, entity), set(active_parts(world, entity))
    parts = [part for brain in brains for part in brain.walk() if part.key in active]
    return {
        "entity": entity,
        "exists": world.has(entity),
        "archetype": kind and kind.name,
        "faction": side and side.name,
        "position": place and list(place.xy),
        "brains": [brain.key for brain in brains],
        "doing": [part.label for part in parts if part.kind in ("state", "action", "wait", "runmachine")],
    }


def _of_unit(world: World, trace: Trace, last: int) -> dict[str, Any]:
    decisions = trace.decisions
    return _summary(world, trace.entity) | {
        "earlier": max(len(decisions) - last, 0),
        "decisions": [{**dataclasses.asdict(each), "text": str(each)} for each in decisions[-last:]],
        "why_not": [{**dataclasses.asdict(each), "text": str(each)} for each in trace.why_not()],
        "choices": {name: _finite(dataclasses.asdict(each)) for name, each in trace.choices.items()},
    }


def _finite(scores: dict[str, Any]) -> dict[str, Any]:
    """JSON has no infinity, which a distance may be."""
    inputs = {name: value if abs(value) < float("inf") else None for name, value in scores["inputs"].items()}
    return scores | {"inputs": inputs}


def in_words(result: dict[str, Any]) -> str:
    when = f"tick {result['tick']}"
    if "scene" in result:
        when += printable(f" of the scene {result['scene']} (the replay has {', '.join(result['scenes'])})")
    if "units" in result:
        if not result["units"]:
            return f"No entity has a brain at {when}."
        heading = ["entity", "archetype", "faction", "position", "brain", "doing"]
        return f"The units at {when}:\n{as_table([heading, *map(_row, result['units'])])}"
    entity, archetype, faction, place, brain, doing = _row(result)
    facts = ", ".join(filter(None, [archetype, faction, brain, place and f"at {place}"]))
    lines = [f"Entity {entity} at {when}: {facts if result['exists'] else 'gone'}", ""]
    if result["earlier"]:
        lines.append(f"({result['earlier']} earlier; --last shows more)")
    lines += [each["text"] for each in result["decisions"]] or [
        "It has changed nothing since the replay began."
    ]
    lines += ["", f"Now: {doing or 'nothing'}"] if brain else []
    lines += [f"  {each['text']}" for each in result["why_not"]]
    for name, choice in result["choices"].items():
        scores = ", ".join(f"{option} {score:.2f}" for option, score in choice["scores"].items())
        lines.append(f"Scores of {name} in tick {choice['tick']}: {scores}")
    return "\n".join(map(printable, lines))


def _row(unit: dict[str, Any]) -> list[str]:
    place = point(unit["position"]) if unit["position"] else ""
    names = unit["archetype"] or "", unit["faction"] or ""
    return [str(unit["entity"]), *names, place, " and ".join(unit["brains"]), " / ".join(unit["doing"])]
