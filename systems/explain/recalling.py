"""Any unit after the fact: the past is played again, with a trace on."""

import numpy as np

from rabble.engine import History, InvalidValueError, ReplayPlayer
from rabble.engine.files import rehearsing
from rabble.engine.saving.decoding import decode
from rabble.engine.saving.timeline import Timeline
from rabble.systems.explain.listening import unheard
from rabble.systems.explain.tracing import Trace


def recall(
    past: History | Timeline | ReplayPlayer, entity: int, tick: int | None = None, *, ticks: int = 300
) -> Trace:
    """A closed trace of the last `ticks` ticks up to and with `tick`, by default the one that has just run.

    The game ends up where it was.
    """
    if not isinstance(past, History | Timeline | ReplayPlayer):
        raise TypeError(f"recall: expected a History, a Timeline or a replay's player, got {past!r:.60}")
    app, now = past._app, past._app.world.tick
    app._check_not_stepping("recall")
    if isinstance(past, ReplayPlayer):
        first, end = past.replay.start, past.replay.end
    else:
        first, end = past.earliest, past.latest if isinstance(past, Timeline) else now
    tick = now - 1 if tick is None else tick
    if not isinstance(tick, int | np.integer) or not first <= tick < end:
        held = f"a tick from {first} to {end - 1}" if end > first else "a past in which a tick has run"
        raise InvalidValueError(f"recall: expected {held}, got {tick!r:.60}")
    if not isinstance(ticks, int | np.integer) or ticks < 1:
        raise InvalidValueError(f"recall: expected ticks= to be a whole number, 1 or more, got {ticks!r:.60}")
    start = max(first, tick + 1 - ticks)
    Trace(app, entity).close()  # refuses what is no id, before the game is moved
    with unheard(app):
        if isinstance(past, History):
            return _from_history(past, entity, start, tick + 1)
        try:
            with rehearsing():
                past.seek(start)
            with past._unseen() if isinstance(past, Timeline) else rehearsing(), Trace(app, entity) as trace:
                app.step(tick + 1 - start)
        finally:
            with rehearsing():
                past.seek(now)
    return trace


def _from_history(history: History, entity: int, start: int, end: int) -> Trace:
    """Unlike a rewind, this keeps what came later, and no recording hears of it."""
    app = history._app
    if history not in app._watchers:
        raise InvalidValueError("recall: this History is closed")
    present, watchers, frames = app.snapshot(), app._watchers, history._frames
    app._watchers = []
    try:
        with rehearsing():
            app.restore(frame := frames.kept[frames.count_up_to(start) - 1])
            later, trace = {each.tick: each for each in frames.kept if each.tick > frame.tick}, None
            for at in range(frame.tick, end):
                trace = trace or (Trace(app, entity) if at == start else None)
                app.world._commands.extend(map(decode, history._commands.get(at, [])))
                app.step()
                if at + 1 in later and at + 1 < end:  # it may hold a change that no command repeats
                    with unheard(app):
                        app.restore(later[at + 1])
            assert trace
            trace.close()
    finally:
        for each in list(app._watchers):
            each.close()
        app.restore(present)
        app._watchers = watchers
    return trace
