"""When a unit thinks, and how its state machine or behaviour tree stands."""

import enum

import numpy as np

from rabble.components.declaring import amount32
from rabble.engine import NO_ENTITY, Column, Component, Entity, column


class Think(Component):
    """How often a unit looks and decides, in seconds; 0 is every tick. `due` says whether it does so now."""

    interval: Column[float] = amount32(0.0, high=1e6)
    due: Column[bool] = column(False)  # to read
    sender: Column[Entity] = column(NO_ENTITY)  # to read: who sent its last message
    group_size: Column[int] = column(
        1, dtype=np.int16, low=1
    )  # so many, with ids in a row, share their turns


class BrainFSM(Component, requires=(Think,)):
    """Runs the `StateMachine` named `machine`. Assign `state` to change state; "" is the machine's first."""

    machine: Column[str] = column()
    state: Column[str] = column("")
    since_tick: Column[int] = column(0)  # to read: when it entered its state
    # Written by the decision system: the state whose entry action last ran, and when.
    entered: Column[str] = column("", internal=True)  # the state whose entry action last ran
    entered_machine: Column[str] = column("", internal=True)


class Status(enum.IntEnum):
    """What a tree's node answers."""

    FAILURE = 0
    SUCCESS = 1
    RUNNING = 2


class BTree(Component, requires=(Think,)):
    """Runs the `BehaviourTree` named `tree`."""

    tree: Column[str] = column()
    status: Column[Status] = column(Status.FAILURE)  # to read: the root's last answer
    running: Column[str] = column("")  # to read: the name of the first leaf under way
    since_tick: Column[int] = column(0)  # to read: when that began
    running_tree: Column[str] = column("", internal=True)
