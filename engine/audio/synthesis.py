"""The built-in effects, made from tones and noise so that a game needs no sound files."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from rabble.engine.audio.device import RATE

Wave = NDArray[np.float64]
_PEAK = 0.5  # leaves room for several at once


def _times(seconds: float) -> Wave:
    return np.arange(round(seconds * RATE)) / np.float64(RATE)


def _struck(wave: Wave, decay: float) -> Wave:
    """It starts within 3 ms and dies away to nothing, so that neither end clicks."""
    share = np.linspace(0, 1, len(wave))
    return wave * np.minimum(np.arange(len(wave)) / (0.003 * RATE), 1) * np.exp(-decay * share) * (1 - share)


def _tone(seconds: float, first: float, last: float | None = None, edge: float = 0, decay: float = 2) -> Wave:
    """It slides from one frequency to another. `edge` adds the overtones of a square wave."""
    phase = np.cumsum(np.geomspace(first, last or first, len(_times(seconds)))) * (2 * np.pi / RATE)
    return _struck(np.sin(phase) + edge * sum(np.sin(n * phase) / n for n in (3, 5, 7)), decay)


def _noise(seconds: float, cutoff: float, decay: float = 3) -> Wave:
    count = len(_times(seconds))
    spectrum = np.fft.rfft(np.random.default_rng(count).standard_normal(count))
    wave = np.fft.irfft(spectrum / (1 + (np.fft.rfftfreq(count, 1 / RATE) / cutoff) ** 2), count)
    return _struck(wave / np.abs(wave).max(), decay)


def _together(*waves: Wave, apart: float = 0) -> Wave:
    starts = [round(place * apart * RATE) for place in range(len(waves))]
    mix = np.zeros(max(start + len(wave) for start, wave in zip(starts, waves, strict=True)))
    for start, wave in zip(starts, waves, strict=True):
        mix[start : start + len(wave)] += wave
    return mix


def _tune(apart: float, ring: float, *semitones: int) -> Wave:
    """Notes count from the A of 440 Hz. The last rings on."""
    lengths = [apart * 1.6] * (len(semitones) - 1) + [ring]
    notes = [
        _tone(long, 440 * 2 ** (note / 12), edge=0.6) for long, note in zip(lengths, semitones, strict=True)
    ]
    return _together(*notes, apart=apart)


def _swell(wave: Wave) -> Wave:
    return np.asarray(wave * np.sin(np.linspace(0, np.pi, len(wave))) ** 2)


# Each with its loudness beside the others.
EFFECTS: dict[str, tuple[float, Callable[[], Wave]]] = {
    "click": (0.5, lambda: _tone(0.04, 1400, 900, decay=4)),
    "step": (0.4, lambda: _together(_noise(0.07, 500, 4), 0.5 * _tone(0.06, 110, 70))),
    "pickup": (0.7, lambda: _tune(0.07, 0.3, 12, 19)),
    "alert": (0.8, lambda: _together(*[_tone(0.14, 620, 930, edge=1, decay=0.5)] * 2, apart=0.15)),
    "swing": (0.6, lambda: _swell(_noise(0.22, 1800, 0))),
    "shot": (0.9, lambda: _together(_noise(0.2, 2800, 6), 0.6 * _tone(0.12, 420, 70, decay=4))),
    "hit": (0.9, lambda: _together(_noise(0.1, 1200, 5), _tone(0.14, 190, 60, decay=3))),
    "hurt": (0.8, lambda: _together(_tone(0.26, 330, 120, edge=1), 0.4 * _noise(0.12, 900))),
    "explosion": (
        1.0,
        lambda: _together(_noise(0.9, 320), 0.3 * _noise(0.3, 2500), 0.5 * _tone(0.6, 80, 32)),
    ),
    "door": (0.8, lambda: _together(0.5 * _noise(0.16, 700, 1), _tone(0.2, 120, 65, 0.5, 4), apart=0.13)),
    "win": (0.8, lambda: _tune(0.12, 0.7, 3, 7, 10, 15)),
    "lose": (0.8, lambda: _tune(0.22, 0.9, -2, -6, -9, -14)),
}


def effect(name: str) -> Wave:
    loudness, make = EFFECTS[name]
    wave = make()
    return wave * (_PEAK * loudness / float(np.abs(wave).max()))
