"""Where the panels dock at first, and what they leave of the game."""

from collections.abc import Iterable

from imgui_bundle import imgui

from rabble.systems.inspector.extensions import Panel, Place
from rabble.systems.inspector.shell.routing import Screen
from rabble.systems.inspector.style import label

_DOCK = 0x7ABB1E
_SPLITTER = 4.0  # points beside a panel's edge in which a press drags that edge
_LEAST_VIEW = 0.25  # of the window's width, and of its height
_NO_PANELS = ("WindowOverViewport", "Debug##Default")
_docking = imgui.internal


def window_name(title: str) -> str:
    return label(title)


def dock(panels: Iterable[Panel]) -> None:
    """Lay these out anew."""
    size = imgui.get_main_viewport().work_size
    _docking.dock_builder_remove_node(_DOCK)
    _docking.dock_builder_add_node(_DOCK, _docking.DockNodeFlagsPrivate_.dock_space)
    _docking.dock_builder_set_node_size(_DOCK, (max(size.x, 64), max(size.y, 64)))
    right = min(max(0.31 * size.x, 400), 0.4 * size.x)
    left = min(max(0.16 * size.x, 240), 0.24 * size.x)
    nodes: dict[Place, int] = {}
    nodes["right"], rest = _split(_DOCK, imgui.Dir.right, right / size.x)
    nodes["bottom"], rest = _split(rest, imgui.Dir.down, min(150 / max(size.y, 1), 0.3))
    nodes["left"], rest = _split(rest, imgui.Dir.left, left / (size.x - right))
    nodes["right_bottom"], nodes["right"] = _split(nodes["right"], imgui.Dir.down, 0.42)
    nodes["left_bottom"], nodes["left"] = _split(nodes["left"], imgui.Dir.down, 0.5)
    for panel in panels:
        _docking.dock_builder_dock_window(window_name(panel.title), nodes[panel.place])
    _docking.dock_builder_finish(_DOCK)


def would_squeeze_the_game() -> bool:
    """Panels keep their sizes, so all that a shrinking window loses comes out of the game's view."""
    whole, game = _docking.dock_builder_get_node(_DOCK), _docking.dock_builder_get_central_node(_DOCK)
    if whole is None or game is None:
        return False
    sides = zip(imgui.get_main_viewport().work_size, whole.size, game.size, strict=True)
    return any(now < was - 1 and view - (was - now) < _LEAST_VIEW * now for now, was, view in sides)


def dock_space() -> None:
    flags = imgui.DockNodeFlags_.passthru_central_node | imgui.DockNodeFlags_.no_docking_over_central_node
    imgui.dock_space_over_viewport(_DOCK, None, flags | _docking.DockNodeFlagsPrivate_.no_close_button)


def in_front(titles: Iterable[str]) -> list[str]:
    windows = {title: _docking.find_window_by_name(window_name(title)) for title in titles}
    return [title for title, window in windows.items() if window and window.was_active and not window.hidden]


def bring_to_front(title: str) -> None:
    window = _docking.find_window_by_name(window_name(title))
    if window.dock_node is not None and window.dock_node.tab_bar is not None:
        window.dock_node.tab_bar.next_selected_tab_id = window.tab_id
    imgui.set_window_focus(window_name(title))


def view(scale: float) -> tuple[int, int, int, int]:
    """The game's part of the window, in pixels."""
    node = _docking.dock_builder_get_central_node(_DOCK)
    left, top = round(node.pos.x * scale), round(node.pos.y * scale)
    return left, top, left + max(round(node.size.x * scale), 1), top + max(round(node.size.y * scale), 1)


def screen(scale: float) -> Screen:
    """Call it at the end of a frame."""
    seen = Screen(view(scale))
    if imgui.is_popup_open("", imgui.PopupFlags_.any_popup):  # the next click closes that
        seen.covered.append(seen.view)
    for window in imgui.get_current_context().windows:
        is_host = window.name.startswith(_NO_PANELS) and "/" not in window.name
        is_part = window.flags & imgui.WindowFlags_.child_window and window.dock_node is None
        passes = window.flags & imgui.WindowFlags_.no_mouse_inputs
        if window.active and not (window.hidden or is_host or is_part or passes):
            (x, y), (width, height) = window.pos, window.size
            left, top, right, bottom = (
                x - _SPLITTER,
                y - _SPLITTER,
                x + width + _SPLITTER,
                y + height + _SPLITTER,
            )
            seen.covered.append((left * scale, top * scale, right * scale, bottom * scale))
    return seen


def _split(node: int, side: imgui.Dir, share: float) -> tuple[int, int]:
    halves = _docking.dock_builder_split_node(node, side, share)
    return halves.id_at_dir, halves.id_at_opposite_dir
