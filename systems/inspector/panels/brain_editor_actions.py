"""The Edit panel's buttons that add, move and remove nodes, and the forms that they open."""

from collections.abc import Callable

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from rabble.systems.editing import changes as rules
from rabble.systems.editing.changes import Change, Changes
from rabble.systems.editing.items import Item
from rabble.systems.editing.session import Session
from rabble.systems.editing.spelling import spell
from rabble.systems.inspector import style
from rabble.systems.inspector.panels import brain_editor_widgets as widgets
from rabble.systems.rules.calls import CONDITIONS, NODES, Call

Make = Callable[[Callable[[Changes], Change]], list[str]]

_FORM_WIDTH, _LIST_HEIGHT = 380.0, 190.0


class Actions:
    def __init__(self, session: Session, make: Make) -> None:
        self._session, self._make = session, make
        self.is_asking = False
        self._search = self._typed = self._option = self._note = ""
        self._inside = False
        self._problems: list[str] = []

    def draw(self, item: Item) -> None:
        self.is_asking = False
        is_branch = item.kind in ("question", "option")
        if not (is_branch or item.role or item.kind == "transition" or rules.role_inside(item)):
            return
        if item.kind != "transition":
            tip = "Ask a new question before this." if is_branch else "Add a node inside this, or after it."
            if widgets.button(f"{icons.ICON_FA_PLUS} Add##Add", tip):
                self._search = self._typed = self._option = self._note = ""
                self._inside, self._problems = rules.role_inside(item) is not None, []
                imgui.open_popup("##add")
            imgui.same_line()
        for by, icon, name in ((-1, icons.ICON_FA_ARROW_UP, "Up"), (1, icons.ICON_FA_ARROW_DOWN, "Down")):
            tip = f"Move it {name.lower()}, so that it is tried {'sooner' if by < 0 else 'later'}."
            if widgets.button(f"{icon}##{name}", tip, enabled=rules.can_move(item, by)):
                self._make(lambda changes, by=by: changes.move(item, by))  # type: ignore[misc]
            imgui.same_line()
        tip = "Remove it with its question. The other branch stays." if is_branch else "Remove it."
        if widgets.button(f"{icons.ICON_FA_TRASH} Remove##Remove", tip, enabled=rules.can_remove(item)):
            self._make(lambda changes: changes.remove(item))
        if item.kind == "question":
            imgui.same_line()
            if widgets.button("Swap", "Exchange its then and its else."):
                self._make(lambda changes: changes.swap_branches(item))
        if item.role is NODES:
            self._wrapping(item)
        if imgui.begin_popup("##add"):
            self.is_asking = True
            self._form(item, is_branch)
            imgui.end_popup()

    def _wrapping(self, item: Item) -> None:
        imgui.same_line()
        if widgets.button("Wrap", "Put it inside a new composite or decorator."):
            imgui.open_popup("##wrap")
        imgui.same_line()
        if widgets.button("Unwrap", "Let it take the place of its parent.", enabled=rules.can_lift(item)):
            self._make(lambda changes: changes.lift(item))
        if imgui.begin_popup("##wrap"):
            picked = [word for word in rules.WRAPPERS if imgui.selectable(word, False)[0]]
            if picked:
                self._make(lambda changes: changes.wrap(item, picked[0]))
            imgui.end_popup()

    def _form(self, item: Item, is_branch: bool) -> None:
        inner = rules.role_inside(item)
        if inner and item.role:
            self._inside |= imgui.radio_button("Inside it, last", self._inside)
            imgui.same_line()
            self._inside &= not imgui.radio_button("After it", not self._inside)
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(_FORM_WIDTH)
        self._search = imgui.input_text_with_hint("##find word", "Find a word", self._search)[1]
        takes_first = imgui.is_item_deactivated() and imgui.is_key_pressed(imgui.Key.enter)
        self._words((inner if self._inside else item.role) or CONDITIONS, takes_first)
        if takes_first:
            imgui.set_keyboard_focus_here()
        enter = imgui.InputTextFlags_.enter_returns_true
        imgui.set_next_item_width(_FORM_WIDTH)
        hint = "The condition" if is_branch else "wait: 2"
        is_done, self._typed = imgui.input_text_with_hint("##new node", hint, self._typed, enter)
        if is_branch:
            imgui.set_next_item_width(_FORM_WIDTH)
            hint = "The option to pick if it holds"
            is_done, self._option = imgui.input_text_with_hint("##new option", hint, self._option, enter)
        is_done |= widgets.button("Add it", enabled=bool(self._typed.strip()))
        imgui.push_text_wrap_pos(_FORM_WIDTH)  # below the button, or a long note would move that
        for problem in self._problems[:3]:
            widgets.line(problem, style.ALARM)
        widgets.line(self._note or "Pick a word, or type it as in the file.", style.DIM)
        imgui.pop_text_wrap_pos()
        if is_done:
            self._problems = self._make(
                lambda changes: (
                    changes.ask(item, self._typed, self._option)
                    if is_branch
                    else changes.add(item, self._typed, inside=self._inside)
                )
            )
            if not self._problems:
                imgui.close_current_popup()

    def _words(self, role: Call, takes_first: bool) -> None:
        reader, search = self._session.reader, self._search.strip().lower()
        words, trees = reader.words(role), reader.sections["trees"] if role is NODES else {}
        names = [name for name in {**words, **trees} if search in name.lower()]
        imgui.begin_child("##words", (_FORM_WIDTH, _LIST_HEIGHT), imgui.ChildFlags_.borders)
        names.sort(key=lambda each: (not each.startswith(search), each))
        for name in names:
            word = None if name in trees else words[name]
            stays_open = imgui.SelectableFlags_.no_auto_close_popups
            is_clicked = imgui.selectable(style.label(name), False, stays_open)[0]
            if is_clicked or (takes_first and search and name == names[0]):
                self._typed, self._note = (
                    (rules.template(word), word.note) if word else (spell(name), "A tree.")
                )
            imgui.same_line(0.7 * _FORM_WIDTH)
            widgets.line(str(word.makes) if word else "tree", style.DIM)
        imgui.end_child()
