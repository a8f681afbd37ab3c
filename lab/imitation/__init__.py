"""Trains a network to do as recorded play did, with scikit-learn."""

from rabble.lab.imitation.cases import score
from rabble.lab.imitation.demonstrations import Demonstration
from rabble.lab.imitation.training import Round, imitate

__all__ = ["Demonstration", "Round", "imitate", "score"]
