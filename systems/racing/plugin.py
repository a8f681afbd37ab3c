"""The racing plugin."""

from rabble.engine import App, Phase
from rabble.systems.arguments import check_app
from rabble.systems.racing.driving import drive_cars
from rabble.systems.racing.moving import move_cars
from rabble.systems.racing.neural_driver import drive_by_networks
from rabble.systems.racing.race import Race


def racing_plugin(app: App) -> None:
    """Moves each `Car` by its `Pedals`, runs the race, and lets each `Driver` drive."""
    check_app(app, "racing_plugin")
    app.add_resource(Race())
    app.add_system(drive_cars, phase=Phase.DECISION, label="drivers")
    app.add_system(drive_by_networks, phase=Phase.DECISION, label="drivers")
    app.add_system(move_cars, phase=Phase.STEERING, label="cars")
