"""The default battle of 3,000 ticks, fought in other processes."""

import os
import subprocess
import sys

TICKS = 3000

RUN = """
import gc, sys
gc.set_threshold(50_000)  # the first of these compiles the kernels
from rabble.demos import rts

until, draws, load, save = sys.argv[1:]
if load:  # a process that has never seen this battle, or this map
    app = rts.build(seed=77, units=10)
    app.load(load)
else:
    app = rts.build(seed=1)
if draws:
    app.after_tick(lambda app: app.world.tick % 100 < 2 and app.screenshot(size=(320, 180)))
app.step(int(until) - app.world.tick)
if save:
    app.save(save)
print(app.checksum(), rts.count_units(app.world))
"""


def fight(until=TICKS, *, draws=False, load="", save="", **variables):
    """The checksum, and how many units live. A variable that is None is taken out of the environment."""
    command = [sys.executable, "-P", "-c", RUN, str(until), "yes" * draws, str(load), str(save)]
    env = {name: value for name, value in {**os.environ, **variables}.items() if value is not None}
    checksum, living = subprocess.check_output(command, env=env, text=True).split()
    return checksum, int(living)
