"""The army's constants, for each level."""

from dataclasses import dataclass


@dataclass
class ArmyTuning:
    """These are the hard commander's values."""


@dataclass
class NormalArmy(ArmyTuning):
    pass


@dataclass
class EasyArmy(ArmyTuning):
    pass
