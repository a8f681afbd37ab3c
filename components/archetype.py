"""What a unit was spawned as."""

from rabble.engine import Column, Component, column


class Archetype(Component):
    """The archetype, in the game's rules, whose edits this unit follows."""

    name: Column[str] = column()
