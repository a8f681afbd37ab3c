"""A genetic algorithm, for a network's weights, an archetype's numbers, or genomes of your own."""

from rabble.lab.evolution.genomes import Bounds, Breeder
from rabble.lab.evolution.results import Evolved, FailedCase, Generation
from rabble.lab.evolution.running import evolve
from rabble.lab.evolution.tuning import tune

__all__ = ["Bounds", "Breeder", "Evolved", "FailedCase", "Generation", "evolve", "tune"]
