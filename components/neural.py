"""What ties a unit to a neural network."""

from rabble.components.controllers import Controller
from rabble.engine import Column, Component, column


class NeuralPilot(Controller):
    """Turn and go as the outputs of a neural choice say."""

    choice: Column[str] = column("")


class PopulationMember(Component):
    """Which network of a population the unit thinks with. A unit that lacks this has the first."""

    index: Column[int] = column(0, low=0)
