"""Decision: state machines and behaviour trees, run on batches of units."""

from rabble.components import Status
from rabble.systems.decision.machines import State, StateMachine, Transition
from rabble.systems.decision.messages import tell
from rabble.systems.decision.plugin import add_brains, decision_plugin
from rabble.systems.decision.trees import Action, BehaviourTree, Condition, Selector, Sequence

__all__ = [
    "Action",
    "BehaviourTree",
    "Condition",
    "Selector",
    "Sequence",
    "State",
    "StateMachine",
    "Status",
    "Transition",
    "add_brains",
    "decision_plugin",
    "tell",
]
