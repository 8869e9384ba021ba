// One instance is one record's mesh.

layout(location = 0) in vec3 modelPosition;
layout(location = 1) in vec3 modelNormal;
layout(location = 2) in vec4 modelColor;
layout(location = 3) in vec2 modelTexel;
uniform bool opaque;       // Which of the particles this draw is for.
centroid out vec4 offset;  // From the particle, and the distance as a host has it.
centroid out vec3 normal;
centroid out vec4 color;
out vec2 texel;
flat out vec3 centre;
flat out vec2 opacityAndGlow;

vec3 turned(vec4 turn, vec3 vector) {
  return vector + 2.0 * cross(turn.xyz, cross(turn.xyz, vector) + turn.w * vector);
}

void main() {
  int number = firstRecord + gl_InstanceID;
  vec4 place = recordOf(places, number);
  vec4 sight = recordOf(sights, number);
  vec4 turn = recordOf(forms, number);
  vec4 paint = recordOf(paints, number);

  // A speck would fall between the samples, so it is drawn larger and fainter.
  float pixels = sight.w * stage.pixelsPerMetre / place.z;
  float growth = max(1.0, 1.5 / max(pixels, 1e-6));
  vec3 scale = vec3(growth, growth, max(growth, paint.w));
  opacityAndGlow = vec2(paint.y / growth * min(paint.w / growth, 1.0), paint.z);
  offset.xyz = turned(turn, modelPosition * scale) * sight.w;
  normal = turned(turn, modelNormal * growth / scale);
  color = modelColor * vec4(unpackedColor(paint.x), 1.0);
  texel = modelTexel;
  centre = sight.xyz;

  vec4 moved = vec4(place.xy * place.z, place.zw) + stage.perEast * offset.x + stage.perNorth * offset.y +
               stage.perUp * offset.z;
  offset.w = moved.w;
  bool drawn = opacityAndGlow.x > 1e-3 && opaque == (opacityAndGlow.x > 0.998);
  gl_Position = drawn ? clipOf(moved.xyz) : kNowhere;
}
