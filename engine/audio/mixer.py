"""The voices, the music and the volumes. A process has one set, as it has one window, whatever its scenes."""

import atexit
import math
import numbers
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from rabble.engine.audio import device
from rabble.engine.audio.samples import Samples
from rabble.engine.audio.streams import Stream
from rabble.engine.errors import InvalidValueError, suggest
from rabble.engine.graphics import context

VOICES = 24
TRACKS = 3  # pieces of music: one, and those that are fading out
TAIL = 0.25  # seconds that a voice runs on, for the device's latency
_NAP = 0.02


def checked(value: object, what: str, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not low <= float(value) <= high:
        raise InvalidValueError(f"{what} must be a number from {low:g} to {high:g}, not {value!r:.60}.")
    return float(value)


@dataclass
class Volumes:
    """Each from 0 to 1. `master` multiplies the other two."""

    master: float = 1.0
    effects: float = 1.0
    music: float = 1.0

    def __setattr__(self, name: str, value: float) -> None:
        if name not in self.__dataclass_fields__:
            raise AttributeError(f"There is no volume {name!r}. {suggest(name, self.__dataclass_fields__)}")
        super().__setattr__(name, checked(value, f"The {name} volume", 0, 1))


@dataclass(frozen=True)
class Music:
    key: object  # equal for the same piece, in any scene
    samples: Callable[[], Samples] | None  # None is silence
    volume: float
    fade: float


@dataclass(eq=False)
class Voice:
    channel: device.Channel | None
    name: str = ""
    gain: float = 0.0
    pan: float = 0.0
    priority: float = 0.0
    began: float = 0.0
    ends: float = 0.0

    def importance(self, now: float) -> tuple[float, float]:
        """Most effects die away, so what is left of one counts, and not how it began."""
        if now >= self.ends:
            return -math.inf, self.ends
        return self.priority, self.gain * (self.ends - now) / (self.ends - self.began)


@dataclass(eq=False)
class Track:
    channel: device.Channel | None
    key: object
    level: float = 0.0
    goal: float = 0.0
    rate: float = math.inf


class Mixer:
    """With no device it keeps the same books, and makes no sound."""

    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self.volumes = Volumes()
        self.voices: list[Voice] = []
        self.tracks: list[Track] = []
        self.has_device: bool | None = None
        self._music: Music | None = None
        self._clock, self._updated = clock, clock()
        self._lock = threading.RLock()
        self._keeper: threading.Thread | None = None

    def open(self) -> None:
        if self.has_device is None:
            self.has_device = device.has_device()
            atexit.register(self.silence)  # after pyglet's own, and so run before it
        with self._lock:
            if self.has_device and self._keeper is None:
                self._keeper = threading.Thread(target=self._keep_up, name="rabble-audio", daemon=True)
                self._keeper.start()

    def _keep_up(self) -> None:
        """Fades go on while a scene loads, or under one that has no sound. All ends with the window."""
        while True:
            time.sleep(_NAP)
            with self._lock:
                if context.on_screen is None:
                    self.silence()
                    self._keeper = None
                    return
                self.update()

    def play(
        self, name: str, samples: Samples, gain: float, pan: float, pitch: float, priority: float, most: int
    ) -> bool:
        """False if it was less important than all that it could have replaced."""
        with self._lock:
            now = self._clock()
            same = [each for each in self.voices if each.name == name and now < each.ends]
            if len(same) < most and len(self.voices) < VOICES and all(each.name for each in self.voices):
                self.voices.append(Voice(self._channel()))
            rivals = same if len(same) >= most else self.voices
            # A voice at rest goes before one that may still be heard.
            voice = min(rivals, key=lambda each: (bool(each.name), each.importance(now)))
            if voice.importance(now) >= (priority, gain):
                return False
            stream = Stream(samples, pan, pitch)
            voice.name, voice.gain, voice.pan, voice.priority = name, gain, pan, priority
            voice.began, voice.ends = now, now + stream.seconds
            if voice.channel:
                voice.channel.start(stream, gain * self.volumes.master * self.volumes.effects)
            return True

    def set_music(self, music: Music) -> None:
        if music == self._music:
            return
        samples = music.samples() if music.samples else None
        with self._lock:
            self.update()
            self._music = music
            if samples and all(track.key != music.key for track in self.tracks):
                if len(self.tracks) >= TRACKS:
                    self._drop(min(self.tracks, key=lambda track: track.level))
                self.tracks.append(Track(channel := self._channel(), music.key))
                if channel:
                    level = 0 if music.fade else music.volume
                    channel.start(
                        Stream(samples, loop=True), level * self.volumes.master * self.volumes.music
                    )
            for track in self.tracks:
                track.goal = music.volume if track.key == music.key else 0.0
                track.rate = abs(track.goal - track.level) / music.fade if music.fade else math.inf
            self.update()

    def update(self) -> None:
        with self._lock:
            now, volumes = self._clock(), self.volumes
            passed, self._updated = now - self._updated, now
            for voice in self.voices:
                if voice.name and now > voice.ends + TAIL:
                    voice.name = ""
                    if voice.channel:
                        voice.channel.stop()
                elif voice.name and voice.channel:
                    voice.channel.set_volume(voice.gain * volumes.master * volumes.effects)
            for track in list(self.tracks):
                most = 1.0 if track.rate == math.inf else track.rate * passed
                track.level = min(max(track.goal, track.level - most), track.level + most)
                if not track.level and self._music and track.key != self._music.key:
                    self._drop(track)
                elif track.channel:
                    track.channel.set_volume(track.level * volumes.master * volumes.music)

    def silence(self) -> None:
        with self._lock:
            for channel in [each.channel for each in self.voices] + [each.channel for each in self.tracks]:
                if channel:
                    channel.close()
            self.voices, self.tracks, self._music = [], [], None

    def _drop(self, track: Track) -> None:
        self.tracks.remove(track)
        if track.channel:
            track.channel.close()

    def _channel(self) -> device.Channel | None:
        return device.Channel() if self.has_device else None


shared = Mixer()
