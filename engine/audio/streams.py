"""Turns a sound into what the device plays. Panning is done here, since PulseAudio's driver has none."""

import math

import numpy as np
from numpy.typing import NDArray

from rabble.engine.audio.device import RATE
from rabble.engine.audio.samples import Samples


class Stream:
    """Stereo frames at the device's rate: the sound, and then itself again or silence."""

    def __init__(self, samples: Samples, pan: float = 0.0, pitch: float = 1.0, loop: bool = False) -> None:
        self._frames, self._loop = samples.frames, loop
        self._step = samples.rate * pitch / RATE
        self._given = 0
        turn = (pan + 1) * math.pi / 4
        self._sides = np.minimum(
            math.sqrt(2) * np.array([math.cos(turn), math.sin(turn)]), 1, dtype=np.float32
        )
        self.seconds = math.inf if loop else samples.seconds / pitch

    def read(self, count: int) -> NDArray[np.int16]:
        first, self._given = self._given, self._given + count
        out = np.zeros((count, 2), np.int16)
        if not self._loop:
            count = min(count, math.ceil(len(self._frames) / self._step) - first)
        if count > 0:
            sound = self._between(np.arange(first, first + count, dtype=np.float64) * self._step)
            for side in (0, 1):
                out[:count, side] = sound[:, side % sound.shape[1]] * self._sides[side]
        return out

    def _between(self, places: NDArray[np.float64]) -> NDArray[np.float32]:
        whole, length = places.astype(np.int64), len(self._frames)

        def frames_at(indices: NDArray[np.int64]) -> NDArray[np.float32]:
            return self._frames.take(indices % length if self._loop else indices, 0, mode="clip").astype("f4")

        sound = frames_at(whole)
        if self._step != 1:
            sound += (frames_at(whole + 1) - sound) * (places - whole).astype(np.float32)[:, None]
        return sound
