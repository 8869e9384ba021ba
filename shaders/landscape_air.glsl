// The dusk sky, and the haze between the eye and the ground. Colours are linear.

uniform vec3 sun;
uniform vec3 eye;
uniform float terrainSpan;    // Metres across.
uniform vec2 terrainHeights;  // The lowest ground, and the rise from there to the highest.
uniform sampler2D noiseMap;

vec4 noiseAt(vec2 place) { return textureLod(noiseMap, place, 0.0) * 2.0 - 256.0 / 255.0; }

// 1 towards the sun's bearing, falling to 0 opposite it.
float sunward(vec3 direction) { return 0.5 + 0.5 * dot(direction.xy, normalize(sun.xy)); }

// The colour of deep haze. It is also what lies beyond the terrain, so that the ground's edge melts into it.
vec3 hazeColour(vec3 direction) {
  float warmth = sunward(direction);
  vec3 horizon = mix(vec3(0.040, 0.052, 0.100), vec3(0.24, 0.120, 0.095), warmth * warmth * warmth);
  float dip = max(-direction.z, 0.0);
  return mix(vec3(0.011, 0.017, 0.033), horizon, 1.0 / (1.0 + dip * (12.0 + 120.0 * dip)));
}

vec3 skyColour(vec3 direction, vec3 haze) {
  float rise = max(direction.z, 0.0);
  float warmth = sunward(direction);
  vec3 blue =
      mix(vec3(0.004, 0.008, 0.024), vec3(0.022, 0.054, 0.115), exp(-4.0 * rise)) * (0.6 + 0.8 * warmth);
  vec3 glow = mix(vec3(0.085, 0.048, 0.040), vec3(0.80, 0.33, 0.075), warmth * warmth * warmth);
  vec3 sky = blue + glow * exp(-rise * (22.0 - 8.0 * warmth));

  // Thin streaks of cloud on a plane overhead, lit from below.
  vec2 overhead = direction.xy / (rise + 0.09);
  float broad = noiseAt(overhead * vec2(0.011, 0.034)).z;
  float cloud = smoothstep(0.0, 0.9, broad + 0.3 * noiseAt(overhead * vec2(0.05, 0.13) + 0.02 * broad).w);
  sky = mix(sky, 0.75 * blue + 0.4 * glow * exp(-7.0 * rise), 0.7 * cloud);

  return mix(haze, sky, smoothstep(-0.015, 0.035, direction.z));
}

// How much of the ground's light the haze takes on its way to the eye. Haze pools in the low ground, and only
// the last stretch of a long ray counts, so that the terrain stays readable from any distance.
float hazeAmount(vec3 point, float distance) {
  float height = clamp((point.z - terrainHeights.x) / terrainHeights.y, 0.0, 1.0);
  float toCentre = length(eye - vec3(0.0, 0.0, terrainHeights.x));
  float path = max(distance - max(toCentre - 0.4 * terrainSpan, 0.0), 0.0) / terrainSpan;
  return 1.0 - exp(-path * (0.3 + 1.3 * exp(-3.5 * height)));
}
