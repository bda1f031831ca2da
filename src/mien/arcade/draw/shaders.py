"""The GLSL that draws quads. It is text in a module, so that a frozen game needs no data file."""

#: Each quad is one instance of a strip of four corners. WebGL has no geometry shader.
VERTEX = """#version 330
#include :system:shaders/lib/sprite.glsl

uniform WindowBlock { mat4 projection; mat4 view; } window;
uniform sampler2D uv_texture;
// The origin, the scale, and 1 to snap. Tiles come in whole pixels, so neighbours get the very
// same corners.
uniform vec4 placement;
// The size of the viewport, in the screen's real pixels.
uniform vec2 pixels;

// x, y, flags and a clockwise angle.
in vec4 in_place;
in vec2 in_size;
in vec4 in_color;
in float in_slot;

out vec2 uv;
flat out vec4 color;
flat out vec4 region;
flat out int is_sharp;
flat out int is_solid;

// From 0 to 3: top left, top right, bottom left, bottom right.
vec4 corner(int i) {
    float angle = radians(in_place.w);
    mat2 turn = angle == 0.0 ? mat2(1.0) : mat2(cos(angle), -sin(angle), sin(angle), cos(angle));
    vec2 offset = turn * (vec2(float(i & 1) - 0.5, 0.5 - float(i >> 1)) * in_size);
    vec2 point = placement.xy + placement.z * (in_place.xy + offset);
    return window.projection * window.view * vec4(point, 0.0, 1.0);
}

void main() {
    int flags = int(in_place.z), i = gl_VertexID;
    gl_Position = corner(i);

    vec2 top_left = corner(0).xy, top_right = corner(1).xy, bottom_left = corner(2).xy;
    bool is_upright = top_left.x == bottom_left.x && top_left.y == top_right.y;
    vec2 extent = abs(top_right - bottom_left) * pixels * placement.w / 2.0;
    if ((flags & 1) == 1 && is_upright && min(extent.x, extent.y) >= 1.0) {
        gl_Position.xy = floor((gl_Position.xy + 1.0) * pixels / 2.0 + 0.51) * 2.0 / pixels - 1.0;
    }

    vec2 uvs[4];
    getSpriteUVs(uv_texture, int(in_slot), uvs[0], uvs[1], uvs[2], uvs[3]);
    int across = (i & 1) ^ (flags >> 3 & 1), down = (i >> 1) ^ (flags >> 2 & 1);
    uv = uvs[(flags & 2) == 0 ? across + 2 * down : down + 2 * across];
    color = in_color;
    region = vec4(min(uvs[0], uvs[3]), max(uvs[0], uvs[3]));
    is_sharp = flags & 1;
    is_solid = flags >> 4 & 1;
}
"""

FRAGMENT = """#version 330

uniform sampler2D sprite_texture;
uniform vec4 tint;

in vec2 uv;
flat in vec4 color;
flat in vec4 region;
flat in int is_sharp;
flat in int is_solid;

out vec4 result;

void main() {
    vec2 size = vec2(textureSize(sprite_texture, 0));
    vec2 at = uv * size, across = dFdx(at), up = dFdy(at), part = fract(at - 0.5);
    vec2 low = region.xy * size + 0.5, high = region.zw * size - 0.5;
    float texels_a_pixel = max(length(across), length(up));
    bool is_shrunk = texels_a_pixel > 1.5, is_nearest = is_sharp == 1 && texels_a_pixel < 1.01;

    // Pixel art takes the nearest texel, and other art blends the four round the point. Shrunk art
    // averages four places in the pixel, or fine detail would shimmer. It is all one loop, since
    // software GL runs every side of a branch.
    vec4 found = vec4(0.0);
    for (int i = 0; i < (is_nearest ? 1 : 4); i++) {
        vec2 corner = vec2(i & 1, i >> 1), weights = mix(1.0 - part, part, corner);
        vec2 spread = (corner.x * 0.5 - 0.25) * across + (corner.y * 0.5 - 0.25) * up;
        vec2 shift = is_nearest ? vec2(0.002) : is_shrunk ? spread : corner - 0.5;
        vec4 each = texelFetch(sprite_texture, ivec2(clamp(at + shift, low, high)), 0);
        float weight = is_nearest ? 1.0 : is_shrunk ? 0.25 : weights.x * weights.y;
        // Weighed by opacity, or the colour of clear pixels would outline the art.
        found += vec4(each.rgb * each.a, each.a) * weight;
    }
    found.rgb /= max(found.a, 1e-6);
    if (is_solid == 1) found.rgb = vec3(1.0);
    result = found * color * tint;
    if (result.a == 0.0) discard;
}
"""
