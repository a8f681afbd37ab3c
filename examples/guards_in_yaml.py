"""A game whose units and brains are all in guards.yaml. Save that while this runs, and the game follows."""

from pathlib import Path

import numpy as np

from rabble.components import Position
from rabble.engine import App, Grid
from rabble.systems import default_plugins
from rabble.systems.inspector import keep_history
from rabble.systems.rules import add_rules, spawn, spawn_batch

costs = np.ones((24, 40))
costs[4:9, 19:21] = costs[15:20, 19:21] = np.inf

game = App(Grid(costs), seed=1)
game.add_plugins(*default_plugins(), keep_history)  # so that F12 can go back to the first tick
add_rules(game, Path(__file__).with_name("guards.yaml"))

guards = spawn_batch(game.world, "guard", 3, {Position.xy: [(6, 3), (6, 13), (25, 3)]})
recruit = spawn(game.world, "recruit", Position(25, 13))
thieves = spawn_batch(game.world, "thief", 4, {Position.x: 20, Position.y: [1.5, 11, 13, 22]})

if __name__ == "__main__":
    game.run(title="Edit guards.yaml while this runs")
