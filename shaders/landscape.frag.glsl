// Lights one pixel from its 2 x 2 depth samples.

uniform sampler2D depths;
uniform sampler2D presenceMap;
uniform vec4 presencePlacement;
uniform ivec2 tileCorner;
uniform mat3 rayStart;
uniform mat3 rayPerDepth;
uniform vec2 pixelSize;
uniform mat4 toHostClip;

in vec2 clipPosition;
out vec4 colour;

// How solid the ground looks. It melts away towards the terrain's edge, though not where people look: at the
// eye's feet, about the origin and on the heights.
float presenceAt(vec3 point, float distance) {
  float inland = textureLod(presenceMap, point.xy * presencePlacement.xy + presencePlacement.zw, 0.0).r;
  float remote = smoothstep(0.0, 0.15, distance / terrainSpan) *
                 smoothstep(0.15, 0.4, length(point.xy) / terrainSpan) *
                 smoothstep(0.15, 0.5, 1.0 - (point.z - terrainHeights.x) / terrainHeights.y);
  return mix(1.0, smoothstep(0.0, 1.0, inland * inland), remote);
}

// Rolls off highlights and encodes for display, with half a step of noise so that the sky shows no bands.
vec3 display(vec3 light) {
  uvec2 pixel = uvec2(gl_FragCoord.xy);
  uint hash = pixel.x * 0x9E3779B1u ^ pixel.y * 0x85EBCA77u;
  hash = (hash ^ hash >> 15) * 0xC2B2AE3Du;
  float dither = (float(hash >> 24) / 255.0 - 0.5) / 255.0;
  return max(1.055 * pow(light / (1.0 + 0.5 * light), vec3(1.0 / 2.4)) - 0.055, 0.0) + dither;
}

void main() {
  ivec2 corner = 2 * (ivec2(gl_FragCoord.xy) - tileCorner);
  vec4 samples =
      SKY_DEPTH * vec4(texelFetch(depths, corner, 0).r, texelFetch(depths, corner + ivec2(1, 0), 0).r,
                       texelFetch(depths, corner + ivec2(0, 1), 0).r, texelFetch(depths, corner + 1, 0).r);
  vec3 start = rayStart * vec3(clipPosition, 1.0);
  vec3 perDepth = rayPerDepth * vec3(clipPosition, 1.0);
  vec3 direction = normalize(perDepth);
  vec3 haze = hazeColour(direction);
  vec3 sky = skyColour(direction, haze);

  // Samples of one surface are lit together, nearest first, so that only silhouettes cost more than one turn.
  vec3 light = sky;
  float nearest = min(min(samples.x, samples.y), min(samples.z, samples.w));
  vec4 hostClip = toHostClip * vec4(start + perDepth * nearest, 1.0);
  gl_FragDepth = nearest < SKY_DEPTH ? clamp(0.5 + 0.5 * hostClip.z / hostClip.w, 0.0, 1.0) : 1.0;
  while (nearest < SKY_DEPTH) {
    float pixel = pixelSize.x + pixelSize.y * nearest;
    vec4 together = step(samples, vec4(nearest + 24.0 * pixel));
    float count = dot(together, vec4(1.0));
    vec3 offset = perDepth * (dot(together, samples) / count);
    vec3 point = eye + start + offset;
    float distance = length(offset);
    vec3 ground = groundColour(point, direction, pixel);
    ground = mix(ground, haze, hazeAmount(point, distance));
    light += 0.25 * count * presenceAt(point, distance) * (ground - sky);
    samples = mix(samples, vec4(SKY_DEPTH), greaterThan(together, vec4(0.5)));
    nearest = min(min(samples.x, samples.y), min(samples.z, samples.w));
  }
  colour = vec4(display(light), 1.0);
}
