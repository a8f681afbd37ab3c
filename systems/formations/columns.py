"""The columns and working arrays that the kernels of a tick are given."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rabble.components import Destination, Facing, Formation, InFormation, Position, Steering
from rabble.engine import Column

Bools = NDArray[np.bool_]
Codes = NDArray[np.int32]
Doubles = NDArray[np.float64]
Floats = NDArray[np.float32]
Longs = NDArray[np.int64]

# Worked out for each group: its pace, the seconds that its last member still needs, whether any is out of
# order, their mean lag, how many can walk, its full stride and turn, and the part of those that it makes.
# Last, whether any member has more to do than stand.
SUM_FIELDS = 9
PACE, NEEDS, MUDDLED, LAG, COUNT, STEP, TURN, PART, ASTIR = range(SUM_FIELDS)
# A member's acceleration, its rate of turn, and how far off it may have to settle because it turns badly.
BRAKES, TURNS, LEEWAY = range(3)


class Groups(NamedTuple):
    """Columns of `Formation`."""

    anchor: Doubles
    heading: Doubles
    facing: Doubles
    status: Codes
    plan_tick: Longs
    size: Longs
    spacing: Doubles
    extent: Doubles
    reachable: Bools
    marching: Bools
    first: Longs
    last: Longs
    progress: Doubles
    finish: Doubles
    twist: Doubles
    last_twist: Doubles
    wheel_from: Doubles
    waiting: Bools


class Members(NamedTuple):
    xy: Floats
    angle: Floats
    radius: Floats
    max_speed: Floats
    turn_rate: Floats
    strain: Floats
    pace: Floats
    target: Floats
    mode: Codes
    goal: Floats
    within: Floats
    status: Codes
    recheck_tick: Longs
    # The rest are columns of `InFormation`.
    slot: Doubles
    place: Doubles
    offset: Doubles
    duty: Codes
    duty_tick: Longs
    rest: Doubles
    returns: Longs
    own_pace: Floats
    set_pace: Floats
    bypass: Codes
    via: Doubles
    aimed: Bools
    aim: Floats


GROUPS: tuple[Column[Any], ...] = tuple(getattr(Formation, name) for name in Groups._fields)
MEMBERS: tuple[Column[Any], ...] = (
    *(Position.xy, Facing.angle, Steering.radius, Steering.max_speed, Steering.turn_rate, Steering.strain),
    *(Steering.pace, Steering.target, Steering.mode),
    *(Destination.goal, Destination.within, Destination.status, Destination.recheck_tick),
    *(getattr(InFormation, name) for name in Members._fields[Members._fields.index("slot") :]),
)
