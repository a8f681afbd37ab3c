"""Decision: state machines and behaviour trees, run on batches of units."""

from rabble.components import Status
from rabble.systems.callbacks import Effect, Question
from rabble.systems.decision.deciding import in_state
from rabble.systems.decision.machines import RunMachine, State, StateMachine, Transition
from rabble.systems.decision.messages import tell, tell_nearby
from rabble.systems.decision.plugin import add_brains, decision_plugin
from rabble.systems.decision.trees import (
    Action,
    BehaviourTree,
    Condition,
    Cooldown,
    Do,
    Inverter,
    Node,
    Parallel,
    Received,
    Repeat,
    Retry,
    Selector,
    Sequence,
    Subtree,
    Switch,
    Timeout,
    Wait,
)
from rabble.systems.unit import Unit

__all__ = [
    "Action",
    "BehaviourTree",
    "Condition",
    "Cooldown",
    "Do",
    "Effect",
    "Inverter",
    "Node",
    "Parallel",
    "Question",
    "Received",
    "Repeat",
    "Retry",
    "RunMachine",
    "Selector",
    "Sequence",
    "State",
    "StateMachine",
    "Status",
    "Subtree",
    "Switch",
    "Timeout",
    "Transition",
    "Unit",
    "Wait",
    "add_brains",
    "decision_plugin",
    "in_state",
    "tell",
    "tell_nearby",
]
