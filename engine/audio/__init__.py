"""Sound effects and music. No device is opened, and no sound decoded, until a window shows a frame."""

from rabble.engine.audio.audio import Audio, Played, audio_plugin, sound_on
from rabble.engine.audio.mixer import Volumes

__all__ = ["Audio", "Played", "Volumes", "audio_plugin", "sound_on"]
