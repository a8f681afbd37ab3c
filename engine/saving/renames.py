"""What a game calls now the things that older saves know by other names."""

from collections.abc import Collection, Mapping

from rabble.engine.component import stored_name
from rabble.engine.errors import InvalidValueError, NotFoundError, suggest


class Renames:
    """From "Old" or "Owner.old" to the new name, or to None for what may be dropped."""

    def __init__(self) -> None:
        self._table: dict[str, str | None] = {}
        self.classes: dict[str, type] = {}

    def add(self, renames: Mapping[str, str | type | None]) -> None:
        for old, new in renames.items():
            if not isinstance(old, str) or not isinstance(new, str | type | None):
                raise TypeError(
                    f"add_renames: expected names, as in {{'Health.hp': 'current'}}, got {old!r}: {new!r}"
                )
            name = stored_name(new) if isinstance(new, type) else new
            owner = old.rpartition(".")[0]
            if name and owner:
                name = name.removeprefix(f"{owner}.")
            if self._table.setdefault(old, name) != name:
                raise InvalidValueError(f"add_renames: {old!r} was already renamed to {self._table[old]!r}")
            if isinstance(new, type):
                self.classes[stored_name(new)] = new

    def steps(self, name: str, owner: str = "") -> list[str | None]:
        """The name, then each that it was changed to. The owner may have been renamed too."""
        owners = [owner, *(old for old in self._table if owner in self.steps(old))] if owner else []
        steps: list[str | None] = [name]
        while steps[-1] is not None:
            keys = [f"{each}.{steps[-1]}" for each in owners] or [steps[-1]]
            later = [self._table[key] for key in keys if key in self._table]
            if not later or later[0] in steps:
                break
            steps.append(later[0])
        return steps

    def now(
        self, what: str, name: str, current: Collection[str], owner: str = "", saved: Collection[str] = ()
    ) -> str | None:
        """Which of the `current` names this is, or None if it may be dropped.

        A name that was given up and then used again is the old one in a save that lacks its successor.
        """
        steps = self.steps(name, owner)
        moved_on = [step for step in steps[1:] if step is None or step in current]
        if name in current and not (saved and moved_on and moved_on[0] and moved_on[0] not in saved):
            return name
        if moved_on:
            return moved_on[0]
        raise unknown(what, name, current, owner, steps[-1])

    def needed(self, what: str, name: str, current: Collection[str], owner: str = "") -> str:
        """As `now`, for what cannot be dropped while something refers to it."""
        found = self.now(what, name, current, owner)
        if found is None:
            key = f"{owner}.{name}" if owner else name
            raise InvalidValueError(f"The {what} {key} is in use, so it needs a new name, not None.")
        return found


def unknown(what: str, name: str, current: Collection[str], owner: str, last: str | None) -> NotFoundError:
    key = f"{owner}.{name}" if owner else name
    if last != name:
        return NotFoundError(
            f"The {what} {key} is renamed to {last!r}, which this game lacks. {suggest(str(last), current)}"
        )
    return NotFoundError(
        f"It has the {what} {key}, which this game lacks. {suggest(name, current)} Give its new name with "
        f'app.add_renames({{"{key}": "NEW"}}), or None in place of "NEW" to let it go.'
    )
