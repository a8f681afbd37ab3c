"""Plays one game of zombies with the bot, and draws the director's curve as pacing.png, beside this file."""

from pathlib import Path

from rabble.demos.zombies import GAME
from rabble.demos.zombies.chart import draw_pacing
from rabble.engine import World
from rabble.engine.graphics import Canvas

SEED, SKILL = 1, 0.8


def draw(world: World, canvas: Canvas) -> None:
    canvas.screen.rect((0, 0), canvas.size, 0x12151BFF)
    draw_pacing(world, canvas.screen, (0, 0, *canvas.size), text_size=16)


if __name__ == "__main__":
    with GAME.build(seed=SEED, skill=SKILL) as app:
        print(GAME.play_out(app))
        app.add_draw(draw, order=1000)
        path = Path(__file__).with_name("pacing.png")
        app.screenshot(path, size=(1100, 620)).convert("RGB").quantize(256).save(path, optimize=True)
