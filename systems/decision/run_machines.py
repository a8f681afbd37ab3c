"""Runs state machines: each state's functions once, on all the units that they concern."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from rabble.components import Status
from rabble.engine import Batch, World
from rabble.systems.callbacks import Mask, ask
from rabble.systems.decision._walking import OUTCOME
from rabble.systems.decision.machine_plans import Link, MachinePlan, Spot, links_for
from rabble.systems.decision.machines import StateMachine
from rabble.systems.decision.run_trees import TreeRunner
from rabble.systems.decision.seats import ENTERED, MACHINE, STATE, InnerSeat, Seat
from rabble.systems.decision.settings import Settings
from rabble.systems.decision.switching import act, codes_of, entered_at, leave, leave_all, remembered, settle
from rabble.systems.decision.trees import matches
from rabble.systems.witness import WITNESSES, witnesses


def think(world: World, seat: Seat, due: Batch, everyone: Callable[[], Batch]) -> None:
    """Each unit takes at most one transition, and then gets the update and the tree of its state."""
    groups, epoch = seat.by_state(world, due), world._epoch
    for spot, group in groups:
        if spot.plan.needs.needs:
            spot.plan.needs.supply(world, group.alive())
    moved = False
    for spot, group in groups:
        if spot.at_a_think:
            moved |= _follow(world, seat, spot, _still_in(world, seat, spot, group, epoch), spot.at_a_think)
    if moved or epoch != world._epoch:
        settle(world, seat, everyone)
        groups, epoch = seat.by_state(world, due) if seat.has_updates else [], world._epoch
    for spot, group in groups:
        if spot.update and (group := _still_in(world, seat, spot, group, epoch)):
            act(spot.update, world, group)
        if spot.tree and (group := _staying_in(world, seat, spot, group)):
            _run_tree(world, seat, spot, spot.tree, group)
    if groups:
        settle(world, seat, everyone)


def deliver(world: World, seat: Seat, units: Batch, message: object, everyone: Callable[[], Batch]) -> None:
    groups, epoch = seat.by_state(world, units), world._epoch
    for spot, group in groups:
        if spot.message and (group := _still_in(world, seat, spot, group, epoch)):
            act(spot.message, world, group, message)
        if spot.tree and spot.tree.listens and (group := _staying_in(world, seat, spot, group)):
            spot.tree.deliver(world, group, message)
        if tiers := links_for(spot, lambda on: matches(on, message)):
            _follow(world, seat, spot, _staying_in(world, seat, spot, group), tiers)
    if groups:
        settle(world, seat, everyone)


def _still_in(world: World, seat: Seat, spot: Spot, units: Batch, epoch: int) -> Batch:
    """An action may despawn units, or give them another brain. Either moves the world's epoch on."""
    return units if epoch == world._epoch else seat.holding(world, units, ENTERED, spot.name)


def _staying_in(world: World, seat: Seat, spot: Spot, units: Batch) -> Batch:
    """Those that are in this state, and that nothing has sent elsewhere."""
    for field, name in ((ENTERED, spot.name), (STATE, spot.name), (MACHINE, spot.plan.name)):
        units = seat.holding(world, units, field, name)
    return units


def _run_tree(world: World, seat: Seat, spot: Spot, tree: TreeRunner, units: Batch) -> None:
    answers = tree.think(world, units)[0][OUTCOME]
    for status in (Status.SUCCESS, Status.FAILURE) if spot.on_events else ():
        if (ended := units.where(answers == status)) and (tiers := links_for(spot, lambda on: on is status)):  # noqa: B023
            _follow(world, seat, spot, _staying_in(world, seat, spot, ended), tiers)


def _follow(world: World, seat: Seat, spot: Spot, units: Batch, tiers: list[list[Link]]) -> bool:
    """Send each unit down the first of these transitions that holds for it. Returns whether any went."""
    moved, last = False, tiers[-1][-1]
    for links in tiers:
        arrived = []
        for link in links:
            if not len(units._ids):
                break
            epoch, asked = world._epoch, units
            if link.only_when:
                holds = ask(link.place, link.only_when, world, units)
            else:
                holds = _holds(world, seat, spot, link, units)
            if WITNESSES:
                for witness in witnesses(world):
                    witness._tried(seat, spot, link, units, holds)
            if link.plainly_to and epoch == world._epoch and not world._journal:
                if link is last:
                    return seat.divert_last(world, units, holds, link.plainly_to) or moved
                units = seat.divert(world, units, holds, link.plainly_to)
                moved |= units is not asked
                continue
            if going := units._narrowed(holds):
                units = units._narrowed(~holds)
                if link.arrived:
                    arrived.append(going.ids)
                else:
                    _take(world, seat, spot, link, _staying_in(world, seat, spot, going))
                    moved = True
            world._sync()
            units = _still_in(world, seat, spot, units, epoch)
        if arrived:
            units = _staying_in(world, seat, spot, world.batch(np.concatenate([units.ids, *arrived])))
    return moved


def _holds(world: World, seat: Seat, spot: Spot, link: Link, units: Batch) -> Mask:
    transition = link.transition
    holds = np.ones(len(units), np.bool_)
    if transition.after is not None:
        holds &= world.tick - entered_at(world, seat, link.owner, units) >= world.ticks(transition.after)
    if transition.pop:
        cells, lines = remembered(world, spot.plan, units)
        holds &= cells[lines, spot.plan.stack[0]] > 0
    if link.when and (asked := units.where(holds)):
        holds[holds.nonzero()[0]] = ask(link.place, link.when, world, asked)
    return holds


def _take(world: World, seat: Seat, spot: Spot, link: Link, units: Batch) -> None:
    transition, plan = link.transition, spot.plan
    if link.do and units:
        act((link.place, link.do), world, units)
        units = _staying_in(world, seat, spot, units)
    if transition.push or transition.pop:
        cells, lines = remembered(world, plan, units)
        stack = cells[lines[:, None], plan.stack]
        top, stack = stack[:, 0], np.roll(stack, 1 if transition.push else -1, axis=1)
        stack[:, 0 if transition.push else -1] = plan.layout.words.index(spot.name) if transition.push else 0
        cells[lines[:, None], plan.stack] = stack
        if transition.pop:
            seat.write(world, units, STATE, codes_of(seat, plan, top))
            leave(world, seat, spot, seat.holding(world, units, STATE, spot.name), through=spot)
    if transition.to:
        seat.write(world, units, STATE, seat.codes[transition.to])
        if (target := plan.spots[transition.to]) in spot.path:
            leave(world, seat, spot, units, through=target)


def hand_over(world: World, seat: Seat, units: Batch, successor: MachinePlan | None) -> None:
    """Take units out of the states that `successor` lacks or has changed. The others go on in it."""
    units = seat.present(world, units)
    for spot, group in seat.by_state(world, units):
        new = successor.spots.get(spot.name) if successor else None
        if new is None or _standing(new) != _standing(spot):
            leave(world, seat, spot, group, through=spot.path[0])
        elif spot.tree and new.tree:
            spot.tree.hand_over(world, group, new.tree)
    units, kept = seat.present(world, units), successor.spots if successor else {}
    is_kept = np.isin(
        seat.read(world, units, STATE), [seat.codes[name] for name in kept if name in seat.codes]
    )
    seat.write(world, units.where(~is_kept), STATE, 0)


def _standing(spot: Spot) -> object:
    """What entering a state settles for as long as a unit is in it."""
    return [(each.name, each.state.think, each.state.view, bool(each.own_tree)) for each in spot.path]


class MachineInLeaf:
    """The start, run and halt of a `RunMachine`."""

    def __init__(self, machine: StateMachine, key: str, title: str, around: Settings | None = None) -> None:
        self.plan = MachinePlan(machine, key, title, MachineInLeaf, around)
        self.seat = InnerSeat(self.plan)
        self.needs = self.plan.needs

    def _among(self, world: World, units: Batch) -> Callable[[], Batch]:
        return lambda: self.seat.present(world, units)

    def start(self, world: World, units: Batch) -> None:
        self.seat.take_in(world, units)
        settle(world, self.seat, self._among(world, units))

    def run(self, world: World, units: Batch) -> NDArray[np.int64]:
        everyone = self._among(world, units)
        self.seat.take_in(
            world, units.where(~np.isin(units.ids, everyone().ids))
        )  # an edit may have lost them
        settle(world, self.seat, everyone)
        answers = self._results(world, units)
        think(world, self.seat, units.where(answers == Status.RUNNING), everyone)
        answers = self._results(world, units)
        self.stop(world, units.where(answers != Status.RUNNING))
        return answers

    def _results(self, world: World, units: Batch) -> NDArray[np.int64]:
        answers = np.full(len(units), int(Status.RUNNING))
        for spot, group in self.seat.by_state(world, units):
            for each in spot.path:
                if each.state.result is not None:
                    answers[np.searchsorted(units.ids, group.ids)] = each.state.result
        return answers

    def stop(self, world: World, units: Batch) -> None:
        leave_all(world, self.seat, units)
        self.seat.write(world, self.seat.present(world, units), MACHINE, 0)

    def deliver(self, world: World, units: Batch, message: object) -> None:
        going_on = units.where(self._results(world, units) == Status.RUNNING)
        deliver(world, self.seat, going_on, message, self._among(world, units))

    def hand_over(self, world: World, units: Batch, successor: "MachineInLeaf") -> None:
        hand_over(world, self.seat, units, successor.plan if successor.plan.name == self.plan.name else None)
