"""An economy: workers who gather, build and repair; costs, queues, supply and a tech tree."""

from rabble.systems.economy.commands import (
    CancelJob,
    Construct,
    Demolish,
    Gather,
    Repair,
    Research,
    SetRally,
    Train,
)
from rabble.systems.economy.events import Completed, Delivered, Exhausted, Produced, Refused, Researched
from rabble.systems.economy.ledger import Account, PlannedSite, account, grant, planned_sites, queued, stock
from rabble.systems.economy.needs import Supply, supply, why_not
from rabble.systems.economy.placing import placeable, placement_problem, site_cell
from rabble.systems.economy.plugin import economy_plugin
from rabble.systems.economy.tuning import Economy, Product, Upgrade

__all__ = [
    "Account",
    "CancelJob",
    "Completed",
    "Construct",
    "Delivered",
    "Demolish",
    "Economy",
    "Exhausted",
    "Gather",
    "PlannedSite",
    "Produced",
    "Product",
    "Refused",
    "Repair",
    "Research",
    "Researched",
    "SetRally",
    "Supply",
    "Train",
    "Upgrade",
    "account",
    "economy_plugin",
    "grant",
    "placeable",
    "placement_problem",
    "planned_sites",
    "queued",
    "site_cell",
    "stock",
    "supply",
    "why_not",
]
