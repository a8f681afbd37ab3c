"""GLSL 3.3 for each kind of thing that a canvas lists. Places are pixels; colours are premultiplied."""

from rabble.engine.graphics.sheet import ENTRIES_PER_ROW, ENTRY_TEXELS
from rabble.engine.graphics.values import SNAP

_VERTEX = """#version 330 core
uniform vec2 frame;
vec4 clip(vec2 pixel) { return vec4(pixel / frame * vec2(2, -2) + vec2(-1, 1), 0, 1); }
vec2 corner() { return vec2(gl_VertexID & 1, gl_VertexID >> 1); }
"""

_SHAPE_VERTEX = (
    _VERTEX
    + """
in vec2 place;
in vec4 shape;
in uint rgba;
flat out vec4 color;
vec4 unpacked() {
    vec4 c = vec4(uvec4(rgba >> 24, rgba >> 16, rgba >> 8, rgba) & 255u) / 255.0;
    return vec4(c.rgb * c.a, c.a);
}
"""
)

_FRAGMENT = """#version 330 core
out vec4 result;
// The nearest texel, but blended within the one screen pixel that an edge between two crosses.
// At a whole scale no edge crosses a pixel; at any other, this keeps texels equally wide.
vec2 sharpened(vec2 texels, vec2 scale) {
    vec2 edge = floor(texels + 0.5);
    return edge + clamp((texels - edge) * scale, -0.5, 0.5);
}
"""


def for_pixel_art(sources: tuple[str, str]) -> tuple[str, str]:
    """A program of its own, so that a game with no pixel art pays nothing for each pixel."""
    vertex, fragment = (source.replace("core\n", "core\n#define CRISP\n", 1) for source in sources)
    return vertex, fragment


SPRITE = (
    _SHAPE_VERTEX
    + f"const int PER_ROW = {ENTRIES_PER_ROW}, TEXELS = {ENTRY_TEXELS}; const float SNAP = {SNAP};"
    + """
uniform sampler2D table;
uniform float texel;
out vec2 uv;
#ifdef CRISP
flat out vec2 sharpness;
#endif
void main() {
    int index = int(shape.w);
    ivec2 entry = ivec2(index % PER_ROW * TEXELS, index / PER_ROW);
    vec4 picture = texelFetch(table, entry, 0);
    vec2 at = place, size = picture.xy * shape.yz, nudge = vec2(0);
#ifdef CRISP
    sharpness = vec2(1);
    if (picture.w > 0.0 && min(abs(shape.y), abs(shape.z)) > 0.999) {
        at = floor(place + SNAP);
        // Rounded up, so that neighbours leave no seam, and the same wherever the sprite is.
        size = sign(size) * ceil(abs(size) - 0.01);
        vec2 pivot = texelFetch(table, entry + ivec2(TEXELS - 1, 0), 0).xy * abs(size);
        nudge = sign(size) * (pivot - floor(pivot + SNAP));
        sharpness = abs(size) / picture.xy;
    }
#endif
    float shrink = -log2(max(max(abs(shape.y), abs(shape.z)), 1e-6));
    entry.x += 2 * int(clamp(shrink + 0.3, 0.0, picture.z));
    vec4 source = texelFetch(table, entry + ivec2(1, 0), 0);
    vec4 quad = texelFetch(table, entry + ivec2(2, 0), 0);
    vec2 p = mix(quad.xy, quad.zw, corner()) * size + nudge;
    // A GPU's sin and cos are rough, and text must land on whole pixels.
    vec2 turn = shape.x == 0.0 ? vec2(1, 0) : vec2(cos(shape.x), sin(shape.x));
    gl_Position = clip(at + turn * p.x + vec2(-turn.y, turn.x) * p.y);
    uv = mix(source.xy, source.zw, corner()) * texel;
    color = unpacked();
}
""",
    _FRAGMENT
    + """
uniform sampler2D sheet;
flat in vec4 color;
in vec2 uv;
#ifdef CRISP
uniform float texel;
flat in vec2 sharpness;
void main() { result = texture(sheet, sharpened(uv / texel, sharpness) * texel) * color; }
#else
void main() { result = texture(sheet, uv) * color; }
#endif
""",
)

LINE = (
    _SHAPE_VERTEX
    + """
out vec2 local;
flat out vec2 reach;
void main() {
    vec2 span = shape.xy - place;
    vec2 along = normalize(span);
    reach = vec2(length(span), shape.z) / 2.0;
    local = (corner() * 2.0 - 1.0) * (reach + 0.5);
    gl_Position = clip(place + span / 2.0 + along * local.x + vec2(-along.y, along.x) * local.y);
    color = unpacked();
}
""",
    _FRAGMENT
    + """
flat in vec4 color;
in vec2 local;
flat in vec2 reach;
void main() {
    vec2 cover = clamp(reach + 0.5 - abs(local), vec2(0), min(2.0 * reach, 1.0));
    result = color * cover.x * cover.y;
}
""",
)

# A strip that follows the ring, so that a large thin ring costs its own pixels and not a disc's.
ARC = (
    _SHAPE_VERTEX
    + """
uniform float segments;
out vec2 local;
flat out vec2 radii;
void main() {
    float step_angle = shape.w / segments;
    float number = float(gl_VertexID >> 1);
    if (number == segments && shape.w > 6.28318) number = 0.0;  // close without a crack
    float angle = shape.z + step_angle * number;
    float radius = (gl_VertexID & 1) == 0 ? max(shape.x - 0.5, 0.0) : (shape.y + 0.5) / cos(step_angle / 2.0);
    local = radius * vec2(cos(angle), sin(angle));
    gl_Position = clip(place + local);
    radii = shape.xy;
    color = unpacked();
}
""",
    _FRAGMENT
    + """
flat in vec4 color;
in vec2 local;
flat in vec2 radii;
void main() {
    float r = length(local);
    result = color * clamp(min(radii.y, r + 0.5) - max(radii.x, r - 0.5), 0.0, 1.0);
}
""",
)

WASH = (
    _VERTEX
    + """
in vec4 box;
uniform vec4 whole;
out vec2 uv;
void main() {
    vec2 pixel = mix(box.xy, box.zw, corner());
    gl_Position = clip(pixel);
    uv = (pixel - whole.xy) / whole.zw;
}
""",
    _FRAGMENT
    + """
uniform sampler2D cells;
in vec2 uv;
void main() { result = texture(cells, uv); }
""",
)

TILES = (
    _VERTEX
    + """
in vec4 box;
void main() {
    gl_Position = clip(vec2((gl_VertexID & 1) == 0 ? box.x : box.z, gl_VertexID < 2 ? box.y : box.w));
}
""",
    _FRAGMENT
    + """
uniform isampler2D tiles;
uniform sampler2DArray images;
uniform vec4 to_tiles;
uniform ivec2 last_tile;
uniform float level;
uniform vec2 texels_and_scale;
void main() {
    vec2 at = gl_FragCoord.xy * to_tiles.xy + to_tiles.zw;
    ivec2 tile = clamp(ivec2(at), ivec2(0), last_tile);
    int index = texelFetch(tiles, tile, 0).r;
    vec2 uv = at - vec2(tile);
#ifdef CRISP
    uv = sharpened(uv * texels_and_scale.x, texels_and_scale.yy) / texels_and_scale.x;
#endif
    result = textureLod(images, vec3(uv, index), level) * float(index >= 0);
}
""",
)
