"""Neural brains: multilayer perceptrons that are run for a whole batch."""

from rabble.systems.neural.choice import NeuralChoice
from rabble.systems.neural.files import load_network
from rabble.systems.neural.library import add_network, get_network, neural_plugin, set_network
from rabble.systems.neural.network import Network, Population
from rabble.systems.neural.pilots import add_pilot

__all__ = [
    "Network",
    "NeuralChoice",
    "Population",
    "add_network",
    "add_pilot",
    "get_network",
    "load_network",
    "neural_plugin",
    "set_network",
]
