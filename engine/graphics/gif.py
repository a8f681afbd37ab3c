"""Records a run of any length as a GIF of bounded size: a long run becomes a time-lapse."""

import io
import math
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image, ImageOps

from rabble.engine.files import replacing

FRAMES_PER_SECOND = 15
MAX_FRAMES = 240
MAX_BYTES = 20_000_000
LONGEST_DELAY = 0.1  # seconds; frames that lie further apart than this play faster than life
_CLEAR = 255  # the palette entry for "as in the frame before"


@dataclass(slots=True)
class _Frame:
    tick: int
    palette: NDArray[np.uint8]
    indices: bytes  # compressed


class GifRecorder:
    def __init__(self, path: Path, size: tuple[int, int], dt: float, ticks: int | None) -> None:
        self._path, self._size, self._dt = path, size, dt
        self._stride = max(1, round(1 / FRAMES_PER_SECOND / dt), math.ceil((ticks or 0) / (MAX_FRAMES - 2)))
        self._frames: list[_Frame] = []
        self._palette: NDArray[np.uint8] | None = None
        self._usual_error = 0.0

    def wants(self, tick: int) -> bool:
        """Whether a frame is due, `tick` ticks after the start."""
        return not self._frames or tick - self._frames[-1].tick >= self._stride

    def add(self, image: Image.Image, tick: int) -> None:
        if image.size != self._size:
            image = ImageOps.pad(image, self._size, Image.Resampling.HAMMING)
        sample = image.resize((max(image.width // 5, 1), max(image.height // 5, 1)), Image.Resampling.NEAREST)
        # A new palette changes every pixel, so keep the old one for as long as it fits.
        if self._palette is None or _error(sample, self._palette) > 1.5 * self._usual_error + 2:
            self._palette = _palette_for(image, sample)
            self._usual_error = _error(sample, self._palette)
        if self._frames and self._frames[-1].tick == tick:
            self._frames.pop()
        if len(self._frames) == MAX_FRAMES:
            self._frames = self._frames[::2]
            self._stride = max(2 * self._stride, (tick - self._frames[0].tick) // len(self._frames))
        self._frames.append(
            _Frame(tick, self._palette, zlib.compress(_mapped(image, self._palette).tobytes(), 1))
        )

    def save(self) -> None:
        frames = self._frames
        if not frames:
            return
        data = self._encode(frames)
        while len(data) > MAX_BYTES and len(frames) > 2:
            count = max(2, int(0.9 * len(frames) * MAX_BYTES / len(data)))
            frames = [frames[round(i * (len(frames) - 1) / (count - 1))] for i in range(count)]
            data = self._encode(frames)
        with replacing(self._path) as file:
            file.write(data)

    def _encode(self, frames: list[_Frame]) -> bytes:
        width, height = self._size
        times = np.array([frame.tick for frame in frames]) * self._dt
        if len(frames) > 1:
            times /= max(1, (times[-1] - times[0]) / (len(frames) - 1) / LONGEST_DELAY)
        # Delays are whole hundredths of a second: round the times, so that no error adds up.
        delays = [*np.maximum(np.diff(np.rint(times * 100)), 2), 100]
        file = io.BytesIO()
        before, palette_before = None, None
        for frame, delay in zip(frames, delays, strict=True):
            indices = np.frombuffer(zlib.decompress(frame.indices), np.uint8).reshape(height, width)
            changes = (
                np.where(indices == before, _CLEAR, indices) if frame.palette is palette_before else indices
            )
            image = Image.frombytes("P", self._size, changes.tobytes())
            image.putpalette(frame.palette.tobytes() + bytes(3))
            if before is None:
                file.writelines(GifImagePlugin.getheader(image, info={"loop": 0})[0])
            options: dict[str, Any] = {} if before is None else {"transparency": _CLEAR}
            file.writelines(
                GifImagePlugin.getdata(
                    image,
                    duration=int(delay) * 10,
                    disposal=1,
                    include_color_table=frame.palette is not frames[0].palette,
                    **options,
                )
            )
            before, palette_before = indices, frame.palette
        return file.getvalue() + b";"


def _palette_for(image: Image.Image, sample: Image.Image) -> NDArray[np.uint8]:
    """255 colours: fine shades of what is common, what is rare, and a spread for what is to come."""
    common = sample.quantize(128, Image.Quantize.MEDIANCUT).getpalette() or []
    rare = image.quantize(100, Image.Quantize.FASTOCTREE).getpalette() or []
    spread = np.indices((3, 3, 3)).reshape(3, -1).T.ravel() * 255 // 2
    return np.resize(np.array([*spread, *common[: 128 * 3], *rare[: 100 * 3]], np.uint8), (255, 3))


def _mapped(image: Image.Image, palette: NDArray[np.uint8]) -> Image.Image:
    holder = Image.new("P", (1, 1))
    holder.putpalette(palette.tobytes())
    return image.quantize(palette=holder, dither=Image.Dither.NONE)


def _error(sample: Image.Image, palette: NDArray[np.uint8]) -> float:
    difference = palette[np.asarray(_mapped(sample, palette))].astype(np.float32) - np.asarray(sample)
    return float((difference**2).mean())
