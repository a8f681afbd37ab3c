"""Controllers: small behaviours that a brain attaches, and that run side by side every tick."""

from rabble.systems.controllers.aiming import lead_point
from rabble.systems.controllers.plugin import add_controller, controllers_plugin
from rabble.systems.controllers.sets import attach, detach, pop, push
from rabble.systems.controllers.vocabulary import (
    attach_controllers,
    controller_running,
    detach_controllers,
    pop_controllers,
    push_controllers,
    run_controller,
)

__all__ = [
    "add_controller",
    "attach",
    "attach_controllers",
    "controller_running",
    "controllers_plugin",
    "detach",
    "detach_controllers",
    "lead_point",
    "pop",
    "pop_controllers",
    "push",
    "push_controllers",
    "run_controller",
]
