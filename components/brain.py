"""When a unit thinks, and how its state machine or behaviour tree stands."""

import enum

import numpy as np

from rabble.engine import NO_ENTITY, Column, Component, Entity, column


class Think(Component):
    """How often a unit looks and decides, in seconds; 0 is every tick. `due` says whether it does so now."""

    interval: Column[float] = column(0.0, dtype=np.float32, low=0, high=1e6)
    due: Column[bool] = column(False)
    sender: Column[Entity] = column(NO_ENTITY)  # of the last message


class BrainFSM(Component, requires=(Think,)):
    """Runs the `StateMachine` named `machine`. Assign `state` to change state; "" is the machine's first."""

    machine: Column[str] = column()
    state: Column[str] = column("")
    # Written by the decision system: the state whose entry action last ran, and when.
    entered: Column[str] = column("")
    entered_machine: Column[str] = column("")
    since: Column[int] = column(0)


class Status(enum.IntEnum):
    """What a tree's node answers."""

    FAILURE = 0
    SUCCESS = 1
    RUNNING = 2


class BTree(Component, requires=(Think,)):
    """Runs the `BehaviourTree` named `tree`."""

    tree: Column[str] = column()
    # Written by the decision system: the root's last answer, the action under way, and when that began.
    status: Column[Status] = column(Status.FAILURE)
    running: Column[str] = column("")
    running_tree: Column[str] = column("")
    since: Column[int] = column(0)
