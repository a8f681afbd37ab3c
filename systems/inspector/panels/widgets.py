"""Small widgets that several views share."""

import contextlib
from collections.abc import Iterator

from imgui_bundle import imgui

from rabble.systems.inspector import style


def text(words: str, rgba: int = style.TEXT) -> None:
    imgui.push_style_color(imgui.Col_.text, style.color(rgba))
    imgui.text_unformatted(style.printable(words))
    imgui.pop_style_color()


def figure(words: str, rgba: int = style.TEXT) -> None:
    """At the right of its cell."""
    spare = imgui.get_content_region_avail().x - imgui.calc_text_size(words).x
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare, 0))
    text(words, rgba)


def bar(share: float, rgba: int = style.ACCENT) -> None:
    """Behind whatever comes next in the cell."""
    (x, y), width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    if share > 0:
        corner = x + max(width * min(share, 1), 2), y + imgui.get_text_line_height()
        imgui.get_window_draw_list().add_rect_filled((x, y), corner, style.packed(rgba & 0xFFFFFF48), 2)


@contextlib.contextmanager
def tooltip() -> Iterator[None]:
    imgui.begin_tooltip()
    imgui.push_text_wrap_pos(26 * imgui.get_font_size())
    yield
    imgui.pop_text_wrap_pos()
    imgui.end_tooltip()


def begin_table(name: str, *shares: float, flags: int = 0) -> bool:
    """Its columns take these shares of the width."""
    if not imgui.begin_table(name, len(shares), flags | imgui.TableFlags_.sizing_stretch_prop):
        return False
    for share in shares:
        imgui.table_setup_column("", imgui.TableColumnFlags_.width_stretch, share)
    return True


def cell(words: str, rgba: int = style.TEXT) -> None:
    imgui.table_next_column()
    text(words, rgba)
