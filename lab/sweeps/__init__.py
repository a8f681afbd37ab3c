"""Plays a game over seeds and a grid of values, or searches for the values that reach a target."""

from rabble.lab.sweeps.estimates import Estimate
from rabble.lab.sweeps.results import Point, Results
from rabble.lab.sweeps.running import sweep
from rabble.lab.sweeps.runs import Run
from rabble.lab.sweeps.searching import Answer, search

__all__ = ["Answer", "Estimate", "Point", "Results", "Run", "search", "sweep"]
