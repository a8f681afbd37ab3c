"""Turns what a canvas lists into pixels, in a framebuffer of its own, with or without a window."""

from __future__ import annotations

import itertools
import math
from typing import TYPE_CHECKING, Any

import moderngl
import numpy as np

from rabble.engine.graphics import shaders
from rabble.engine.graphics.canvas import Canvas, Shapes, Tiles, Wash
from rabble.engine.graphics.sheet import ENTRIES_PER_ROW, ENTRY_TEXELS, Pixels, Sheet
from rabble.engine.graphics.tile_renderer import Drawn, TileRenderer

if TYPE_CHECKING:
    from PIL.Image import Image

BACKGROUND = (20, 22, 28)
_SOURCES = {
    "sprite": shaders.SPRITE,
    "crisp sprite": shaders.for_pixel_art(shaders.SPRITE),
    "line": shaders.LINE,
    "arc": shaders.ARC,
}


class Renderer:
    def __init__(self, gl: moderngl.Context) -> None:
        self.gl = gl
        self.target: Any = None
        """The framebuffer that holds the last frame."""
        self._buffer = gl.buffer(reserve=28, dynamic=True)
        self._pipelines: dict[str, Any] = {}
        self._tiles = TileRenderer(gl)
        self._backdrop: Any = None
        self._backdrop_key: tuple[Drawn, ...] = ()
        self._sheet_pixels: Pixels | None = None
        self._sheet_stamp = 0
        self._sheet_texture: Any = None
        self._table_texture: Any = None

    @property
    def in_software(self) -> bool:
        return any(
            name in self.gl.info["GL_RENDERER"].lower() for name in ("llvmpipe", "softpipe", "software")
        )

    def draw(self, canvas: Canvas) -> None:
        self._resize(canvas.size)
        self._upload_sheet(canvas._atlas._sheet)
        self._tiles.next_frame()
        self.target.use()
        self.gl.enable_only(moderngl.BLEND)
        self.gl.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
        terrain = self._draw_backdrop(canvas)
        for step in canvas._steps[terrain:]:
            if isinstance(step, Tiles):
                self._tiles.upload(step, canvas._atlas)
                self._tiles.draw(step, canvas.size)
            elif isinstance(step, Wash):
                self._draw_wash(step, canvas.size)
            else:
                self._draw_shapes(step, canvas.size, canvas._atlas._sheet.any_crisp)

    def image(self, frame: Any = None) -> Image:
        """The last frame, or what another framebuffer holds."""
        from PIL import Image

        frame = self.target if frame is None else frame
        # Reading four channels is ten times quicker than reading three.
        return Image.frombytes("RGB", frame.size, frame.read(components=4), "raw", "RGBX", 0, -1)

    def _resize(self, size: tuple[int, int]) -> None:
        if self.target is not None and self.target.size == size:
            return
        for old in (self.target, self._backdrop):
            if old is not None:
                old.color_attachments[0].release()
                old.release()
        self.target, self._backdrop = (self.gl.framebuffer(self.gl.renderbuffer(size)) for _ in range(2))
        self._backdrop_key = ()

    def _draw_backdrop(self, canvas: Canvas) -> int:
        """Draw the tile layers that come first, copying what has not changed. Returns how many."""
        layers: list[Any] = list(itertools.takewhile(lambda step: isinstance(step, Tiles), canvas._steps))
        key = tuple(self._tiles.upload(step, canvas._atlas) for step in layers)
        stale = self._tiles.stale_boxes(layers, self._backdrop_key, canvas.size)
        if stale is None:
            stale = [(0, 0, *canvas.size)]
        else:
            self.gl.copy_framebuffer(self.target, self._backdrop)
        for left, top, right, bottom in stale:
            viewport = left, canvas.size[1] - bottom, right - left, bottom - top
            self.target.clear(*(channel / 255 for channel in BACKGROUND), 1.0, viewport=viewport)
            for step in layers:
                self._tiles.draw(step, canvas.size, (left, top, right, bottom))
        if layers:
            if stale:
                self.gl.copy_framebuffer(self._backdrop, self.target)
            self._backdrop_key = key
        return len(layers)

    def _draw_shapes(self, step: Shapes, size: tuple[int, int], any_crisp: bool) -> None:
        kind = "crisp sprite" if any_crisp and step.kind == "sprite" else step.kind
        if kind not in self._pipelines:
            content = [(self._buffer, "2f 4f 1u/i", "place", "shape", "rgba")]
            self._pipelines[kind] = self.gl.vertex_array(self.gl.program(*_SOURCES[kind]), content)
        pipeline = self._pipelines[kind]
        rows = step.parts[0] if len(step.parts) == 1 else np.concatenate(step.parts)
        program, vertices = pipeline.program, 4
        program["frame"] = size
        if step.kind == "sprite":
            program["sheet"], program["table"], program["texel"] = 0, 1, 1 / self._sheet_texture.width
            self._sheet_texture.use(0)
            self._table_texture.use(1)
        elif step.kind == "arc":
            # The shader makes it round. Segments only keep the strip close, to save pixels.
            needed = float((rows[:, 5] * np.sqrt(np.abs(rows[:, 3]))).mean()) / 5
            program["segments"] = segments = min(max(math.ceil(needed), 4), 64)
            vertices = 2 * segments + 2
        self._buffer.orphan(rows.nbytes)
        self._buffer.write(rows)
        pipeline.render(moderngl.TRIANGLE_STRIP, vertices, instances=len(rows))

    def _draw_wash(self, step: Wash, size: tuple[int, int]) -> None:
        left, top, right, bottom = step.box
        shown = np.clip(step.box, 0, size * 2).astype(np.float32)
        if shown[0] >= shown[2] or shown[1] >= shown[3]:
            return
        if "wash" not in self._pipelines:
            content = [(self._buffer, "4f/i", "box")]
            self._pipelines["wash"] = self.gl.vertex_array(self.gl.program(*shaders.WASH), content)
        pipeline = self._pipelines["wash"]
        texture = self.gl.texture((step.texels.shape[1], step.texels.shape[0]), 4, step.texels)
        texture.repeat_x = texture.repeat_y = False
        texture.use(2)
        pipeline.program["frame"], pipeline.program["cells"] = size, 2
        pipeline.program["whole"] = left, top, right - left, bottom - top
        self._buffer.orphan(shown.nbytes)
        self._buffer.write(shown)
        pipeline.render(moderngl.TRIANGLE_STRIP, 4, instances=1)
        texture.release()

    def _upload_sheet(self, sheet: Sheet) -> None:
        if sheet.pixels is not self._sheet_pixels:
            sheet.keep_within(self.gl.info["GL_MAX_TEXTURE_SIZE"])
            side = len(sheet.pixels)
            if self._sheet_texture is not None:
                self._sheet_texture.release()
            self._sheet_texture = self.gl.texture((side, side), 4, sheet.pixels)
        elif sheet.stamp != self._sheet_stamp:
            for x, y, width, height in sheet.changed_since(self._sheet_stamp):
                part = np.ascontiguousarray(sheet.pixels[y : y + height, x : x + width])
                self._sheet_texture.write(part, viewport=(x, y, width, height))
        else:
            return
        if self._table_texture is not None:
            self._table_texture.release()
        table_size = ENTRIES_PER_ROW * ENTRY_TEXELS, len(sheet.table) // ENTRIES_PER_ROW
        self._table_texture = self.gl.texture(table_size, 4, sheet.table, dtype="f4")
        self._table_texture.filter = moderngl.NEAREST, moderngl.NEAREST
        self._sheet_pixels, self._sheet_stamp = sheet.pixels, sheet.stamp
