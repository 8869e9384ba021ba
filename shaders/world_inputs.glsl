// What every particle pass reads.

layout(std140) uniform WorldBlock { World world; };
uniform sampler2D heights;
uniform sampler2D tables;
uniform sampler2D sunlight;

float clearShareOf(vec3 start, vec3 move);  // In colliders.glsl.
