"""The Systems panel: the time that each takes. They are timed only while it is seen."""

import numpy as np
from imgui_bundle import imgui

from rabble.systems.inspector import style
from rabble.systems.inspector.inspection import Inspection
from rabble.systems.inspector.panels import widgets
from rabble.systems.inspector.readings.timings import SystemTimes, Timing


class _Timer:
    def __init__(self, inspection: Inspection) -> None:
        self.times, self.was_seen, self.slowest_first = SystemTimes(), False, True
        inspection.on_frame(self._stop_unless_seen)
        inspection.on_close(self.times.stop)

    def _stop_unless_seen(self) -> None:
        if not self.was_seen:
            self.times.stop()
        self.was_seen = False


def draw_systems(inspection: Inspection) -> None:
    timer = inspection.keep(_Timer, inspection)
    timer.was_seen = True
    timer.times.start(inspection.app)
    if not (timings := timer.times.by_system()):
        style.wrapped("Systems are timed while this panel is seen. Play or step the game.", style.DIM)
        return
    ticks, total = np.array(timer.times.by_tick(), np.float32) * 1000, sum(each.mean for each in timings)
    style.wrapped(f"{1000 * total:.2f} ms a tick, {ticks.max():.2f} at worst")
    imgui.set_next_item_width(-1)
    imgui.plot_lines("##ticks", ticks, scale_min=0, graph_size=imgui.ImVec2(0, 30))
    _, timer.slowest_first = imgui.checkbox("Slowest first", timer.slowest_first)
    if timer.slowest_first:
        timings.sort(key=lambda each: -each.mean)
    if widgets.begin_table("systems", 3.2, 1, 1, flags=imgui.TableFlags_.scroll_y):
        imgui.table_setup_scroll_freeze(0, 1)
        widgets.cell("system", style.DIM)
        for title in ("ms", "worst"):
            imgui.table_next_column()
            widgets.figure(title, style.DIM)
        for timing in timings:
            _draw_row(timing, total)
        imgui.end_table()


def _draw_row(timing: Timing, total: float) -> None:
    imgui.table_next_column()
    widgets.bar(timing.mean / total)
    widgets.text(timing.name)
    if imgui.is_item_hovered():
        with widgets.tooltip():
            widgets.text(f"{timing.name}: {timing.mean / total:.0%} of a tick")
            widgets.text(f"In {timing.phase.name}, added by {timing.plugin or 'the app'}", style.DIM)
    for seconds, digits, color in ((timing.mean, 3, style.TEXT), (timing.worst, 2, style.DIM)):
        imgui.table_next_column()
        widgets.figure(f"{1000 * seconds:.{digits}f}", color)
