"""When a unit thinks, and how its state machine or behaviour tree stands."""

import enum

import numpy as np

from rabble.engine import Column, Component, column


class Think(Component):
    """How often a unit looks and decides, in seconds; 0 is every tick. `due` says whether it does so now."""

    interval: Column[float] = column(0.0, dtype=np.float32, low=0, high=1e6)
    due: Column[bool] = column(False)


class BrainFSM(Component, requires=(Think,)):
    """Runs the `StateMachine` named `machine`. Assign `state` to change state.

    `entered` is the state whose entry action last ran, and `since` the tick on which it did.
    """

    machine: Column[str] = column()
    state: Column[str] = column("")
    entered: Column[str] = column("")
    since: Column[int] = column(0)


class Status(enum.IntEnum):
    """What a tree's node answers."""

    FAILURE = 0
    SUCCESS = 1
    RUNNING = 2


class BTree(Component, requires=(Think,)):
    """Runs the `BehaviourTree` named `tree`.

    `status` is the root's last answer, `running` names the action under way, and `since` is the tick on
    which that began.
    """

    tree: Column[str] = column()
    status: Column[Status] = column(Status.FAILURE)
    running: Column[str] = column("")
    since: Column[int] = column(0)
