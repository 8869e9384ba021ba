// What the passes that draw records read.

layout(std140) uniform ShapeBlock { Stage stage; };
#define horizon stage.fan
uniform sampler2D slopes;
vec3 anchor;  // Unused: the globe was tested when the records were made.

uniform sampler2D places;
uniform sampler2D sights;
uniform sampler2D forms;
uniform sampler2D paints;
uniform int firstRecord;

vec4 recordOf(sampler2D field, int number) {
  int width = textureSize(field, 0).x;
  return texelFetch(field, ivec2(number & (width - 1), number / width), 0);
}

vec3 unpackedColor(float bytes) { return vec3(uvec3(bytes) >> uvec3(0, 8, 16) & 255u) / 255.0; }

/// From pixels times w, and w.
vec4 clipOf(vec3 place) {
  return vec4(2.0 * place.xy / vec2(stage.width, stage.height) - place.z, 0.0, place.z);
}

const vec4 kNowhere = vec4(0.0, 0.0, 2.0, 1.0);
