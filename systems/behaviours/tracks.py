"""Path following: a unit heads for a point that moves along its track, and keeps `lookahead` before it."""

import numpy as np

from rabble.components import Agility, FollowTrack
from rabble.engine import NotFoundError
from rabble.engine.errors import suggest
from rabble.systems.behaviours.settling import settled
from rabble.systems.behaviours.state import Tracks
from rabble.systems.behaviours.wishes import TINY, Movers, Numbers, Wishes, dot, toward
from rabble.systems.steering.limits import GRIP

PAIRS = 1 << 18  # of a unit and a segment, measured at once


def follow_track(units: Movers) -> Wishes:
    world, codes = units.world, units[FollowTrack.track]
    tracks = world.resource(Tracks)
    named, numbers = codes != world.code(""), _numbers(units, tracks, codes)
    if not named.any():
        units[FollowTrack.joined] = codes
        return Wishes(units.xy * 0, 0.0)
    line = np.ascontiguousarray(tracks.points).view(np.complex128)[:, 0]
    # The tracks lie end to end on one scale, a cell apart, so that one interpolation serves them all.
    steps = abs(np.diff(line, prepend=line[0]))
    steps[tracks.starts[:-1]] = 1
    marks = np.cumsum(steps)
    start = marks[tracks.starts[numbers]]
    length, closed = marks[tracks.starts[numbers + 1] - 1] - start, tracks.closed[numbers]

    joined = units[FollowTrack.joined]
    along = np.where((joined == codes) | (joined == world.code("")), units[FollowTrack.along], -1)
    joining = (along < 0) & named
    for number in np.unique(numbers[joining]).tolist():
        picks, span = (joining & (numbers == number)).nonzero()[0], slice(*tracks.starts[number : number + 2])
        along[picks] = _nearest(units.xy[picks], line[span], marks[span]) - start[picks]

    agile = world.present(Agility).take(units.rows)
    circle = np.where(agile, units[Agility.turn_radius], 0)
    lookahead = np.maximum(np.maximum(units[FollowTrack.lookahead], 1.5 * circle), 2 * world.dt * units.top)
    along = np.clip(along, 0, length)
    along += np.maximum(lookahead - abs(np.interp(start + along, marks, line) - units.xy), 0)
    along = np.where(closed, along % np.maximum(length, TINY), np.minimum(along, length))
    aim = np.interp(start + along, marks, line)
    distance, left = abs(aim - units.xy), np.where(closed & (length > 0), np.inf, length - along)

    arrived = units[FollowTrack.arrived] & (left == 0) & ~joining
    if (left < np.inf).any():
        end = line[tracks.starts[numbers + 1] - 1]
        # A group packs round the end, but nobody stops where the track only passes near it.
        arrived |= settled(units, end, 0.1, arrived) & (left <= 1.5 * abs(end - units.xy))
    units[FollowTrack.along], units[FollowTrack.joined] = np.where(named, along, -1), codes
    units[FollowTrack.arrived] = arrived & named
    speed = units.stoppable(distance + np.minimum(left, 1e6))
    if agile.any():  # it looks as far again for a bend, and slows to what that allows
        grip = GRIP * GRIP * np.where(agile, np.minimum(units[Agility.acceleration], 1e6), 1e6)
        span = lookahead + units.top**2 / (4 * grip)
        later = np.where(closed, (along + span) % np.maximum(length, TINY), np.minimum(along + span, length))
        turn = (np.interp(start + later, marks, line) - aim) * np.conj(aim - units.xy)
        bend = np.maximum(lookahead / np.maximum(abs(np.angle(turn + TINY)), 1e-6), circle)
        turning = np.minimum(np.sqrt(grip * bend), GRIP * bend * units[Agility.turn_rate])
        speed = np.where(agile, np.minimum(speed, turning), speed)
    return Wishes(toward(aim - units.xy, speed), named & ~arrived, distance)


def _numbers(units: Movers, tracks: Tracks, codes: Numbers) -> Numbers:
    """The number of each unit's track, or 0 for one that names none."""
    world = units.world
    known = [world.code(name) for name in ("", *tracks.names)]
    table = np.full(len(world.names), -1)
    table[known] = [0, *range(len(tracks.names))]
    numbers: Numbers = table.take(codes)
    if numbers.min() < 0:
        name = world.names[codes[numbers.argmin()]]
        raise NotFoundError(
            f"Entity {units.units.ids[numbers.argmin()]} follows the track {name!r}, which set_track was not "
            f"given. {suggest(name, tracks.names)}"
        )
    return numbers


def _nearest(places: Numbers, line: Numbers, marks: Numbers) -> Numbers:
    """The mark of the point on the line that is nearest to each place."""
    spans, found = np.diff(line, append=line[-1]), []
    for some in np.array_split(places, 1 + len(places) * len(line) // PAIRS):
        offsets = some[:, None] - line
        parts = np.clip(dot(offsets, spans) / np.maximum(dot(spans, spans), TINY), 0, 1)
        best = abs(offsets - parts * spans).argmin(axis=1)
        found.append(marks[best] + parts[np.arange(len(some)), best] * abs(spans[best]))
    return np.concatenate(found)
