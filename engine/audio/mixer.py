"""The voices, the music and the volumes. A process has one set, as it has one window, whatever its scenes."""

import atexit
import math
import numbers
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from rabble.engine.audio import device
from rabble.engine.audio.samples import Samples
from rabble.engine.audio.streams import Stream
from rabble.engine.errors import InvalidValueError, suggest
from rabble.engine.graphics import context

VOICES = 24
TRACKS = 3  # pieces of music: one, and those that are fading out
TAIL = 0.5  # seconds that a voice runs on, for the device's latency
_NAP = 0.02
_ONSET = 0.08  # seconds in which only a far louder sound cuts one off: restarts without end would be a buzz
_HEADROOM = 2.0  # the power of this many sounds at full volume; more are all turned down together
_RECOVERY = 2.0  # of full volume, a second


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
    channel: device.Channel = field(default_factory=device.Channel)
    name: str = ""
    gain: float = 0.0
    pan: float = 0.0
    priority: float = 0.0
    began: float = 0.0
    ends: float = 0.0

    def loudness(self, now: float) -> float:
        """Most effects die away, so what is left of one counts, and not how it began."""
        return self.gain * (self.ends - now) / (self.ends - self.began) if now < self.ends else 0.0

    def importance(self, now: float) -> tuple[float, float]:
        if now >= self.ends:
            return -math.inf, self.ends
        return self.priority, self.loudness(now) * (1.5 if now < self.began + _ONSET else 1)


@dataclass(eq=False)
class Track:
    key: object
    channel: device.Channel = field(default_factory=device.Channel)
    level: float = 0.0
    goal: float = 0.0
    rate: float = math.inf


class Mixer:
    """The game's thread only keeps the books. With a device, a thread of its own has the players follow."""

    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self.volumes = Volumes()
        self.voices: list[Voice] = []
        self.tracks: list[Track] = []
        self.has_device: bool | None = None
        self._music: Music | None = None
        self._limit = 1.0
        self._clock, self._updated = clock, clock()
        self._lock = threading.RLock()
        self._news = threading.Event()
        self._keeper: threading.Thread | None = None
        self._exiting = False

    def open(self) -> None:
        if self.has_device is None:
            self.has_device = device.has_device()
            atexit.register(self._exit)  # after pyglet's own, and so run before it
        with self._lock:
            if self.has_device and not (self._keeper and self._keeper.is_alive()):
                self._keeper = threading.Thread(target=self._keep_up, name="rabble-audio", daemon=True)
                self._keeper.start()

    def _exit(self) -> None:
        self._exiting = True
        if self._keeper:
            self._keeper.join(2)

    def _keep_up(self) -> None:
        """Fades go on while a scene loads, or under one that has no sound. All ends with the window."""
        channels: list[device.Channel] = []
        over = False
        while not over:
            self._news.wait(_NAP)
            self._news.clear()
            with self._lock:
                if over := context.on_screen is None or self._exiting:
                    self.voices, self.tracks, self._music = [], [], None
                self.update()
                before = channels
                channels = [each.channel for each in self.voices] + [each.channel for each in self.tracks]
            for channel in before:
                if channel not in channels:
                    channel.close()
            for channel in channels:
                channel.obey()

    def play(
        self, name: str, samples: Samples, gain: float, pan: float, pitch: float, priority: float, most: int
    ) -> bool:
        """False if it was less important than all that it could have replaced."""
        with self._lock:
            now = self._clock()
            same = [each for each in self.voices if each.name == name and now < each.ends]
            if len(same) < most and len(self.voices) < VOICES and all(each.name for each in self.voices):
                self.voices.append(Voice())
            voice = min(same if len(same) >= most else self.voices, key=lambda each: each.importance(now))
            if voice.importance(now) >= (priority, gain):
                return False
            stream = Stream(samples, pan, pitch)
            voice.name, voice.gain, voice.pan, voice.priority = name, gain, pan, priority
            voice.began, voice.ends = now, now + stream.seconds
            self.update()
            voice.channel.stream = stream
        self._news.set()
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
                    self.tracks.remove(min(self.tracks, key=lambda track: track.level))
                self.tracks.append(Track(music.key))
                self.tracks[-1].channel.stream = Stream(samples, loop=True)
            for track in self.tracks:
                track.goal = music.volume if track.key == music.key else 0.0
                track.rate = abs(track.goal - track.level) / music.fade if music.fade else math.inf
            self.update()

    def update(self) -> None:
        with self._lock:
            now, volumes = self._clock(), self.volumes
            passed, self._updated = now - self._updated, now
            power = sum(voice.gain * voice.loudness(now) for voice in self.voices)
            self._limit = min(self._limit + _RECOVERY * passed, math.sqrt(_HEADROOM / max(power, _HEADROOM)))
            effects = self._limit * volumes.master * volumes.effects
            for voice in self.voices:
                if now > voice.ends + TAIL:
                    voice.name, voice.channel.stream = "", None
                voice.channel.volume = voice.gain * effects
            for track in list(self.tracks):
                most = 1.0 if track.rate == math.inf else track.rate * passed
                track.level = min(max(track.goal, track.level - most), track.level + most)
                track.channel.volume = track.level * volumes.master * volumes.music
                if not track.level and self._music and track.key != self._music.key:
                    self.tracks.remove(track)


shared = Mixer()
