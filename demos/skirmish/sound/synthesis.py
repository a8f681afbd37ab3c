"""Each sound, made of struck, plucked and blown notes and of filtered noise. The tunes are all in D."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Wave = NDArray[np.float64]

RATE = 44_100


class Sound(NamedTuple):
    """`peak` is its loudness. The rest are as `Audio.add` takes them."""

    make: Callable[[], Wave]
    peak: float
    priority: float = 0
    vary: float = 0.08
    most: int = 2


def _times(seconds: float) -> Wave:
    return np.arange(round(seconds * RATE)) / np.float64(RATE)


def _hertz(semitones: float) -> float:
    """From the D above middle C."""
    return 293.66 * math.pow(2, semitones / 12)


def _shaped(wave: Wave, attack: float, decay: float) -> Wave:
    """It rises from nothing and dies away to nothing, so that neither end clicks."""
    share = np.linspace(0, 1, len(wave))
    return (
        wave * np.minimum(np.arange(len(wave)) / (attack * RATE), 1) * np.exp(-decay * share) * (1 - share**4)
    )


def _ring(seconds: float, hertz: float, *partials: tuple[float, float]) -> Wave:
    """Something struck. Each partial is a multiple of the pitch and a strength; high ones die first."""
    times, wave = _times(seconds), np.zeros(round(seconds * RATE))
    for ratio, strength in ((1, 1), *partials):
        wave += strength * np.sin(math.tau * hertz * ratio * times) * np.exp(-1.5 * ratio * times / seconds)
    return _shaped(wave, 0.002, 2.5)


def _knock(hertz: float, seconds: float = 0.1) -> Wave:
    return _ring(seconds, hertz, (1.6, 0.5), (2.7, 0.35))


def _metal(hertz: float, seconds: float) -> Wave:
    return _ring(seconds, hertz, (1.48, 0.6), (2.76, 0.4))


def _harp(note: float, seconds: float = 0.6) -> Wave:
    return _ring(seconds, _hertz(note), (2, 0.45), (3, 0.22), (4, 0.1))


def _bell(note: float, seconds: float = 1.2) -> Wave:
    return _ring(seconds, _hertz(note), (2, 0.3), (3.01, 0.2), (4.2, 0.08))


def _horn(note: float, seconds: float) -> Wave:
    """It slides up to its note, and grows brighter as it swells."""
    times = _times(seconds)
    bend = 1 - 0.03 * np.exp(-times / 0.04) + 0.003 * np.sin(math.tau * 5.5 * times)
    phase = np.cumsum(bend) * math.tau * _hertz(note) / RATE
    breath = _shaped(np.ones(len(times)), 0.05, 0.5)
    return np.sum([np.sin(n * phase) * breath ** (0.6 + 0.4 * n) / n**1.3 for n in range(1, 7)], axis=0)  # type: ignore[no-any-return]


def _hiss(seconds: float, hertz: float, attack: float = 0.002, decay: float = 5) -> Wave:
    """Noise in a broad band about a frequency."""
    count = round(seconds * RATE)
    spectrum = np.fft.rfft(np.random.default_rng(count).standard_normal(count))
    octaves = np.log2((np.fft.rfftfreq(count, 1 / RATE) + 1) / hertz)
    wave = np.fft.irfft(spectrum * np.exp(-(octaves**2)), count)
    return _shaped(wave / np.abs(wave).max(), attack, decay)


def _mix(*waves: Wave, apart: float = 0) -> Wave:
    starts = [round(place * apart * RATE) for place in range(len(waves))]
    mixed = np.zeros(max(start + len(wave) for start, wave in zip(starts, waves, strict=True)))
    for start, wave in zip(starts, waves, strict=True):
        mixed[start : start + len(wave)] += wave
    return mixed


def _echoed(wave: Wave) -> Wave:
    return _mix(wave, 0.22 * wave, 0.09 * wave, apart=0.13)


def _collapse() -> Wave:
    stones = [
        0.5 * 0.85**i * _knock(hertz, 0.16) for i, hertz in enumerate((150, 230, 120, 280, 170, 210, 140))
    ]
    return _mix(_hiss(1.6, 130, 0.03, 2.5), 0.35 * _hiss(1.0, 800, 0.02, 3), _mix(*stones, apart=0.13))


def _victory() -> Wave:
    chord = _mix(*(0.5 * _horn(note, 1.6) for note in (-12, 4, 7, 12)), 0.5 * _bell(24, 1.8))
    return _echoed(_mix(*(_horn(note, 0.22) for note in (-5, 0, 4, 7, 4, 7)), chord, apart=0.19))


def _defeat() -> Wave:
    chord = _mix(*(0.55 * _horn(note, 1.8) for note in (-12, -5, 0)))
    return _echoed(_mix(*(_horn(note, 0.55) for note in (7, 3, 2)), chord, apart=0.5))


def _notice(make: Callable[[], Wave], peak: float, priority: float = 2) -> Sound:
    return Sound(make, peak, priority, vary=0, most=1)


SOUNDS = {
    "chop": Sound(lambda: _mix(_knock(240, 0.13), 0.9 * _hiss(0.07, 1300)), 0.1),
    "dig": Sound(lambda: _mix(0.5 * _metal(1250, 0.16), _hiss(0.12, 700)), 0.06),
    "hammer": Sound(lambda: _mix(_knock(430, 0.08), 0.5 * _hiss(0.03, 2000)), 0.1),
    "felled": Sound(lambda: _mix(0.6 * _hiss(0.7, 1600, 0.35, 1), _knock(90, 0.3), apart=0.5), 0.14),
    "clash": Sound(lambda: _mix(0.6 * _metal(1050, 0.24), _hiss(0.06, 2400), _knock(170)), 0.13, 1, 0.2, 3),
    "thud": Sound(lambda: _mix(_knock(130, 0.14), 0.6 * _hiss(0.09, 600)), 0.14, 1, 0.15, 3),
    "arrow": Sound(lambda: _mix(_harp(-7, 0.1), 0.7 * _hiss(0.2, 2600, 0.05, 3)), 0.08, 1, 0.12, 3),
    "fall": Sound(lambda: _mix(_knock(110, 0.16), _hiss(0.2, 300), apart=0.07), 0.15, 1),
    "collapse": Sound(_collapse, 0.36, 2),
    "splash": Sound(lambda: _mix(_hiss(0.5, 900, 0.04, 3), 0.5 * _hiss(0.5, 2600, 0.1, 3)), 0.14, 1, 0.15),
    "select": _notice(lambda: _knock(760, 0.05), 0.08),
    "order": _notice(lambda: _mix(_harp(7, 0.12), _harp(12, 0.2), apart=0.055), 0.12),
    "buy": _notice(lambda: _mix(*(_metal(hertz, 0.12) for hertz in (1760, 2350, 1980)), apart=0.05), 0.08),
    "refused": _notice(lambda: _mix(_harp(-5, 0.16), _harp(-9, 0.26), apart=0.11), 0.18),
    "ready": _notice(lambda: _mix(_harp(4), _harp(7), apart=0.1), 0.13),
    "built": _notice(lambda: _echoed(_mix(*map(_harp, (0, 4, 7)), _bell(12), apart=0.1)), 0.2),
    "learnt": _notice(lambda: _echoed(_mix(*map(_bell, (7, 12, 14, 19)), apart=0.12)), 0.18),
    "alarm": _notice(lambda: _echoed(_mix(_horn(-7, 0.3), _horn(0, 0.8), apart=0.27)), 0.3, 3),
    "victory": _notice(_victory, 0.4, 4),
    "defeat": _notice(_defeat, 0.32, 4),
}


@functools.cache
def samples(name: str) -> Wave:
    wave = SOUNDS[name].make()
    return wave / float(np.abs(wave).max()) * SOUNDS[name].peak  # in this order it rounds to the very peak
