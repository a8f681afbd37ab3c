"""Moving an esper game over in two steps, with the same result after each."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import esper

from rabble.engine import App, Column, Component, World, column

BALLS, TICKS, GRAVITY = 2000, 60, 10.0


@dataclass
class Ball:
    height: float
    speed: float = 0.0


class Bounce(esper.Processor):
    def process(self, dt: float) -> None:
        for _, ball in esper.get_component(Ball):
            ball.speed = abs(ball.speed) if ball.height < 0 else ball.speed - GRAVITY * dt
            ball.height += ball.speed * dt


def set_up() -> None:
    esper.add_processor(Bounce())
    for number in range(BALLS):
        esper.create_entity(Ball(number / 100))


def as_it_was() -> list[float]:
    esper.switch_world("the old game")
    esper.clear_database()
    esper.remove_processor(Bounce)
    set_up()
    for _ in range(TICKS):
        esper.process(1 / 30)
    return [ball.height for _, ball in sorted(esper.get_component(Ball))]


def in_an_app() -> list[float]:
    """Step 1: make an App first, and let it own the loop. That brings a window, saves and replays."""
    with App(tick_rate=30) as app:
        set_up()
        app.step(TICKS)
        return [app.world.get(entity, Ball).height for entity in app.world.query(Ball)]


class FastBall(Component):
    height: Column[float] = column()
    speed: Column[float] = column(0.0)


def bounce(world: World, dt: float) -> None:
    balls = world.query(FastBall)
    is_under = balls[FastBall.height] < 0
    balls.where(is_under)[FastBall.speed] = abs(balls.where(is_under)[FastBall.speed])
    balls.where(~is_under)[FastBall.speed] -= GRAVITY * dt
    balls[FastBall.height] += balls[FastBall.speed] * dt


def in_columns() -> list[float]:
    """Step 2: make a Component of whatever thousands have, and its processor a function of whole columns."""
    with App(tick_rate=30) as app:
        app.add_system(bounce)
        balls = app.world.spawn_batch(BALLS, FastBall(0))
        balls[FastBall.height] = [number / 100 for number in range(BALLS)]
        app.step(TICKS)
        return list(balls[FastBall.height])


STEPS: list[Callable[[], list[float]]] = [as_it_was, in_an_app, in_columns]

if __name__ == "__main__":
    for step in STEPS:
        began, heights = time.perf_counter(), step()
        print(
            f"{step.__name__}: mean height {sum(heights) / BALLS:.6f}, in {time.perf_counter() - began:.3f} s"
        )
