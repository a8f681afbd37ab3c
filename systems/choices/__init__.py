"""Three ways to pick among named options: decision trees, utility scoring and fuzzy rules."""

from rabble.systems.choices.choice import Choice
from rabble.systems.choices.curves import Curve, Linear, Logistic, Piecewise, Power, Step
from rabble.systems.choices.decision_trees import Ask, DecisionTree
from rabble.systems.choices.fuzzy import FuzzyRules, Variable
from rabble.systems.choices.fuzzy_sets import FuzzySet, LeftShoulder, RightShoulder, Trapezoid, Triangle
from rabble.systems.choices.inputs import Input
from rabble.systems.choices.utility import Combine, Consideration, Option, Utility

__all__ = [
    "Ask",
    "Choice",
    "Combine",
    "Consideration",
    "Curve",
    "DecisionTree",
    "FuzzyRules",
    "FuzzySet",
    "Input",
    "LeftShoulder",
    "Linear",
    "Logistic",
    "Option",
    "Piecewise",
    "Power",
    "RightShoulder",
    "Step",
    "Trapezoid",
    "Triangle",
    "Utility",
    "Variable",
]
