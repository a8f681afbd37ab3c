"""Says how to install the libraries that only some users need."""

import importlib.util

from rabble.engine import RabbleError

_EXTRAS = {
    "distributed": ("Dask", "cluster"),
    "gymnasium": ("Gymnasium", "lab"),
    "matplotlib": ("Matplotlib", "lab"),
    "pettingzoo": ("PettingZoo", "lab"),
    "sklearn": ("scikit-learn", "lab"),
}


class MissingExtraError(RabbleError, ImportError):
    """A library of one of Rabble's extras is not installed."""


def require(module: str, purpose: str) -> None:
    """Call this before the long work that ends in importing `module`. `purpose` starts the message."""
    if importlib.util.find_spec(module) is None:
        library, extra = _EXTRAS[module]
        raise MissingExtraError(f'{purpose} needs {library}. Install it with: pip install "rabble[{extra}]"')
