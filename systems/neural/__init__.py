"""Neural brains: multilayer perceptrons that are run for a whole batch."""

from rabble.systems.neural.files import load_network
from rabble.systems.neural.library import add_network, get_network, neural_plugin, set_network
from rabble.systems.neural.network import Network, Population

__all__ = [
    "Network",
    "Population",
    "add_network",
    "get_network",
    "load_network",
    "neural_plugin",
    "set_network",
]
