"""Messages to state machines."""

import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rabble.engine import World
from rabble.engine.encoding import Encoder
from rabble.engine.entities import EntityIds


@dataclass
class Told:
    receivers: NDArray[np.int64]
    message: object


def tell(world: World, ids: EntityIds, message: object) -> None:
    """Send a copy of some text, or of a dataclass, to these units' state machines.

    It arrives when the machines next run, whether or not the units are due to think.
    """
    Encoder(is_input=True).encode(message, "message")
    if receivers := world.batch(ids):
        world.emit(Told(receivers.ids, copy.deepcopy(message)))
