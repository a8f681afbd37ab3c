"""Puts edited rules in force and in their files, and takes edits back."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from rabble.engine import App, InvalidValueError, RabbleError
from rabble.systems.editing import disk
from rabble.systems.editing.components import check_editable
from rabble.systems.rules import last_good
from rabble.systems.rules.book import ReloadRules, book_of
from rabble.systems.rules.files import Files
from rabble.systems.rules.problems import RulesError
from rabble.systems.rules.reloading import lacking_assets, objections, rules_text
from rabble.systems.rules.watching import Watch
from rabble.systems.rules.weights import read_weights, send_weights

MOST_STEPS = 200


@dataclass(frozen=True)
class Step:
    title: str
    before: dict[str, str]
    after: dict[str, str]
    is_load: bool = False  # undoing that must not write over the file


class RulesEditor:
    """A transient resource, so that what can be undone outlasts the inspector's closing."""

    def __init__(self, app: App) -> None:
        self._app, self._book = app, book_of(app.world)
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self._troubles: dict[str, str] = {}  # why the last write of a file failed
        self._behind: dict[str, str] = {}  # what a file held when an edit could not be written to it
        self._bytes: dict[tuple[str, str], bytes] = {}  # so that an undo gives a file back exactly

    @staticmethod
    def of(app: App) -> "RulesEditor":
        if RulesEditor not in app.world._resources:
            app.add_resource(RulesEditor(app), transient=True)
        return app.world.resource(RulesEditor)

    @property
    def texts(self) -> dict[str, str]:
        return rules_text(self._app.world)

    def path_of(self, name: str) -> Path | None:
        """None for a text that the game has no file for, as after `reload_rules` or in a replay."""
        return Path(self._book.paths[name]) if name in self._book.paths else None

    def apply(self, title: str, texts: Mapping[str, str], *, is_load: bool = False) -> bool:
        """Returns whether anything changed. Rules with problems raise `RulesError`, and change nothing."""
        present = self.texts
        after = {name: text for name, text in texts.items() if text != present[name]}
        if after:
            self._put_in_force(after, None if is_load else present)
            step = Step(title, {name: present[name] for name in after}, after, is_load)
            self.done, self.undone = [*self.done[1 - MOST_STEPS :], step], []
        return bool(after)

    def undo(self) -> None:
        self._exchange(self.done[-1], self.done[-1].after, self.done[-1].before)
        self.undone.append(self.done.pop())

    def redo(self) -> None:
        self._exchange(self.undone[-1], self.undone[-1].before, self.undone[-1].after)
        self.done.append(self.undone.pop())

    def _exchange(self, step: Step, old: dict[str, str], new: dict[str, str]) -> None:
        present = self.texts
        # A rewind takes an edit out of the game, and leaves it in the file.
        if any(present.get(name) not in (old[name], new[name]) for name in old):
            raise InvalidValueError("The rules have changed in another way since that edit.")
        self._put_in_force(new, None if step.is_load else old)

    def unsaved(self) -> dict[str, str]:
        """For each file that does not hold what the game has, a sentence that says so."""
        found = {}
        for name, text in self.texts.items():
            path = self.path_of(name)
            if path is None:
                found[name] = f"{name} is in the game only."
            elif (on_disk := disk.text_on_disk(path)) is None:
                found[name] = f"{path} cannot be read, so edits are in the game only."
            elif on_disk != text:
                why = disk.why_not_writable(path) or self._troubles.get(name, "")
                found[name] = (
                    f"{path.name} {why}, so edits are in the game only."
                    if why
                    else f"{path.name} differs from the game's rules, so edits are not written over it."
                )
        return found

    def load(self, name: str) -> None:
        """Give the game what the file holds."""
        path = self.path_of(name)
        if path is None or (text := disk.text_on_disk(path)) is None:
            raise InvalidValueError(f"{path or name} cannot be read.")
        self.apply(f"load {path.name}", {name: text}, is_load=True)

    def save_copy(self, name: str, folder: Path) -> str:
        """Returns what to tell the user."""
        original = self.path_of(name) or Path(name)
        if any(folder.resolve().is_relative_to(each.resolve()) for each in self._book.sources):
            folder = Path.home()  # the game would read the copy as more rules
        path = disk.free_name(folder, original)
        like = original.read_bytes() if self.path_of(name) and disk.text_on_disk(original) else b""
        disk.write(path, disk.encode_like(like, self.texts[name]))
        if demo := disk.demo_of(original):
            return f"Saved {path}. To play with it: rabble demo {demo} --rules {path.name}"
        return f"Saved {path}. Give it to add_rules, or put it in the place of {original.name}."

    def _put_in_force(self, texts: dict[str, str], replaced: dict[str, str] | None) -> None:
        """With no texts that these have `replaced`, no file is written."""
        app, book, present = self._app, self._book, self.texts
        check_editable(app)
        whole = present | texts
        weights = read_weights(app.world, book.rules(whole))
        if problems := objections(app.world, whole) or lacking_assets(app.world, whole) or weights.problems:
            raise RulesError(problems)
        for name, text in texts.items():
            if replaced:
                self._save(name, (present[name], replaced[name], self._behind.get(name)), text)
        files = Files([] if any(map(_is_stream, book.sources)) else book.sources)
        # The watcher is not to take these for a change.
        book.on_disk = book.on_disk | {
            name: text for name, text in texts.items() if files.texts.get(name) == text
        }
        if files.texts == whole and not files.problems:
            book.problems = []
            last_good.remember(files)
        app.world.resource(Watch).knows(files, texts)
        book.weights |= weights.stamps
        send_weights(app.world, weights)
        app.send(ReloadRules(whole, from_disk=book.on_disk == whole))

    def _save(self, name: str, expected: tuple[str | None, ...], text: str) -> None:
        path = self.path_of(name)
        self._troubles.pop(name, None)
        try:
            data = path.read_bytes() if path and path.is_file() else b""
            if path is None or (on_disk := disk.text_on_disk(path)) is None or on_disk not in expected:
                return
            self._behind[name] = on_disk
            if on_disk != text and not disk.why_not_writable(path):
                self._bytes = dict(list(self._bytes.items())[-MOST_STEPS:]) | {(name, on_disk): data}
                edited = self._bytes.get((name, text)) or disk.encode_like(data, text)
                if path.read_bytes() == data:
                    disk.write(path, edited)
                    del self._behind[name]
        except (RabbleError, OSError) as error:
            cause = error.__cause__ or error
            self._troubles[name] = f"cannot be written ({getattr(cause, 'strerror', None) or cause})"


def _is_stream(path: Path) -> bool:
    return path.is_fifo() or path.is_char_device()
