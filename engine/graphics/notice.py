"""A message over the game, for the engine's own controls."""

import textwrap

from rabble.engine.graphics.canvas import Canvas
from rabble.engine.graphics.hud import Hud

TEXT, DIM, GOLD, ALARM = 0xF4EEDCFF, 0xAAA798FF, 0xF4C854FF, 0xFF7468FF
PANEL = 0x171A21F0
ON_TOP = 900  # a draw order above any HUD
_TOP = 92  # clear of what games keep along the top edge


def overlay_scale(size: tuple[int, int]) -> float:
    return min(Hud.scale_for(size), 8)


def draw_notice(canvas: Canvas, text: str, color: int) -> None:
    draw_lines(canvas, textwrap.fill(text, 84, max_lines=6, placeholder=" ..."), color)


def draw_lines(canvas: Canvas, text: str, color: int, centred: bool = True) -> None:
    screen, scale = canvas.screen, overlay_scale(canvas.size)
    size = max(18 * scale, 10)
    width, height = screen.measure_text(text, size)
    middle, top = canvas.size[0] // 2, round(_TOP * scale)
    half, pad = round(width / 2 + 18 * scale), round(9 * scale)
    corners = (middle - half, top), (middle + half, top + height + 2 * pad)
    screen.rect(*corners, PANEL)
    screen.rect(*corners, color, width=1)
    x = middle if centred else round(middle - width / 2)
    screen.text(text, (x, top + pad), color, size, anchor="top" if centred else "top_left")
