"""Squads: named groups of units that share blackboards."""

from rabble.engine import Column, Component, column


class InSquad(Component):
    """Puts a unit in the squad of this name. The empty name is no squad."""

    name: Column[str] = column("")


class Squad(Component):
    """The entity that holds a squad's blackboards. It goes when the squad has no members, unless `keep`."""

    name: Column[str] = column()
    keep: Column[bool] = column(False)
