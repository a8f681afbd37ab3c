"""What a game calls now the things that older saves know by other names.

A save lists the renames that its game had declared. Only the others apply to it, so a name can be used again.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import TypeAlias

from rabble.engine.component import stored_name
from rabble.engine.errors import InvalidValueError, NotFoundError, suggest

Step: TypeAlias = dict[str, str | None]  # from "Old" or "Owner.old" to the new name, or None to let it go
Pair: TypeAlias = tuple[str, str | None]


class Renames:
    """Steps apply one after another, and the renames of one step all at once."""

    def __init__(self) -> None:
        self._steps: list[Step] = []
        self._pending: list[Step] = []
        self.classes: dict[str, type] = {}

    def add(self, renames: Mapping[str, str | type | None]) -> None:
        step: Step = {}
        for old, new in renames.items():
            if not isinstance(old, str) or not isinstance(new, str | type | None):
                raise TypeError(f"add_renames: expected names, or a class or None, got {old!r}: {new!r}")
            name = stored_name(new) if isinstance(new, type) else new
            owner = old.rpartition(".")[0]
            step[old] = name.removeprefix(f"{owner}.") if name and owner else name
        self._steps.append(step)
        self.classes |= {stored_name(new): new for new in renames.values() if isinstance(new, type)}

    def declared(self) -> list[Pair]:
        return [pair for step in self._steps for pair in step.items()]

    def unknown_to(self, declared: Iterable[Pair]) -> "Renames":
        """The renames for a save whose game had declared these."""
        known, later = Counter((old, new) for old, new in declared), Renames()
        later._steps, later.classes = self._steps, self.classes
        for step in self._steps:
            if pending := {old: new for old, new in step.items() if known[old, new] < 1}:
                later._pending.append(pending)
            known.subtract(step.items())
        return later

    def __bool__(self) -> bool:
        return bool(self._pending)

    def follow(self, name: str, *owners: str) -> str | None:
        """A member may be declared under any of `owners`, or any name that one of them has had."""
        names = list(owners)
        for step in reversed(self._steps) if owners else ():
            names += [old for old, new in step.items() if new in names]
        current: str | None = name
        for step in self._pending:
            keys = [f"{owner}.{current}" for owner in names] or [str(current)]
            current = next((step[key] for key in keys if key in step), current)
            if current is None:
                break
        return current

    def now(self, what: str, name: str, current: Collection[str], *owners: str) -> str | None:
        """Which of the `current` names this is, or None if it may be dropped."""
        found = self.follow(name, *owners)
        if found is not None and found not in current:
            raise unknown(what, name, found, current, *owners[:1])
        return found

    def needed(self, what: str, name: str, current: Collection[str], *owners: str) -> str:
        """As `now`, for what cannot be dropped while something refers to it."""
        found = self.now(what, name, current, *owners)
        if found is None:
            key = ".".join([*owners[:1], name])
            raise InvalidValueError(f"The {what} {key} is in use, so it needs a new name, not None.")
        return found


def unknown(what: str, name: str, renamed: str, current: Collection[str], owner: str = "") -> NotFoundError:
    key = f"{owner}.{name}" if owner else name
    near = f" {suggest(renamed, current)}" if current else ""
    if renamed != name:
        return NotFoundError(
            f"The {what} {key} is renamed to {renamed!r}, which this game lacks.{near} "
            "If that was renamed in turn, say so in a later call of add_renames."
        )
    plugin = "" if owner else " If a plugin brings it, build the app with that plugin."
    return NotFoundError(
        f"It has the {what} {key}, which this game lacks.{near}{plugin} If the game has changed, give its "
        f'new name with app.add_renames({{"{key}": "NEW"}}), or None in place of "NEW" to let it go.'
    )
