"""Puts the art together, in the order in which it is drawn."""

from rabble.demos.race.art import pictures
from rabble.demos.race.art.camera import Following, aim_camera
from rabble.demos.race.art.cars import draw_cars
from rabble.demos.race.art.circuit import Circuit
from rabble.demos.race.art.scenery import add_scenery
from rabble.demos.race.art.traces import PARTICLES, Traces
from rabble.engine import App, World
from rabble.engine.graphics import Atlas, Canvas
from rabble.systems.particles import add_particles
from rabble.systems.racing import Race, racing_plugin
from rabble.systems.rendering import SPRITES_ORDER, TERRAIN_ORDER, Terrain, rendering_plugin


class Stage:
    """A transient resource. It is empty until a frame is drawn, so a run with no picture pays nothing."""

    def __init__(self) -> None:
        self.circuit: Circuit | None = None
        self.traces: Traces | None = None


def art_plugin(app: App) -> None:
    app.require(racing_plugin)
    app.require(rendering_plugin)
    app.add_resource(Stage(), transient=True)
    app.add_resource(Following(), transient=True)
    app.world.resource(Atlas).add_lazily(pictures.paint)
    app.world.resource(Terrain).use([])
    add_particles(app, **PARTICLES)
    app.after_tick(_note_tick)
    app.on_restore(_cut)
    app.add_draw(aim_camera, order=TERRAIN_ORDER - 1)
    app.add_draw(_draw_circuit, order=TERRAIN_ORDER + 1)
    app.add_draw(draw_cars, order=SPRITES_ORDER + 11)  # over their smoke, so that the player is never blind
    app.add_draw(_draw_overhead, order=SPRITES_ORDER + 12)


def _note_tick(app: App) -> None:
    stage = app.world.resource(Stage)
    if stage.traces and (traces := _traces(app.world, stage)):
        traces.note_tick(app.world)


def _traces(world: World, stage: Stage) -> Traces | None:
    race = world.resource(Race)
    if race.track is not None and not (stage.traces and stage.traces.is_of(race)):
        stage.traces = Traces(race.track, race.start_tick)
    return stage.traces


def _cut(world: World) -> None:
    world.resource(Stage).traces = world.resource(Following).time = None


def _draw_circuit(world: World, canvas: Canvas) -> None:
    stage, race = world.resource(Stage), world.resource(Race)
    if race.track is None:
        stage.circuit = None
        return
    circuit = stage.circuit
    if circuit is None or circuit.track.samples is not race.track.samples or circuit.runoff != race.runoff:
        circuit = stage.circuit = Circuit(world.resource(Atlas), race.track, race.runoff)
        add_scenery(circuit)
    circuit.draw_ground(canvas)
    circuit.fences.draw(canvas)
    if traces := _traces(world, stage):
        traces.draw(canvas)
    circuit.props.draw(canvas)


def _draw_overhead(world: World, canvas: Canvas) -> None:
    if circuit := world.resource(Stage).circuit:
        circuit.overhead.draw(canvas)
