"""The decision plugin, and how brains are given to it."""

from typing import Any

from rabble.components import BrainFSM, BTree
from rabble.engine import App, InvalidValueError, Phase
from rabble.systems.decision.library import Brains
from rabble.systems.decision.machines import StateMachine
from rabble.systems.decision.run_machines import exit_states, run_machines
from rabble.systems.decision.run_trees import halt_actions, run_trees
from rabble.systems.decision.saved_names import update_names
from rabble.systems.decision.trees import BehaviourTree
from rabble.systems.thinking import thinking_plugin


def decision_plugin(app: App) -> None:
    """Runs each `BrainFSM`, and then each `BTree`."""
    app.require(thinking_plugin)
    app.add_resource(Brains(app.world), transient=True)
    app.add_system(run_machines, phase=Phase.DECISION, label="decision")
    app.add_system(run_trees, phase=Phase.DECISION, label="decision")
    app.on_remove(BrainFSM, exit_states)
    app.on_remove(BTree, halt_actions)
    app.on_load(update_names)


def add_brains(app: App, *brains: StateMachine | BehaviourTree) -> None:
    """Make machines and trees known by their names. This adds `decision_plugin` unless it is there."""
    app.require(decision_plugin)
    library = app.world.resource(Brains)
    for brain in brains:
        if not isinstance(brain, StateMachine | BehaviourTree):
            raise TypeError(f"add_brains: expected a StateMachine or a BehaviourTree, got {brain!r:.60}")
        shelf: dict[str, Any] = library.machines if isinstance(brain, StateMachine) else library.trees
        if shelf.setdefault(brain.name, brain) is not brain:
            raise InvalidValueError(f"There is already a {type(brain).__name__} named {brain.name!r}")
        library.tabulate(app.world)
