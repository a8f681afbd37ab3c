"""The replay viewer's panel: where its parts lie, and how they look."""

from rabble.engine.graphics.canvas import Canvas
from rabble.engine.graphics.notice import ALARM, DIM, GOLD, PANEL, TEXT, overlay_scale
from rabble.engine.graphics.values import Box, Point

_HINTS = (
    (12, "Space", "pause"),
    (118, "-  +", "speed"),
    (212, "J  L", "5 seconds"),
    (328, "<  >", "one tick"),
    (438, "Home  End", "either end"),
)
_TRIM, _BUTTON, _WELL, _AHEAD = 0x8C7648FF, 0x313642FF, 0x3C4250FF, 0x86692AFF


class Timeline:
    """It floats above the bottom edge and short of the corners, where games have their own panels."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._scale = overlay_scale(size)
        self._origin = size[0] / 2 - 310 * self._scale, size[1] - 152 * self._scale
        self.panel = self._box(0, 0, 620, 68)
        self.button = self._box(8, 8, 44, 44)
        self.track = self._box(60, 14, 604, 20)

    def on_panel(self, pixel: Point) -> bool:
        return _inside(self.panel, pixel)

    def on_button(self, pixel: Point) -> bool:
        return _inside(self.button, pixel)

    def on_track(self, pixel: Point) -> bool:
        return _inside(self._box(48, 0, 620, 34), pixel)

    def share_at(self, pixel: Point) -> float:
        left, _, right, _ = self.track
        return min(max((pixel[0] - left) / (right - left), 0.0), 1.0)

    def draw_panel(self, screen: Canvas, paused: bool, time: str, pace: str) -> None:
        _fill(screen, self.panel, PANEL)
        screen.rect(self.panel[:2], self.panel[2:], _TRIM, width=1)
        _fill(screen, self.button, _BUTTON)
        if paused:  # a triangle, in slices
            for step in range(14):
                _fill(screen, self._box(20 + step, 18 + step * 0.57, 21 + step, 34 - step * 0.57), TEXT)
        else:
            for left in (19, 28):
                _fill(screen, self._box(left, 18, left + 5, 34), TEXT)
        screen.text(time, self._point(60, 35), TEXT, 14 * self._scale, anchor="left")
        screen.text(pace, self._point(604, 35), GOLD, 14 * self._scale, anchor="right")
        size = 14 * self._scale
        starts = [x for x, _, _ in _HINTS]
        keys, meanings = [key for _, key, _ in _HINTS], [meaning for _, _, meaning in _HINTS]
        ends = [x + 8 + screen.measure_text(key, size)[0] / self._scale for x, key, _ in _HINTS]
        places, colors = (
            [self._point(x, 56) for x in (*starts, *ends)],
            [GOLD] * len(keys) + [DIM] * len(keys),
        )
        screen.text(keys + meanings, places, colors, size, anchor="left")

    def draw_track(self, screen: Canvas, played: float, wanted: float, departs: float | None) -> None:
        """Each is a share of the whole: the tick shown, the one sought, and the first that differs."""
        left, top, right, bottom = self.track

        def at(share: float) -> float:
            return left + share * (right - left)

        _fill(screen, self.track, _WELL)
        _fill(screen, (left, top, at(wanted), bottom), _AHEAD)
        _fill(screen, (left, top, at(played), bottom), GOLD)
        if departs is not None:
            _fill(screen, (min(at(departs), right - 3), top, right, bottom), ALARM)
        screen.circle((at(wanted), (top + bottom) / 2), 7 * self._scale, TEXT)

    def _point(self, x: float, y: float) -> Point:
        return round(self._origin[0] + x * self._scale), round(self._origin[1] + y * self._scale)

    def _box(self, left: float, top: float, right: float, bottom: float) -> Box:
        return (*self._point(left, top), *self._point(right, bottom))


def _inside(box: Box, pixel: Point) -> bool:
    return box[0] <= pixel[0] < box[2] and box[1] <= pixel[1] < box[3]


def _fill(screen: Canvas, box: Box, color: int) -> None:
    screen.rect(box[:2], box[2:], color)
