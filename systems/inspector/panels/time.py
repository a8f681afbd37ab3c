"""The Time panel: the buttons, the track of the kept past, and what the game is doing."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from rabble.engine.graphics.replay_viewer import JUMP_SECONDS, SPEEDS, clock
from rabble.engine.saving.timeline import Timeline
from rabble.systems.inspector import style
from rabble.systems.inspector.inspection import Inspection
from rabble.systems.inspector.time_breakpoints import Breakpoints
from rabble.systems.inspector.time_control import TimeControl
from rabble.systems.inspector.time_keeping import keeping

_BUTTON, _TRACK_HEIGHT, _KNOB = 30.0, 26.0, 7.0
_GROOVE = 0x3D475EFF
_OPTIONS_WIDTH = 225.0  # with Take over, shown or not, so that the track never moves under a drag


def start_time(inspection: Inspection) -> None:
    """The past is kept, and the keys and breakpoints work, whether or not the panel is shown."""
    control = inspection.keep(TimeControl, inspection)
    inspection.keep(Breakpoints, inspection)
    inspection.on_frame(lambda: _read_keys(inspection, control))


def _read_keys(inspection: Inspection, control: TimeControl) -> None:
    io, key, pressed = imgui.get_io(), imgui.Key, imgui.is_key_pressed
    if io.want_text_input or io.key_ctrl or io.key_alt or io.key_super:
        return
    if pressed(key.space, repeat=False):
        control.toggle()
    if pressed(key.comma) or pressed(key.period):
        control.step(back=pressed(key.comma))
    if pressed(key.j) or pressed(key.l):
        control.go_to(control.wanted + inspection.world.ticks(JUMP_SECONDS) * (-1 if pressed(key.j) else 1))
    if any(pressed(each, repeat=False) for each in (key.minus, key.equal, key.keypad_add)):
        control.change_speed(faster=not pressed(key.minus, repeat=False))
    if (timeline := control.timeline) and (pressed(key.home) or pressed(key.end)):
        control.go_to(timeline.earliest if pressed(key.home) else timeline.latest)


def draw_time(inspection: Inspection) -> None:
    control, breakpoints = inspection.keep(TimeControl, inspection), inspection.keep(Breakpoints, inspection)
    timeline = control.timeline
    _buttons(control, timeline)
    _position(inspection, control)
    if timeline is None:
        style.wrapped(f"The past is not kept. {control.problem}", style.ALARM)
        if imgui.button("Keep it from here"):
            control.keep_past()
        return
    _options(inspection, control, timeline)
    _track(control, timeline, breakpoints)
    if stop := breakpoints.stop:
        style.wrapped(f"{icons.ICON_FA_CIRCLE_PAUSE}  {stop}", style.ALARM)
    elif timeline.drift:
        style.wrapped(timeline.drift, style.ALARM)
    else:
        style.wrapped(*_status(timeline, inspection.world.dt))


def _button(icon: str, name: str, tip: str, enabled: bool = True) -> bool:
    imgui.begin_disabled(not enabled)
    clicked = imgui.button(f"{icon}##{name}", (_BUTTON, 0))
    imgui.end_disabled()
    imgui.set_item_tooltip(tip)
    imgui.same_line(spacing=3)
    return clicked


def _buttons(control: TimeControl, timeline: Timeline | None) -> None:
    has_past = timeline is not None and control.wanted > timeline.earliest
    if _button(icons.ICON_FA_BACKWARD_FAST, "earliest", "To the earliest tick (Home)", has_past) and timeline:
        control.go_to(timeline.earliest)
    if _step_button(icons.ICON_FA_BACKWARD_STEP, "back", "A tick back (,)", has_past):
        control.step(back=True)
    icon, tip = (icons.ICON_FA_PAUSE, "Pause") if control.is_playing else (icons.ICON_FA_PLAY, "Play")
    if _button(icon, "play", f"{tip} (Space)"):
        control.toggle()
    can_step = timeline is None or control.wanted != timeline.end
    if _step_button(icons.ICON_FA_FORWARD_STEP, "step", "A tick on (.)", can_step):
        control.step()
    is_behind = timeline is not None and control.wanted < timeline.latest
    if _button(icons.ICON_FA_FORWARD_FAST, "latest", "To the latest tick (End)", is_behind) and timeline:
        control.go_to(timeline.latest)
    imgui.same_line(spacing=10)
    imgui.set_next_item_width(76)
    if imgui.begin_combo("##speed", f"{control.playback.speed:g}x"):
        for speed in SPEEDS:
            if imgui.selectable(f"{speed:g}x", speed == control.playback.speed)[0]:
                control.playback.speed = speed
        imgui.end_combo()


def _step_button(icon: str, name: str, tip: str, enabled: bool) -> bool:
    imgui.push_item_flag(imgui.ItemFlags_.button_repeat, True)
    clicked = _button(icon, name, tip, enabled)
    imgui.pop_item_flag()
    return clicked


def _position(inspection: Inspection, control: TimeControl) -> None:
    imgui.same_line(spacing=10)
    imgui.set_next_item_width(104)
    changed, tick = imgui.drag_int(
        "##tick", control.wanted, 0.25, format="tick %d", flags=imgui.SliderFlags_.no_speed_tweaks
    )
    is_typing = imgui.is_item_active() and imgui.get_io().want_text_input
    if imgui.is_item_activated():
        control.pause()
    if changed and not is_typing:
        control.go_to(tick)
    imgui.set_item_tooltip("Drag for single ticks, or double-click to type one")
    imgui.same_line()
    imgui.text_disabled(clock(control.wanted * inspection.world.dt))


def _options(inspection: Inspection, control: TimeControl, timeline: Timeline) -> None:
    imgui.same_line(spacing=14)
    if imgui.get_content_region_avail().x < _OPTIONS_WIDTH:
        imgui.new_line()
    if (timeline.in_past or timeline.is_replay) and timeline.can_take_over:
        imgui.push_style_color(imgui.Col_.text, style.color(style.GOLD))
        if imgui.button(f"{icons.ICON_FA_CODE_BRANCH}  Take over##take over"):
            control.take_over()
        imgui.pop_style_color()
        imgui.set_item_tooltip("Forget what came after this tick, and play a new future from here")
        imgui.same_line()
    text, settings = "Keep while closed", keeping(inspection.app)
    spare = imgui.get_content_region_avail().x - imgui.calc_text_size(text).x - 1.3 * imgui.get_frame_height()
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare, 0))
    settings.while_closed = imgui.checkbox(text, settings.while_closed)[1]
    imgui.set_item_tooltip("Go on keeping the past after the inspector is closed")


def _track(control: TimeControl, timeline: Timeline, breakpoints: Breakpoints) -> None:
    corner, width = imgui.get_cursor_screen_pos(), max(imgui.get_content_region_avail().x, 4 * _KNOB)
    imgui.invisible_button("##track", (width, _TRACK_HEIGHT))
    first, span = timeline.earliest, max(timeline.latest - timeline.earliest, 1)
    left, length, y = corner.x + _KNOB, width - 2 * _KNOB, corner.y + _TRACK_HEIGHT / 2

    def x_of(tick: int) -> float:
        return left + length * min(max((tick - first) / span, 0), 1)

    share = min(max((imgui.get_mouse_pos().x - left) / length, 0), 1)
    pointed = min(first + round(share * span), timeline.latest)
    if imgui.is_item_active():
        control.go_to(pointed)
    elif imgui.is_item_hovered() and pointed != control.wanted:
        imgui.set_tooltip(f"tick {pointed:,}")
    pen, here = imgui.get_window_draw_list(), x_of(control.wanted)
    lit = style.packed(style.GOLD if timeline.is_behind else style.ACCENT)
    pen.add_rect_filled((left, y - 3), (left + length, y + 3), style.packed(_GROOVE), 3)
    pen.add_rect_filled((left, y - 3), (x_of(timeline.tick), y + 3), lit, 3)
    for tick in (each for each in timeline.forks if each >= first):
        x = x_of(tick)
        pen.add_triangle_filled((x - 4, y - 12), (x + 4, y - 12), (x, y - 5), style.packed(style.GOOD))
    for tick in (each for each in breakpoints.stops if each >= first):
        pen.add_circle_filled((x_of(tick), y + 9), 3, style.packed(style.ALARM))
    pen.add_circle_filled((here, y), _KNOB, style.packed(style.TEXT))


def _status(timeline: Timeline, dt: float) -> tuple[str, int]:
    kept = f"ticks {timeline.earliest:,} to {timeline.latest:,}"
    edit = " An edit, or Take over, begins a new future." if timeline.can_take_over else ""
    if timeline.is_replay:
        edit = "Take over makes it a live game, to play or edit." if edit else "It cannot be edited."
        return f"A replay, {kept}. {edit}", style.DIM
    if timeline.in_past:
        ago = (timeline.latest - timeline.tick) * dt
        return f"{ago:.1f} s in the past. Playing repeats what happened, and ignores input.{edit}", style.GOLD
    future = f", in a new future since tick {timeline.forks[-1]:,}" if timeline.forks else ""
    return f"Live{future}. Keeping {kept}, in {timeline.nbytes / 1e6:.1f} MB.", style.DIM
