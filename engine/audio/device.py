"""All that knows pyglet's players."""

import contextlib
import functools
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rabble.engine.audio.streams import Stream

RATE = 44100


def pyglet_media() -> Any:
    """Importing it opens the device."""
    import pyglet

    api: Any = pyglet
    if "pyglet.media" not in sys.modules:
        api.options.shadow_window = False
        api.options.debug_gl = False
        # With no sound card, OpenAL has ALSA fill the terminal with complaints.
        if sys.platform == "linux" and not Path("/dev/snd").exists() and "ALSOFT_DRIVERS" not in os.environ:
            api.options.audio = tuple(name for name in api.options.audio if name != "openal")
    import pyglet.media

    return api.media


def has_device() -> bool:
    try:
        return type(pyglet_media().get_audio_driver()).__name__ not in ("SilentDriver", "NoneType")
    except Exception:  # a missing library shows as nearly any type
        return False


@functools.cache
def _source_class() -> Any:
    codecs = pyglet_media().codecs

    class Source(codecs.Source):  # type: ignore[misc, name-defined]
        """It never ends, as pyglet tells of an end through an event loop that Rabble does not run."""

        audio_format = codecs.AudioFormat(channels=2, sample_size=16, sample_rate=RATE)

        def __init__(self, stream: "Stream") -> None:
            self._stream = stream

        def is_precise(self) -> bool:
            return True

        def seek(self, timestamp: float) -> None:
            """A player rewinds the source that it leaves."""

        def get_audio_data(self, num_bytes: int, compensation_time: float = 0.0) -> Any:
            data = self._stream.read(max(num_bytes // 4, 1)).tobytes()
            return codecs.AudioData(data, len(data))

    return Source


class Channel:
    """One player, used again and again. The mixer says what it should be doing, and `obey` does it."""

    def __init__(self) -> None:
        self.stream: Stream | None = None
        self.volume = 0.0
        self._playing: Stream | None = None
        self._player: Any = None

    def obey(self) -> None:
        """It may wait several milliseconds for a sound server. If the device goes away, it falls silent."""
        stream, volume = self.stream, self.volume
        was, self._playing = self._playing, stream
        with contextlib.suppress(Exception):  # each driver has its own types
            player = self._player = self._player or pyglet_media().Player()
            if stream is not was:
                player.pause()
            if stream and volume != player.volume:
                player.volume = volume
            if stream and stream is not was:
                used = player.source is not None
                player.queue(_source_class()(stream))
                if used:
                    player.next_source()
                player.play()

    def close(self) -> None:
        with contextlib.suppress(Exception):
            if self._player:
                self._player.delete()
