"""Draws Dear ImGui's triangles with moderngl, into a framebuffer of its own."""

import ctypes
from typing import Any

import moderngl
import numpy as np
from imgui_bundle import imgui

_VERTEX = """
#version 330 core
uniform vec2 frame;
in vec2 place;
in vec2 texel;
in vec4 rgba;
out vec2 at;
out vec4 tint;
void main() {
    at = texel;
    tint = rgba;
    gl_Position = vec4(place / frame * vec2(2, -2) + vec2(-1, 1), 0, 1);
}
"""
_FRAGMENT = """
#version 330 core
uniform sampler2D picture;
in vec2 at;
in vec4 tint;
out vec4 color;
void main() {
    color = tint * texture(picture, at);
    color.rgb *= color.a;
}
"""


class Painter:
    """It blends as the game's renderer does, which sets all other state anew for each frame."""

    def __init__(self, gl: moderngl.Context) -> None:
        self._gl = gl
        self._vertices, self._indices = (gl.buffer(reserve=64, dynamic=True) for _ in range(2))
        self._program = gl.program(_VERTEX, _FRAGMENT)
        content = [(self._vertices, "2f 2f 4f1", "place", "texel", "rgba")]
        self._pipeline = gl.vertex_array(self._program, content, self._indices, imgui.INDEX_SIZE)
        self._textures: dict[int, Any] = {}
        self._frame: Any = None
        self._game: Any = None
        imgui.get_io().backend_flags |= imgui.BackendFlags_.renderer_has_textures
        platform = imgui.get_platform_io()
        platform.renderer_texture_max_width = gl.info["GL_MAX_TEXTURE_SIZE"]
        platform.renderer_texture_max_height = gl.info["GL_MAX_TEXTURE_SIZE"]

    def game_picture(self, size: tuple[int, int]) -> imgui.ImTextureRef:
        """The texture that `paint` fills with the game's frame, bottom row first."""
        if self._game is None or self._game.size != size:
            if self._game is not None:
                del self._textures[self._game.color_attachments[0].glo]
            _release(self._game)
            texture = self._gl.texture(size, 4)
            texture.filter, texture.swizzle = (moderngl.NEAREST, moderngl.NEAREST), "RGB1"
            self._textures[texture.glo], self._game = texture, self._gl.framebuffer(texture)
        return imgui.ImTextureRef(self._game.color_attachments[0].glo)

    def paint(self, data: imgui.ImDrawData, game: Any, size: tuple[int, int], scale: float) -> Any:
        self._update_textures()
        self._gl.copy_framebuffer(self._game, game)
        if self._frame is None or self._frame.size != size:
            _release(self._frame)
            self._frame = self._gl.framebuffer(self._gl.renderbuffer(size))
        self._frame.use()
        self._frame.clear(0.05, 0.055, 0.07, 1.0)
        self._gl.enable_only(moderngl.BLEND)
        self._gl.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
        self._program["frame"] = size[0] / scale, size[1] / scale
        for drawn in data.cmd_lists:
            if not drawn.idx_buffer.size():
                continue
            _upload(self._vertices, drawn.vtx_buffer, imgui.VERTEX_SIZE)
            _upload(self._indices, drawn.idx_buffer, imgui.INDEX_SIZE)
            for command in drawn.cmd_buffer:
                clip = command.clip_rect
                left, top, right, bottom = (round(edge * scale) for edge in (clip.x, clip.y, clip.z, clip.w))
                texture = self._textures.get(command.get_tex_id())
                if command.elem_count and right > left and bottom > top and texture is not None:
                    self._frame.scissor = left, size[1] - bottom, right - left, bottom - top
                    texture.use(0)
                    self._pipeline.render(moderngl.TRIANGLES, command.elem_count, command.idx_offset)
        self._frame.scissor = None  # it would also cut the copy to the screen
        return self._frame

    def release(self) -> None:
        _release(self._frame)
        _release(self._game)
        for each in (*self._textures.values(), self._pipeline, self._program, self._vertices, self._indices):
            each.release()

    def _update_textures(self) -> None:
        status = imgui.ImTextureStatus
        for wanted in imgui.get_platform_io().textures:
            if wanted.status == status.want_create:
                texture = self._gl.texture((wanted.width, wanted.height), 4, wanted.get_pixels_array())
                self._textures[texture.glo] = texture
                wanted.set_tex_id(texture.glo)
                wanted.set_status(status.ok)
            elif wanted.status == status.want_updates:
                pixels, box = wanted.get_pixels_array().reshape(wanted.height, -1, 4), wanted.update_rect
                part = np.ascontiguousarray(pixels[box.y : box.y + box.h, box.x : box.x + box.w])
                self._textures[wanted.tex_id].write(part, viewport=(box.x, box.y, box.w, box.h))
                wanted.set_status(status.ok)
            elif wanted.status == status.want_destroy and wanted.unused_frames:
                self._textures.pop(wanted.tex_id).release()
                wanted.set_tex_id(0)
                wanted.set_status(status.destroyed)


def _upload(buffer: moderngl.Buffer, vector: Any, item_size: int) -> None:
    size = vector.size() * item_size
    buffer.orphan(size)
    buffer.write(ctypes.string_at(vector.data_address(), size))


def _release(framebuffer: Any) -> None:
    if framebuffer is not None:
        framebuffer.color_attachments[0].release()
        framebuffer.release()
