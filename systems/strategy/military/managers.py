"""The army's managers, by name."""

from rabble.systems.strategy.turns import Manager

MANAGERS: dict[str, Manager] = {}
