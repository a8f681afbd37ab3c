"""A leaf of your own, beside the library's: miners dig until their sack is full, and carry it home."""

from rabble.components import BTree, Home, Position
from rabble.engine import App, Column, Component, column
from rabble.systems import default_plugins
from rabble.systems import standard as do
from rabble.systems.decision import Action, BehaviourTree, Do, Sequence, Status, Unit, add_brains


class Sack(Component):
    gold: Column[float] = column(0.0)
    banked: Column[float] = column(0.0)


def dig(miner: Unit) -> Status:
    """Called at each think until it answers SUCCESS. For thousands, write it as dig(world, miners)."""
    miner[Sack.gold] = min(miner[Sack.gold] + 5 * miner.world.dt, 10)
    return Status.SUCCESS if miner[Sack.gold] == 10 else Status.RUNNING


def bank(miner: Unit) -> None:
    miner[Sack.banked] += miner[Sack.gold]
    miner[Sack.gold] = 0


game = App()
game.add_plugins(*default_plugins())
shift = Sequence(do.go_to((8, 0), within=1), Action(dig), do.go_home(), Do(bank))
add_brains(game, BehaviourTree("miner", shift, blackboard=Sack))
miners = game.world.spawn_batch(3, BTree("miner"), Position(), Home())
miners[Position.xy] = miners[Home.point] = [(0, -2), (0, 0), (0, 2)]

if __name__ == "__main__":
    game.step(900)
    print(f"In 30 seconds the miners banked {miners[Sack.banked].sum():g} gold.")
