"""The GLSL of `LightMap`. Each program is a vertex shader and a fragment shader."""

#: The shadow map has a column for each direction, and a row for each light of a batch.
DIRECTIONS, BATCH = 720, 128

_COMMON = f"""#version 330
const float TAU = 6.2831853, DIRECTIONS = {DIRECTIONS}.0, BATCH = {BATCH}.0;
// The part of the world that the light map covers: its bottom left corner, and its size.
uniform vec4 area;
// A row for each light, which is a `BEAM`.
uniform sampler2D beams;

vec4 beam(int row, int part) {{ return texelFetch(beams, ivec2(part, row), 0); }}
vec2 corner(int n) {{ return vec2(n & 1, n >> 1); }}
vec4 in_light_map(vec2 point) {{ return vec4((point - area.xy) / area.zw * 2.0 - 1.0, 0, 1); }}
"""

_PIECE = """
in vec4 in_box;
in vec3 in_slant, in_other_slant;
in float in_solid;
flat out vec4 box;
flat out vec3 slant, other_slant;

void pass_piece() { box = in_box; slant = in_slant; other_slant = in_other_slant; }
"""

# For each piece and light: a line along the light's row, over the directions that the piece hides.
# A second line has the part that wraps round.
_SHADOWS_VERTEX = """
flat out vec3 eye;

void main() {
    pass_piece();
    int row = gl_VertexID / 4;
    vec4 light = beam(row, 0);
    eye = vec3(beam(row, 2).xy, light.z);
    gl_Position = vec4(2, 2, 0, 1);
    if (in_solid == light.w || distance(clamp(light.xy, box.xy, box.zw), light.xy) > light.z)
        return;
    vec2 span = vec2(-0.5, 0.5);
    if (clamp(eye.xy, box.xy, box.zw) != eye.xy) {
        vec2 middle = (box.xy + box.zw) / 2.0 - eye.xy;
        span = vec2(0);
        for (int n = 0; n < 4; n++) {
            vec2 to = mix(box.xy, box.zw, corner(n)) - eye.xy;
            float turn = atan(middle.x * to.y - middle.y * to.x, dot(middle, to)) / TAU;
            span = vec2(min(span.x, turn), max(span.y, turn));
        }
        span += atan(middle.y, middle.x) / TAU;
    }
    span += vec2(-2, 2) / DIRECTIONS;
    float turn = span[gl_VertexID & 1] - floor(span.x) - float(gl_VertexID >> 1 & 1);
    gl_Position.xy = vec2(turn, (float(row) + 0.5) / BATCH) * 2.0 - 1.0;
}
"""

# It keeps the middle of the ray's way through the piece, so that rounding neither shades the
# floor in front nor lights the floor behind.
_SHADOWS_FRAGMENT = """
flat in vec4 box;
flat in vec3 slant, other_slant, eye;
out vec4 unused;

vec2 clipped(vec2 span, vec2 ray, vec3 side) {
    float gap = side.z - dot(side.xy, eye.xy), rate = dot(side.xy, ray);
    if (rate > 0.0) span.y = min(span.y, gap / rate);
    if (rate < 0.0) span.x = max(span.x, gap / rate);
    return span;
}

void main() {
    float angle = gl_FragCoord.x / DIRECTIONS * TAU;
    vec2 ray = vec2(cos(angle), sin(angle));
    vec2 low = (box.xy - eye.xy) / ray, high = (box.zw - eye.xy) / ray;
    vec2 enters = min(low, high), leaves = max(low, high);
    vec2 span = vec2(max(max(enters.x, enters.y), 0.0), min(leaves.x, leaves.y));
    span = clipped(clipped(span, ray, slant), ray, other_slant);
    if (span.x > span.y * 1.00001) discard;
    unused = vec4(0);
    gl_FragDepth = min((span.x + span.y) / (4.0 * eye.z), 1.0);
}
"""

_LIGHTS_VERTEX = """
out vec2 point;
flat out vec4 light, color, eye, faces;
flat out float row;

void main() {
    int n = gl_InstanceID;
    light = beam(n, 0), color = beam(n, 1), eye = beam(n, 2), faces = beam(n, 3);
    row = (float(n) + 0.5) / BATCH;
    point = light.xy + (corner(gl_VertexID) * 2.0 - 1.0) * light.z;
    point = clamp(point, area.xy, area.xy + area.zw);
    gl_Position = in_light_map(point);
}
"""

_LIGHTS_FRAGMENT = """
uniform sampler2D shadows;
uniform bool has_shadows;
in vec2 point;
flat in vec4 light, color, eye, faces;
flat in float row;
out vec4 result;

void main() {
    vec2 offset = point - light.xy;
    float strength = 1.0 - smoothstep(0.0, 1.0, length(offset) / light.z);
    if (has_shadows) {
        vec2 ray = point - eye.xy;
        // The four nearest directions are blended, which softens a shadow's edge.
        float column = atan(ray.y, ray.x) / TAU * DIRECTIONS;
        vec4 columns = round(column) + vec4(-1.5, -0.5, 0.5, 1.5), clear;
        for (int n = 0; n < 4; n++)
            clear[n] = textureLod(shadows, vec2(columns[n] / DIRECTIONS, row), 0.0).r;
        vec4 is_lit = step(length(ray) / (2.0 * light.z), clear);
        strength *= dot(is_lit, 2.0 - abs(columns - column)) / 4.0;
        // Where a light shines from several faces, each has the points that it faces best.
        float ahead = dot(offset, eye.zw), left = dot(offset, vec2(-eye.w, eye.z));
        vec3 better = faces.xyz * (vec3(left, -ahead, -left) - ahead);
        if (any(greaterThan(better, vec3(0)))) strength = 0.0;
    }
    result = vec4(color.rgb * strength, 0);
}
"""

_WALLS_VERTEX = """
out vec2 point;

void main() {
    pass_piece();
    point = mix(box.xy, box.zw, corner(gl_VertexID));
    gl_Position = in_solid > 0.0 ? vec4(2, 2, 0, 1) : in_light_map(point);
}
"""

# An alpha of 1 marks a wall.
_WALLS_FRAGMENT = """
in vec2 point;
flat in vec3 slant, other_slant;
out vec4 result;

void main() {
    if (dot(slant.xy, point) > slant.z || dot(other_slant.xy, point) > other_slant.z) discard;
    result = vec4(0, 0, 0, 1);
}
"""

_FACES_VERTEX = """
void main() { gl_Position = vec4(corner(gl_VertexID) * 2.0 - 1.0, 0, 1); }
"""

# A wall takes the light of the floor beside it, less and less with depth. It is run for each axis.
_FACES_FRAGMENT = """
uniform sampler2D light_map;
// The axis, and how many texels deep the light goes.
uniform vec3 reach;
out vec4 result;

void main() {
    result = texelFetch(light_map, ivec2(gl_FragCoord.xy), 0);
    vec2 last = vec2(textureSize(light_map, 0) - 1);
    float stride = max(reach.z / 16.0, 1.0);
    for (float side = -1.0; side < 2.0; side += 2.0) {
        float is_wall = result.a;
        for (float depth = stride; depth < reach.z && is_wall > 0.5; depth += stride) {
            vec2 at = clamp(gl_FragCoord.xy + reach.xy * side * depth, vec2(0), last);
            vec4 found = texelFetch(light_map, ivec2(at), 0);
            float part = depth / reach.z;
            result.rgb = max(result.rgb, found.rgb * (1.0 - part * part * part));
            is_wall = found.a;
        }
    }
}
"""

_DARKNESS_VERTEX = """
uniform WindowBlock { mat4 projection; mat4 view; } window;
out vec2 uv;

void main() {
    uv = corner(gl_VertexID);
    gl_Position = window.projection * window.view * vec4(area.xy + uv * area.zw, 0, 1);
}
"""

_DARKNESS_FRAGMENT = """
uniform sampler2D light_map;
uniform vec3 darkness;
uniform float glow;
in vec2 uv;
out vec4 result;

void main() {
    vec3 light = texture(light_map, uv).rgb;
    vec3 hue = light - min(light.r, min(light.g, light.b));
    result = vec4(darkness * (1.0 - light) + glow * hue, 0);
}
"""

SHADOWS = _COMMON + _PIECE + _SHADOWS_VERTEX, _COMMON + _SHADOWS_FRAGMENT
LIGHTS = _COMMON + _LIGHTS_VERTEX, _COMMON + _LIGHTS_FRAGMENT
WALLS = _COMMON + _PIECE + _WALLS_VERTEX, _COMMON + _WALLS_FRAGMENT
FACES = _COMMON + _FACES_VERTEX, _COMMON + _FACES_FRAGMENT
DARKNESS = _COMMON + _DARKNESS_VERTEX, _COMMON + _DARKNESS_FRAGMENT
