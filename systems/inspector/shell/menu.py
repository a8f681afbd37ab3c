"""The menu bar, and the words over the game."""

import time

from imgui_bundle import imgui

from rabble.components import Position
from rabble.engine import Scenes
from rabble.engine.graphics.inspector_key import inspector_key
from rabble.systems.inspector import style
from rabble.systems.inspector.inspection import Inspection
from rabble.systems.inspector.shell.desk import Desk
from rabble.systems.inspector.shell.routing import PLAY_KEY, Router
from rabble.systems.inspector.shell.viewing import Viewing

_NOTICE_SECONDS, _ERROR_SECONDS, _MOST_NOTICES = 4.0, 10.0, 4
_PLAY_KEY = PLAY_KEY.upper()


def draw_menu(inspection: Inspection, desk: Desk, router: Router, viewing: Viewing) -> None:
    if not imgui.begin_main_menu_bar():
        return
    if imgui.begin_menu("Panels"):
        for title in desk.panels:
            if imgui.menu_item(style.label(title), "", desk.panel_shown[title])[0]:
                desk.panel_shown[title] = not desk.panel_shown[title]
                if desk.panel_shown[title]:
                    inspection.show_panel(title)
        imgui.separator()
        if imgui.menu_item("Reset the layout", "", False)[0]:
            desk.reset_layout()
        imgui.end_menu()
    if imgui.begin_menu("Overlays"):
        for name in desk.overlays:
            desk.overlay_shown[name] = imgui.checkbox(style.label(name), desk.overlay_shown[name])[1]
        imgui.separator()
        desk.hud_shown = imgui.checkbox("The game's HUD and menus (H)", desk.hud_shown)[1]
        imgui.end_menu()
    if imgui.begin_menu("Camera"):
        viewing.following = imgui.menu_item("Follow the selected unit", "F", viewing.following)[1]
        if imgui.menu_item("Back to the game's camera", "G", False, viewing.free is not None)[0]:
            viewing.give_back()
        imgui.end_menu()
    if not (imgui.get_io().want_text_input or imgui.get_io().key_mods):
        viewing.following ^= imgui.is_key_pressed(imgui.Key.f, False)
        desk.hud_shown ^= imgui.is_key_pressed(imgui.Key.h, False)
        if imgui.is_key_pressed(imgui.Key.g, False):
            viewing.give_back()
    imgui.separator()
    imgui.text_disabled("Keys and clicks go to")
    imgui.radio_button("the inspector", not router.playing)  # as does any click on a panel
    if imgui.radio_button("the game", router.playing):
        router.playing = True
    imgui.text_disabled(f"({_PLAY_KEY})")
    status = _status(inspection, viewing)
    room = imgui.get_content_region_avail().x - imgui.calc_text_size(status).x
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(room, 0))
    imgui.text_disabled(status)
    imgui.end_main_menu_bar()


def _status(inspection: Inspection, viewing: Viewing) -> str:
    parts = [f"tick {inspection.world.tick:,}", f"{(inspector_key() or '').upper()} closes"]
    if inspection.selected:
        parts.insert(0, f"{'following' if viewing.following else 'entity'} {inspection.selected}")
    elif inspection._chosen:
        parts.insert(0, f"entity {inspection._chosen} is not there")
    if isinstance(inspection.game, Scenes):
        parts.insert(0, f"scene {style.printable(inspection.game.name)}")
    return "   ·   ".join(parts)


class Captions:
    """Notices, and a line that says what the mouse does."""

    def __init__(self) -> None:
        self.notices: dict[tuple[str, bool], float] = {}  # and when each ends

    def draw(self, inspection: Inspection, playing: bool, view: list[float]) -> None:
        now = time.monotonic()
        for text, error in inspection._notices:
            self.notices[text, error] = now + (_ERROR_SECONDS if error else _NOTICE_SECONDS)
        inspection._notices.clear()
        self.notices = {
            notice: end for notice, end in list(self.notices.items())[-_MOST_NOTICES:] if end > now
        }
        lines = [(text, style.ALARM if error else style.GOLD) for text, error in self.notices]
        left, top, right, bottom = view
        drawn = imgui.get_background_draw_list()
        if playing:
            drawn.add_rect(
                (left + 1, top + 1), (right - 1, bottom - 1), style.packed(style.GOOD), thickness=2
            )
            lines.append(
                (f"Playing. {_PLAY_KEY}, or a click on a panel, goes back to inspecting.", style.GOOD)
            )
        elif not inspection.world.query(Position):
            lines.append(
                (f"There is no unit to click here. {_PLAY_KEY} hands the keys to the game.", style.TEXT)
            )
        elif not inspection._chosen:
            lines.append(("Click a unit. Drag pans, the wheel zooms, and H hides the HUD.", style.TEXT))
        y, widest = top + 0.14 * (bottom - top), max(right - left - 48, 48)
        for line, rgba in lines:
            text = style.printable(line)
            width, height = imgui.calc_text_size(text, wrap_width=widest)
            x, y = round((left + right - width) / 2), round(y)
            drawn.add_rect_filled(
                (x - 10, y - 5), (x + width + 10, y + height + 5), style.packed(0x12141AE0), 4
            )
            drawn.add_text(imgui.get_font(), style.FONT_SIZE, (x, y), style.packed(rgba), text, widest)
            y += height + 14
