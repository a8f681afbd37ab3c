"""The built-in features. Each subpackage has its plugin, its systems and its algorithms."""

import importlib

from rabble.engine import Plugin

__all__ = ["default_plugins"]

_FEATURES = ("perception", "decision", "navigation", "steering", "combat", "animation", "rendering")


def default_plugins() -> list[Plugin]:
    modules = {name: importlib.import_module(f"rabble.systems.{name}") for name in _FEATURES}
    return [
        getattr(module, f"{name}_plugin")
        for name, module in modules.items()
        if hasattr(module, f"{name}_plugin")
    ]
