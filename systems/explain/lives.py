"""Follows what is done to a unit from outside its brain: birth, a new brain, an assigned state, death."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rabble.components import Archetype, BrainFSM, BTree, DeadBody, Health, Position
from rabble.systems.explain.notebook import Notebook
from rabble.systems.explain.records import DecisionKind, Reason
from rabble.systems.explain.states import Cause
from rabble.systems.explain.walks import TreeNotes
from rabble.systems.standard.details import point

_BETWEEN_TICKS = "code outside any tick"
_COLUMNS = BrainFSM.machine, BrainFSM.state, BTree.tree, BrainFSM.entered_machine, BrainFSM.entered


class Standing(NamedTuple):
    exists: bool = False
    is_body: bool = False
    machine: str | None = None
    tree: str | None = None
    state: str = ""

    @property
    def brain(self) -> str:
        return f"machine {self.machine}" if self.machine else f"tree {self.tree}" if self.tree else ""


class LifeNotes:
    def __init__(self, book: Notebook, trees: TreeNotes) -> None:
        self._book, self._trees = book, trees
        self._sign: object = None
        self._place: object = None
        self._found_at: object = None
        self._find()
        self._wounds: Reason | None = None
        self.expects_transition = False

    def standing(self) -> Standing:
        world, entity = self._book.world, self._book.entity
        if not world.has(entity):
            return Standing()
        machine, tree = world.try_get(entity, BrainFSM), world.try_get(entity, BTree)
        return Standing(
            True, world.has(entity, DeadBody), machine.machine if machine else None,
            tree.tree if tree else None, machine.state if machine else "",
        )  # fmt: skip

    def forget(self) -> None:
        """After a restore, when rows and codes may be others."""
        self._sign = self._place = self._found_at = None
        self._wounds, self.expects_transition = None, False

    def _has_changed(self) -> bool:
        """This runs after every system, from a cold cache, so it only compares a few codes."""
        world = self._book.world
        if world._journal:
            world._pick_up_raw_changes()
        if self._found_at != (world._epoch, world._link.counter.next_id, len(self._held)):
            self._find()
        machine, state, tree, row = self._machine, self._state, self._tree, self._row
        sign = self._has, machine[row], state[row], tree[row]
        has_changed, self._sign = sign != self._sign, sign
        return has_changed

    def _find(self) -> None:
        """Its row and arrays hold until an entity or one of its components comes or goes."""
        world, entity = self._book.world, self._book.entity
        self._held = held = world._link.entities.get(entity, {})
        self._found_at = world._epoch, world._link.counter.next_id, len(held)
        self._row = row = max(world._table.find_one(entity), 0)
        self._has = entity in world._link.entities, DeadBody in held, BrainFSM in held, BTree in held
        codes: list[Any] = [
            world._stores[each.owner].arrays[each].data if each.owner in held else {row: 0}
            for each in _COLUMNS
        ]
        self._machine, self._state, self._tree, self._entered_machine, self._entered = codes

    def has_moved(self) -> bool:
        """Whether its own machine has entered or left a state. Ask after `notice` or `catch_up`."""
        before, self._place = self._place, (self._entered_machine[self._row], self._entered[self._row])
        return before != self._place

    def catch_up(self) -> None:
        """Take a change of state as the machine's own."""
        if self._has_changed():
            old, new = self._book.pages["standing"], self.standing()
            if old[:-1] == new[:-1]:
                self._book.pages["standing"], self.expects_transition = new, False
            else:
                self._compare(old, new, self.system())

    def system(self) -> str:
        name = self._book.world._events.system
        return f"the system {name}" if name else _BETWEEN_TICKS

    def notice(self, doer: Callable[[], str] | None = None) -> None:
        """Put any change down to `doer`, or to the system under way."""
        if self._has_changed():
            self._compare(self._book.pages["standing"], self.standing(), (doer or self.system)())

    def losing(self) -> None:
        """It may be about to die, and then its health can no longer be read."""
        health = self._book.world.try_get(self._book.entity, Health)
        if health and health.current <= 0:
            killer = f"last hit by entity {health.last_attacker}" if health.last_attacker else ""
            self._wounds = Reason("health", "Health", "its health ran out", None, killer)

    def _compare(self, old: Standing, new: Standing, doer: str) -> None:
        book = self._book
        book.pages["standing"] = new
        if doer == "the system apply_commands":
            doer = "a command"
        if new.exists and not old.exists:
            book.decide(DecisionKind.BIRTH, self._birth(new), _by(doer, "spawned it"), brain=new.brain)
        elif old.exists and (not new.exists or new.is_body > old.is_body):
            self.losing()
            has_died = not old.is_body and (self._wounds or new.is_body)
            reason = (
                self._wounds
                if has_died and self._wounds
                else _by(doer, "killed it" if has_died else "removed it")
            )
            halted = self._halted(old)
            book.decide(
                DecisionKind.DEATH,
                "died" if has_died else "despawned",
                reason,
                brain=old.brain,
                halted=halted,
            )
        else:
            self._compare_brains("machine", old.machine, new.machine, doer)
            self._compare_brains("tree", old.tree, new.tree, doer)
            if old.machine == new.machine and old.state != new.state:
                self._assigned(new, doer)
        self._wounds = None
        if new.machine is None:
            book.pages.pop(("state", ""), None)

    def _assigned(self, new: Standing, doer: str) -> None:
        key = ("cause", f"machine {new.machine}")
        cause: Cause | None = self._book.pages.get(key)
        is_expected = cause and cause.link and cause.link.transition.to in (None, new.state)
        if not (self.expects_transition and is_expected):
            self._book.pages[key] = Cause((_by(doer, f"assigned {new.state!r} to BrainFSM.state"),))
        self.expects_transition = False

    def _compare_brains(self, kind: str, old: str | None, new: str | None, doer: str) -> None:
        if old == new:
            return
        if old is None:
            what, deed = f"gained the {kind} {new}", "added it"
        elif new is None:
            what, deed = f"lost the {kind} {old}", "removed it"
        else:
            what, deed = f"{kind} {old} -> {new}", "assigned it"
        self._book.decide(
            DecisionKind.BRAIN, what, _by(doer, deed), before=old or "", after=new or "",
            brain=f"{kind} {new or old}", halted=self._trees.take_halted(f"{kind} {old}"),
        )  # fmt: skip

    def _halted(self, old: Standing) -> tuple[str, ...]:
        return self._trees.take_halted(f"machine {old.machine}") + self._trees.take_halted(f"tree {old.tree}")

    def _birth(self, new: Standing) -> str:
        unit = self._book.unit
        brains = [
            f"the {kind} {name}" for kind, name in (("machine", new.machine), ("tree", new.tree)) if name
        ]
        return "".join(
            [
                "born",
                f" as {unit[Archetype.name]}" if Archetype in unit else "",
                f" at {point(unit[Position.xy])}" if Position in unit else "",
                f" with {' and '.join(brains)}" if brains else "",
            ]
        )


def _by(doer: str, deed: str) -> Reason:
    return Reason("outside", doer, f"{doer} {deed}")
