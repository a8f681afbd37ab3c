"""The pacing director's plugin, and the order of its turn."""

from collections.abc import Callable
from numbers import Real

from rabble.components import Difficulty, Protagonist
from rabble.engine import App, Configurable, InvalidValueError, Phase, World
from rabble.systems.director.distances import living_protagonists
from rabble.systems.director.pacing.cycle import calm_down, feel_the_fight, turn_the_cycle
from rabble.systems.director.pacing.level import move_level
from rabble.systems.director.pacing.mobs import keep_sending, remove_stragglers, send_due_mob
from rabble.systems.director.pacing.rating import living_enemies, rate_players, remember_deaths
from rabble.systems.director.pacing.route import check_goal, drag_trail
from rabble.systems.director.pacing.state import PacingState
from rabble.systems.director.pacing.tuning import Pacing
from rabble.systems.director.pacing.unlocking import unlock_kinds
from rabble.systems.factions import factions_plugin
from rabble.systems.rules import add_vocabulary


class PacingDirector(Configurable, requires=[factions_plugin]):
    """Rates the players, moves the difficulty, and sends mobs in waves of tension and rest."""

    rating: Callable[[World], float] = rate_players

    def build(self, app: App) -> None:
        for kind in (Pacing, Difficulty):
            if kind not in app.world._resources:
                app.add_resource(kind())
        app.add_resource(PacingState())
        add_vocabulary(app, tuning=[Pacing])

        def direct_pacing(world: World, dt: float) -> None:
            if world.query(Protagonist) and living_protagonists(world):
                _direct(world, self.rating)

        app.add_system(direct_pacing, phase=Phase.STRATEGY, label="pacing")


def _direct(world: World, rating: Callable[[World], float]) -> None:
    tuning, state = world.resource(Pacing), world.resource(PacingState)
    feel_the_fight(world)
    turn_the_cycle(world)
    if state.clock % (period := max(world.ticks(tuning.interval), 1)) == 0:
        _take_turn(world, rating, period * world.dt)
    state.clock += 1


def _take_turn(world: World, rating: Callable[[World], float], seconds: float) -> None:
    tuning, state = world.resource(Pacing), world.resource(PacingState)
    check_goal(world, tuning.goal)
    remove_stragglers(world)
    remember_deaths(world, seconds)
    state.rating = _checked(rating, rating(world))
    move_level(world, seconds)
    enemies = living_enemies(world)
    calm_down(world, enemies, seconds)
    unlock_kinds(world)
    drag_trail(world)
    keep_sending(world)
    points = send_due_mob(world)
    state.curve._append(
        tuning.curve_length, seconds=world.tick * world.dt, rating=state.rating,
        level=world.resource(Difficulty).level, intensity=state.intensity, phase=state.phase,
        enemies=len(enemies), points=points,
    )  # fmt: skip


def _checked(rating: Callable[[World], float], answer: object) -> float:
    if not isinstance(answer, Real) or not 0 <= float(answer) <= 1:
        name = getattr(rating, "__name__", repr(rating))
        raise InvalidValueError(f"The rating {name} must return a number from 0 to 1, not {answer!r:.60}.")
    return float(answer)
