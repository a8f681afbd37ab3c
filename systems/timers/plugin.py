"""The timers plugin."""

from rabble.engine import App, Phase
from rabble.systems.timers.counting import count_time
from rabble.systems.timers.tweens import Tweens, run_tweens


def timers_plugin(app: App) -> None:
    """Counts down each `Timer` and `Lifetime`, and runs tweens."""
    app.add_resource(Tweens())
    app.add_system(count_time, phase=Phase.INPUT, after="commands", label="timers")
    app.add_system(run_tweens, phase=Phase.ANIMATION, label="tweens")
