"""The managers that spend, by name. Within a purpose, an earlier manager's wishes come first."""

from rabble.systems.strategy.spending import growing, labour, recruiting, treasury
from rabble.systems.strategy.turns import Manager

MANAGERS = {
    "labour": Manager(labour.employ, 1.0),
    "supply": Manager(recruiting.provide, 3.0),
    "workers": Manager(recruiting.hire, 2.0),
    "boats": Manager(recruiting.launch, 4.0),
    "production": Manager(recruiting.produce, 2.0),
    "expansion": Manager(growing.expand, 5.0),
    "fortification": Manager(growing.fortify, 7.0),
    "technology": Manager(growing.research, 6.0),
    "repair": Manager(labour.repair, 4.0),
    "treasury": Manager(treasury.spend, 1.0),
}
