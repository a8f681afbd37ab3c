"""The racing plugin."""

from rabble.engine import App, Phase, World
from rabble.systems.arguments import check_app
from rabble.systems.racing.course import course_of
from rabble.systems.racing.driving import drive_cars
from rabble.systems.racing.moving import move_cars
from rabble.systems.racing.neural_driver import drive_by_networks
from rabble.systems.racing.race import Race


def _check_track(world: World) -> None:
    """A track from a save is checked when it is first used, which would be too late to refuse the save."""
    if (track := world.resource(Race).track) is not None:
        course_of(track)


def racing_plugin(app: App) -> None:
    """Moves each `Car` by its `Pedals`, runs the race, and lets each `Driver` drive."""
    check_app(app, "racing_plugin")
    app.add_resource(Race())
    app.on_load(_check_track)
    app.add_system(drive_cars, phase=Phase.DECISION, label="drivers")
    app.add_system(drive_by_networks, phase=Phase.DECISION, label="drivers")
    app.add_system(move_cars, phase=Phase.STEERING, label="cars")
