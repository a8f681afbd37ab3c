"""The quick way for plain rigs: a layer's clip follows from the conditions, and its frame from the tick."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.components import AnimationLayer, Facing, Weapon
from rabble.engine import Batch, World
from rabble.engine.kernels import lean_kernel
from rabble.systems.animation.rigs import Rig
from rabble.systems.callbacks import AnyQuestion
from rabble.systems.sharing import shared_range

TWIST_RATE = 12.0  # radians a second

_CODE, _QUESTION, _FIRST_FRAME, _FRAMES, _LOOPS, _AIMS = range(6)
_ALWAYS = -1


class PlainTable:
    """One layer's clips in every rig, as arrays. Rig i has the clips from `starts[i]` to `starts[i + 1]`."""

    def __init__(
        self, world: World, layer: type[AnimationLayer], rigs: list[Rig], questions: list[AnyQuestion]
    ) -> None:
        clips = [clip for rig in rigs for clip in rig.layers.get(layer, ())]
        first_frames = np.cumsum([0, *(len(clip._images) for clip in clips)])
        self.starts = np.cumsum([0, *(len(rig.layers.get(layer, ())) for rig in rigs)])
        self.fps = np.array([clip.fps for clip in clips], np.float64)
        self.frames = np.array([world.code(frame) for clip in clips for frame in clip._images], np.int32)
        self.clips = np.zeros((len(clips), 6), np.int64)
        for fields, clip, first in zip(self.clips, clips, first_frames, strict=False):
            question = _ALWAYS if clip.when is None else questions.index(clip.when)
            fields[:] = world.code(clip.name), question, first, len(clip._images), bool(clip.loop), clip.aims


def play_plain(
    world: World,
    tables: dict[type[AnimationLayer], PlainTable],
    units: Batch,
    numbers: NDArray[np.int64],
    answers: NDArray[np.bool_],
) -> None:
    for layer, table in tables.items():
        # fmt: off
        _play(
            units.rows, world.row_ids, numbers, answers, table.starts, table.clips, table.fps, table.frames,
            world.code(""), world.tick, world.dt,
            world.present(Weapon), world._array(Weapon.aim), world._array(Facing.angle),
            world._array(layer.clip), world._array(layer.since_tick),
            world._array(layer.image), world._array(layer.angle),
        )
        # fmt: on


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
    for place in shared_range(len(rows), 1, 512):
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
