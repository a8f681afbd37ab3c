"""Draws an analysis as a map with a legend. It needs no OpenGL."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from rabble.engine import NotFoundError
from rabble.engine.errors import suggest
from rabble.systems.terrain import palette
from rabble.systems.terrain.analysis import TerrainAnalysis, check_analysis
from rabble.systems.terrain.features import Point

MARKS = ("chokepoints", "sites", "deposits", "towers", "jumps", "hidden", "vantage")

_FINE = 2  # it is drawn this many times too large, and shrunk to smooth its edges
_LONGEST_SIDE, _MOST_ZOOM = 1024, 24  # pixels
_MARGIN, _LEGEND_WIDTH, _ROW = 40, 290, 42
_CROWDED = 100  # with more chokepoints than this, their widths and towers would hide the map
_WHITE = 0xFFFFFFFF


def _rgb(color: int) -> tuple[int, int, int]:
    return color >> 24, color >> 16 & 255, color >> 8 & 255


class _Pen:
    """The marks, at places in the finished picture's pixels."""

    def __init__(self, image: Image.Image) -> None:
        self._draw = ImageDraw.Draw(image)
        self._fonts: dict[float, Any] = {}

    def text(self, at: Point, text: str, size: float, color: int, anchor: str = "mm", halo: int = 0) -> None:
        place, font, edge = (at[0] * _FINE, at[1] * _FINE), self._font(size), 3 if halo else 0
        self._draw.text(place, text, _rgb(color), font, anchor, stroke_width=edge, stroke_fill=_rgb(halo))

    def shortened(self, text: str, size: float, room: float) -> str:
        text = " ".join(text[:100].split())
        while self._font(size).getlength(text) > room * _FINE:
            text = text[:-4] + "..."
        return text

    def line(self, start: Point, end: Point, color: int, width: float) -> None:
        self._draw.line([each * _FINE for each in (*start, *end)], _rgb(color), round(width * _FINE))

    def disc(self, at: Point, radius: float, color: int, edge: int = _WHITE) -> None:
        box = [(at[axis] + side * radius) * _FINE for side in (-1, 1) for axis in (0, 1)]
        self._draw.ellipse(box, _rgb(color), _rgb(edge), _FINE)

    def polygon(
        self, at: Point, radius: float, sides: int, color: int, turn: float = 0, edge: int = _WHITE
    ) -> None:
        circle = at[0] * _FINE, at[1] * _FINE, radius * _FINE
        self._draw.regular_polygon(circle, sides, turn, _rgb(color), _rgb(edge), _FINE)

    def chokepoint(self, start: Point, end: Point, size: float = 1) -> None:
        self.line(start, end, palette.CHOKEPOINT, 4 * size)
        for at in (start, end):
            self.disc(at, 3 * size, palette.CHOKEPOINT, palette.CHOKEPOINT)

    def jump(self, start: Point, end: Point) -> None:
        (x, y), stretch = start, max(14 / math.dist(start, end) - 1, 0) / 2
        dx, dy = end[0] - x, end[1] - y
        ends = [(x + dx * share, y + dy * share) for share in (-stretch, 1 + stretch)]
        self.line(ends[0], ends[1], palette.JUMP, 2.5)
        for at in ends:
            self.disc(at, 3.5, palette.JUMP, palette.WALL)

    def site(self, at: Point, rank: int) -> None:
        self.disc(at, 10, palette.SITE)
        self.text(at, str(rank), 12, _WHITE)

    def deposit(self, at: Point, size: float = 1) -> None:
        self.polygon(at, 6 * size, 4, palette.DEPOSIT, 45, palette.WALL)

    def tower(self, at: Point) -> None:
        self.polygon(at, 4.5, 4, palette.TOWER)

    def hidden(self, at: Point) -> None:
        self.disc(at, 5.5, palette.HIDDEN)

    def vantage(self, at: Point) -> None:
        self.polygon(at, 8, 3, palette.VANTAGE)

    def _font(self, size: float) -> Any:
        if size not in self._fonts:
            self._fonts[size] = ImageFont.load_default(size * _FINE)
        return self._fonts[size]


class _Frame(NamedTuple):
    """The cells that are shown, and the pixels of one."""

    left: int
    top: int
    width: int
    height: int
    zoom: float

    def at(self, point: Point) -> Point:
        return _MARGIN + (point[0] - self.left) * self.zoom, _MARGIN + (point[1] - self.top) * self.zoom

    @property
    def corner(self) -> Point:
        return self.at((self.left + self.width, self.top + self.height))


def terrain_picture(
    analysis: TerrainAnalysis, *, title: str = "", marks: Iterable[str] | None = None
) -> Image.Image:
    """A Pillow image of the regions, with all or some kinds of mark. Of a ranked kind it draws the best."""
    check_analysis(analysis, "terrain_picture")
    is_crowded = len(analysis.chokepoints) > _CROWDED
    if marks is None:
        marks = [name for name in MARKS if name != "towers" or not is_crowded]
    shown = checked_marks(marks)
    frame = _frame(analysis)
    right, bottom = frame.corner
    size = round(right) + _LEGEND_WIDTH, round(max(bottom, _MARGIN + _ROW * (len(MARKS) + 5))) + _MARGIN // 2
    image = Image.new("RGB", (size[0] * _FINE, size[1] * _FINE), _rgb(palette.PAPER))
    image.paste(_ground(analysis, frame), (_MARGIN * _FINE, _MARGIN * _FINE))
    pen = _Pen(image)
    _rulers(pen, frame)
    _marks(pen, analysis, frame, shown, is_crowded)
    _legend(pen, analysis, right + 24, str(title), shown)
    return image.resize(size, Image.Resampling.BOX)


def checked_marks(marks: Iterable[str]) -> set[str]:
    listed = [marks] if isinstance(marks, str) else list(marks)
    for name in listed:
        if name not in MARKS:
            raise NotFoundError(f"There is no mark {name!r:.60}. {suggest(str(name), MARKS)}")
    return set(listed)


def _frame(analysis: TerrainAnalysis) -> _Frame:
    """A thick border of wall is left out."""
    spans, ground = [], analysis.labels >= 0
    for axis in (0, 1):
        used = np.asarray(ground.any(axis=axis))
        first, last, border = int(used.argmax()), len(used) - int(used[::-1].argmax()), len(used) // 40 + 1
        wet = analysis.water.any(axis=axis)
        if wet.mean() > 0.9:  # an open sea is part of the map
            first, last = 0, len(used)
        spans.append((max(first - border, 0), min(last + border, len(used))))
    (left, right), (top, bottom) = spans
    zoom = min(_LONGEST_SIDE / max(right - left, bottom - top), _MOST_ZOOM)
    return _Frame(left, top, right - left, bottom - top, zoom)


def _ground(analysis: TerrainAnalysis, frame: _Frame) -> Image.Image:
    step = frame.zoom * _FINE
    rows, columns = (
        start + ((np.arange(max(round(cells * step), 1)) + 0.5) / step).astype(np.intp).clip(0, cells - 1)
        for start, cells in ((frame.top, frame.height), (frame.left, frame.width))
    )
    labels, water = analysis.labels[np.ix_(rows, columns)], analysis.water[np.ix_(rows, columns)]
    colors = np.append(palette.region_colors(analysis), np.uint32(palette.WALL))[labels]
    colors[water] = palette.WATER
    pixels = colors.astype(">u4").view(np.uint8).reshape(*colors.shape, 4)[..., :3]
    # Walls cast a little shade, so that they read as raised.
    walls = ((labels < 0) & ~water).astype(np.float32)
    shade = np.where(walls, 0, ndimage.uniform_filter(walls, 4 * _FINE + 1, origin=_FINE))
    return Image.fromarray((pixels * (1 - 0.4 * shade[..., None])).astype(np.uint8))


def _rulers(pen: _Pen, frame: _Frame) -> None:
    step = next(
        each * 10**power for power in range(9) for each in (1, 2, 5) if each * 10**power * frame.zoom >= 70
    )
    for x in range(-(-frame.left // step) * step, frame.left + frame.width, step):
        across = frame.at((x, 0))[0]
        pen.line((across, _MARGIN - 5), (across, _MARGIN), palette.FAINT, 1)
        pen.text((across, _MARGIN - 14), str(x), 11, palette.FAINT)
    for y in range(-(-frame.top // step) * step, frame.top + frame.height, step):
        down = frame.at((0, y))[1]
        pen.line((_MARGIN - 5, down), (_MARGIN, down), palette.FAINT, 1)
        pen.text((_MARGIN - 8, down), str(y), 11, palette.FAINT, "rm")


def _marks(pen: _Pen, analysis: TerrainAnalysis, frame: _Frame, shown: set[str], is_crowded: bool) -> None:
    at, most = frame.at, palette.most_marks(analysis)
    if "deposits" in shown:
        for (x, y), worth in zip(analysis.deposits.tolist(), analysis.worth.tolist(), strict=True):
            pen.deposit(at((x, y)), max(math.sqrt(worth / analysis.worth.max()) * 1.5, 0.7))
    for jump in analysis.thin_obstacles[: most * ("jumps" in shown)]:
        pen.jump(at(jump.start), at(jump.end))
    for tower in analysis.fortifications if "towers" in shown else ():
        pen.tower(at(tower.position))
    for spot in analysis.hidden_spots[: most * ("hidden" in shown)]:
        pen.hidden(at(spot.position))
    for spot in analysis.vantage_points[: most * ("vantage" in shown)]:
        pen.vantage(at(spot.position))
    for rank, site in enumerate(analysis.base_sites[: most * ("sites" in shown)], 1):
        pen.site(at(site.position), rank)
    if "chokepoints" in shown:
        for each in analysis.chokepoints:
            pen.chokepoint(at(each.ends[0]), at(each.ends[1]), 0.65 if is_crowded else 1)
        for each in () if is_crowded else analysis.chokepoints:
            (x, y), (dx, dy) = at(each.center), np.subtract(*each.ends) * 13 / math.dist(*each.ends)
            pen.text((x + dy, y - dx), f"{each.width:.0f}", 13, palette.TOWER, halo=_WHITE)


def _legend(pen: _Pen, analysis: TerrainAnalysis, left: float, title: str, shown: set[str]) -> None:
    height, width = analysis.labels.shape
    pen.text(
        (left, _MARGIN + 8), pen.shortened(title or "Terrain", 22, _LEGEND_WIDTH - 36), 22, palette.INK, "lm"
    )
    pen.text((left, _MARGIN + 32), f"{width} x {height} cells", 13, palette.FAINT, "lm")
    y = _MARGIN + 32.0
    for mark, draw, name, detail in _entries(pen, analysis):
        if not mark or mark in shown:
            y += _ROW
            draw((left + 12, y + 6))
            pen.text((left + 36, y), name, 14, palette.INK, "lm")
            pen.text((left + 36, y + 16), detail, 11.5, palette.FAINT, "lm")


def _entries(pen: _Pen, analysis: TerrainAnalysis) -> Iterator[tuple[str, Callable[[Point], None], str, str]]:
    most = palette.most_marks(analysis)

    def swatch(color: int) -> Callable[[Point], None]:
        return lambda at: pen.polygon(at, 13, 4, color, edge=palette.FAINT)

    def across(draw: Callable[[Point, Point], None]) -> Callable[[Point], None]:
        return lambda at: draw((at[0] - 8, at[1]), (at[0] + 8, at[1]))

    def best(things: Sequence[object], name: str) -> str:
        return f"Best {most} of {counted(things, name)}" if len(things) > most else counted(things, name)

    islands = counted(analysis.islands, "island")
    yield (
        "",
        swatch(palette.GROUNDS[1]),
        counted(analysis.regions, "region"),
        f"in pale colours, on {islands}",
    )
    yield "", swatch(palette.WALL), "Walls", "stop walking and sight"
    if analysis.water.any():
        yield "", swatch(palette.WATER), "Water", "stops walking only"
    widths = [each.width for each in analysis.chokepoints]
    span = " to ".join(dict.fromkeys(f"{extreme(widths, default=0):.0f}" for extreme in (min, max)))
    yield (
        "chokepoints",
        across(pen.chokepoint),
        counted(widths, "chokepoint"),
        f"width in cells: {span}" * bool(widths),
    )
    yield "towers", pen.tower, counted(analysis.fortifications, "tower place"), "cover a chokepoint"
    yield (
        "sites",
        lambda at: pen.site(at, 1),
        best(analysis.base_sites, "base site"),
        "numbered from the best",
    )
    if len(analysis.deposits):
        clusters = counted(analysis.clusters, "cluster")
        yield "deposits", pen.deposit, counted(analysis.deposits.tolist(), "deposit"), f"in {clusters}"
    yield (
        "jumps",
        across(pen.jump),
        best(analysis.thin_obstacles, "thin obstacle"),
        "a jump saves a long walk",
    )
    yield "hidden", pen.hidden, best(analysis.hidden_spots, "hidden spot"), "seen from little ground"
    yield (
        "vantage",
        pen.vantage,
        best(analysis.vantage_points, "vantage point"),
        "see far, and watch chokepoints",
    )


def counted(things: Sequence[object], name: str) -> str:
    return f"{len(things):,} {name}{'' if len(things) == 1 else 's'}"
