"""The inspector's look, and what every panel needs to keep to it."""

from pathlib import Path

import imgui_bundle
from imgui_bundle import imgui

TEXT, DIM, ACCENT = 0xE4E7EEFF, 0x8B93A5FF, 0x5AA9FFFF
GOOD, GOLD, ALARM = 0x6FD08CFF, 0xFFD24AFF, 0xFF7468FF
FONT_SIZE = 15.0
_FONTS = Path(imgui_bundle.__file__).parent / "assets" / "fonts"
_COLORS = {
    TEXT: "text",
    DIM: "text_disabled",
    ACCENT: "check_mark slider_grab_active tab_selected_overline separator_active plot_lines",
    0x1B1E26FF: "window_bg tab_selected tab_dimmed_selected",
    0x232733FF: "popup_bg table_header_bg",
    0x12141AFF: "menu_bar_bg title_bg title_bg_active title_bg_collapsed tab tab_dimmed",
    0x323848FF: "border separator table_border_strong table_border_light",
    0x2A2F3DFF: "frame_bg",
    0x313849FF: "button header",
    0x3D475EFF: "frame_bg_hovered button_hovered header_hovered tab_hovered scrollbar_grab",
    0x35609AFF: "frame_bg_active button_active header_active text_selected_bg",
    0x4A86CCFF: "slider_grab plot_histogram separator_hovered",
    0xFFFFFF08: "table_row_bg_alt",
    0x00000000: "scrollbar_bg tab_dimmed_selected_overline",
}


def color(rgba: int) -> imgui.ImVec4:
    """0xRRGGBBAA, for widgets."""
    red, green, blue, alpha = (channel / 255 for channel in rgba.to_bytes(4))
    return imgui.ImVec4(red, green, blue, alpha)


def packed(rgba: int) -> int:
    """0xRRGGBBAA, for draw lists."""
    return int.from_bytes(rgba.to_bytes(4), "little")


def label(text: str) -> str:
    """A user's text as a widget's label. ImGui would hide all from a `##` on."""
    return printable(text).replace("#", "#\u200b")


def printable(text: str) -> str:
    """ImGui takes no lone surrogate, and stops at a NUL."""
    return text.encode(errors="replace").decode().replace("\0", "?")


def wrapped(text: str, rgba: int = TEXT) -> None:
    """Any text, as it is, wrapped to the panel."""
    imgui.push_style_color(imgui.Col_.text, color(rgba))
    imgui.push_text_wrap_pos(0.0)
    imgui.text_unformatted(printable(text))
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def apply() -> None:
    """Roboto, with the icons of `imgui_bundle.icons_fontawesome_6` in it."""
    fonts, icons = imgui.get_io().fonts, imgui.ImFontConfig()
    fonts.add_font_from_file_ttf(str(_FONTS / "Roboto" / "Roboto-Regular.ttf"), FONT_SIZE)
    icons.merge_mode = True
    fonts.add_font_from_file_ttf(str(_FONTS / "Font_Awesome_6_Free-Solid-900.otf"), FONT_SIZE - 3, icons)
    style = imgui.get_style()
    style.window_padding, style.frame_padding = imgui.ImVec2(8, 8), imgui.ImVec2(6, 3)
    style.item_spacing = imgui.ImVec2(6, 4)
    style.frame_rounding = style.grab_rounding = style.tab_rounding = style.popup_rounding = 3
    style.scrollbar_size, style.indent_spacing, style.window_border_size = 11, 14, 0
    style.window_menu_button_position = imgui.Dir.none
    style.tab_close_button_min_width_selected = 0
    for rgba, names in _COLORS.items():
        for name in names.split():
            style.set_color_(imgui.Col_[name], color(rgba))
