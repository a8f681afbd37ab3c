"""The animation system: asks each condition once, then picks every layer's clip and frame in a kernel."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import AnimationLayer, Animator, Facing, Weapon
from rabble.engine import App, Batch, InvalidValueError, NotFoundError, Phase, World
from rabble.engine.errors import suggest
from rabble.engine.kernels import lean_kernel
from rabble.engine.saving.renames import Renames
from rabble.engine.schedule import name_of
from rabble.systems.animation.rigs import Rig
from rabble.systems.callbacks import AnyQuestion, ask, batched

TWIST_RATE = 12.0  # radians a second

_CODE, _QUESTION, _FIRST_FRAME, _FRAMES, _LOOPS, _AIMS = range(6)
_ALWAYS = -1


class _LayerTable:
    """One layer's clips in every rig, as arrays. Rig i has the clips from `starts[i]` to `starts[i + 1]`."""

    def __init__(
        self, world: World, layer: type[AnimationLayer], rigs: list[Rig], questions: list[AnyQuestion]
    ) -> None:
        clips = [clip for rig in rigs for clip in rig.layers.get(layer, ())]
        first_frames = np.cumsum([0, *(len(clip.frames) for clip in clips)])
        self.used_by = np.array([layer in rig.layers for rig in rigs])
        self.starts = np.cumsum([0, *(len(rig.layers.get(layer, ())) for rig in rigs)])
        self.fps = np.array([clip.fps for clip in clips], np.float64)
        self.frames = np.array([world.code(frame) for clip in clips for frame in clip.frames], np.int32)
        self.clips = np.zeros((len(clips), 6), np.int64)
        for fields, clip, first in zip(self.clips, clips, first_frames, strict=False):
            question = _ALWAYS if clip.when is None else questions.index(clip.when)
            fields[:] = world.code(clip.name), question, first, len(clip.frames), clip.loop, clip.aims


class Rigs:
    """A transient resource: an app's rigs, and tables made from them."""

    def __init__(self) -> None:
        self.by_name: dict[str, Rig] = {}
        self.number_of_code = np.full(1, -1)
        self.askers: dict[AnyQuestion, NDArray[np.bool_]] = {}
        self.layers: dict[type[AnimationLayer], _LayerTable] = {}

    def tabulate(self, world: World) -> None:
        rigs = list(self.by_name.values())
        codes = [world.code(rig.name) for rig in rigs]
        self.number_of_code = np.full(max(codes, default=0) + 2, -1)  # the last stands for all higher codes
        self.number_of_code[codes] = range(len(rigs))
        asked = [[clip.when for clips in rig.layers.values() for clip in clips if clip.when] for rig in rigs]
        self.askers = {each: np.array([each in own for own in asked]) for own in asked for each in own}
        self.questions = [batched("Clip", "when", each) for each in self.askers]
        layers = dict.fromkeys(layer for rig in rigs for layer in rig.layers)
        self.layers = {layer: _LayerTable(world, layer, rigs, list(self.askers)) for layer in layers}

    def numbers(self, world: World, units: Batch) -> NDArray[np.int64]:
        """Which rig each unit has, or -1."""
        return self.number_of_code.take(world.array(Animator.rig).take(units.rows), mode="clip")


def animation_plugin(app: App) -> None:
    """Plays the rig of each `Animator`."""
    app.add_resource(Rigs(), transient=True)
    app.add_system(animate, phase=Phase.ANIMATION, label="animation")
    app.on_add(Animator, _add_layers)
    app.on_load(_update_rig_names)


def add_rigs(app: App, *rigs: Rig) -> None:
    """Make rigs known by their names. This adds `animation_plugin` unless it is there."""
    app.require(animation_plugin)
    library = app.world.resource(Rigs)
    for rig in rigs:
        if not isinstance(rig, Rig):
            raise TypeError(f"add_rigs: expected a Rig, got {rig!r:.60}")
        if library.by_name.setdefault(rig.name, rig) is not rig:
            raise InvalidValueError(f"There is already a Rig named {rig.name!r}")
        library.tabulate(app.world)


def _update_rig_names(world: World) -> None:
    renames, units = world.resource(Renames), world.query(Animator)
    names = units[Animator.rig]
    for old in dict.fromkeys(names.tolist()):
        units.where(names == old)[Animator.rig] = renames.needed("rig", old, world.resource(Rigs).by_name)


def _add_layers(world: World, units: Batch) -> None:
    """Give units the layers that they lack. Blank ones show the clip that needs no condition."""
    library = world.resource(Rigs)
    numbers = library.numbers(world, units)
    for number, rig in enumerate(library.by_name.values()):
        group = units.where(numbers == number)
        for layer, clips in rig.layers.items() if group else ():
            image = clips[-1].frames[0] if clips and not clips[-1].when else ""
            group = group.alive()
            if lacking := group.where(~world.present(layer).take(group.rows)):
                world.add(lacking, layer())
            rows, images = group.having(layer).rows, world.array(layer.image)
            images[rows[images.take(rows) == world.code("")]] = world.code(image)


def animate(world: World, dt: float) -> None:
    if not world.query(Animator):
        return
    library = world.resource(Rigs)
    for layer, table in library.layers.items():
        bare = world.query(Animator, without=layer)
        if bare and (lacking := bare.where(table.used_by.take(library.numbers(world, bare)))):
            _add_layers(world, lacking)
    units = world.query(Animator)
    numbers = library.numbers(world, units)
    if np.count_nonzero(numbers < 0):
        lost = units.where(numbers < 0)
        name = lost[Animator.rig][0]
        raise NotFoundError(
            f"Animator.rig of entity {lost.ids[0]} is {name!r}, which is not a rig given to add_rigs. "
            + suggest(name, library.by_name)
        )
    answers = _ask_all(world, library, units, numbers)
    for layer, table in library.layers.items():
        # fmt: off
        _play(
            units.rows, world.row_ids, numbers, answers, table.starts, table.clips, table.fps, table.frames,
            world.code(""), world.tick, dt,
            world.present(Weapon), world.array(Weapon.aim), world.array(Facing.angle),
            world.array(layer.clip), world.array(layer.since),
            world.array(layer.image), world.array(layer.angle),
        )
        # fmt: on


def _ask_all(world: World, library: Rigs, units: Batch, numbers: NDArray[np.int64]) -> NDArray[np.bool_]:
    """A row for each condition. It is asked only about the units whose rig uses it."""
    answers = np.zeros((len(library.askers), len(units)), np.bool_)
    for answer, question, used_by in zip(answers, library.questions, library.askers.values(), strict=True):
        place = f"the clip condition {name_of(question)!r}"
        if np.count_nonzero(used_by) == len(used_by):
            answer[:] = ask(place, question, world, units)
        elif some := units.where(concerned := used_by.take(numbers)):
            answer[concerned] = ask(place, question, world, some)
    return answers


@lean_kernel
def _play(
    rows: NDArray[np.int64],
    ids: NDArray[np.int64],
    rigs: NDArray[np.int64],
    answers: NDArray[np.bool_],
    starts: NDArray[np.int64],
    clips: NDArray[np.int64],
    fps: NDArray[np.float64],
    frames: NDArray[np.int32],
    nothing: int,
    tick: int,
    dt: float,
    armed: NDArray[np.bool_],
    aim: NDArray[np.float32],
    facing: NDArray[np.float32],
    playing: NDArray[np.int32],
    since: NDArray[np.int64],
    image: NDArray[np.int32],
    angle: NDArray[np.float32],
) -> None:
    for place in range(len(rows)):
        # Unsigned indices spare the check for negative ones.
        row, rig = np.uint64(rows[place]), np.uint32(rigs[place])
        clip, end = np.uint32(starts[rig]), np.uint32(starts[np.uint32(rig + 1)])
        while clip < end and clips[clip, _QUESTION] != _ALWAYS:
            if answers[np.uint64(clips[clip, _QUESTION]), place]:
                break
            clip = np.uint32(clip + 1)
        if clip == end:
            if playing[row] != nothing:
                playing[row] = image[row] = nothing
            continue
        if playing[row] != clips[clip, _CODE]:
            playing[row], since[row] = clips[clip, _CODE], tick
        frame, count = 0, clips[clip, _FRAMES]
        if count > 1:
            frame = max(0, int((tick - since[row]) * dt * fps[clip] + 1e-6))
            # Loops begin at a frame set by the id, so that an army does not march in lockstep.
            looped = int(np.int64(np.uint64(frame + ids[row]) % np.uint64(count)))
            frame = looped if clips[clip, _LOOPS] else min(frame, count - 1)
        image[row] = frames[np.uint64(clips[clip, _FIRST_FRAME] + frame)]
        wanted = float(aim[row] - facing[row]) if clips[clip, _AIMS] and armed[row] else 0.0
        turn = wanted - angle[row]
        if turn:
            turn -= math.tau * math.floor(turn / math.tau + 0.5)
            twisted = angle[row] + max(-TWIST_RATE * dt, min(turn, TWIST_RATE * dt))
            angle[row] = twisted - math.tau * math.floor(twisted / math.tau + 0.5)
