#version 450

// A ring of triangles, each with a colour at each corner.
layout(location = 0) out vec3 colour;

void main() {
    const float step = 6.2831853 / 12;
    int corner = gl_VertexIndex % 3;
    float angle = step * (gl_VertexIndex / 3 + 0.8 * (corner - 1));
    gl_Position = vec4((corner == 1 ? 0.95 : 0.3) * vec2(cos(angle), sin(angle)), 0, 1);
    colour = 0.5 + 0.5 * cos(angle + corner + vec3(0, 2, 4));
}
