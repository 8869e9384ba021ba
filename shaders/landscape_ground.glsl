// The colour of the ground at a point: rock and ash under a low sun. Colours are linear.

uniform sampler2D reliefMaps[LAYERS];
uniform vec4 reliefPlacements[LAYERS];
uniform float reliefCells[LAYERS];  // Metres.

struct Relief {
  vec4 shape;  // The normal's east and north, clearance of shadow, and hollowness.
  float cell;
};

// Lays a finer layer over `under`, with a narrow blend at its rim.
Relief overlay(Relief under, sampler2D map, vec4 placement, float cell, vec2 place, float footprint) {
  vec2 at = place * placement.xy + placement.zw;
  vec4 shape = textureLod(map, at, log2(footprint / cell)) * (255.0 / 127.0) - 128.0 / 127.0;
  vec2 inset = 0.5 - abs(at - 0.5);
  float weight = under.cell == 0.0 ? 1.0 : smoothstep(0.0, 0.03, min(inset.x, inset.y));
  return Relief(mix(under.shape, shape, weight), mix(under.cell, cell, weight));
}

Relief reliefAt(vec2 place, float footprint) {
  Relief relief = Relief(vec4(0.0), 0.0);
// Samplers take only constant indices, and GLSL 3.30 has no way to continue a line.
// clang-format off
#define OVERLAY(i) relief = overlay(relief, reliefMaps[i], reliefPlacements[i], reliefCells[i], place, footprint)
// clang-format on
#if LAYERS > 7
  OVERLAY(7);
#endif
#if LAYERS > 6
  OVERLAY(6);
#endif
#if LAYERS > 5
  OVERLAY(5);
#endif
#if LAYERS > 4
  OVERLAY(4);
#endif
#if LAYERS > 3
  OVERLAY(3);
#endif
#if LAYERS > 2
  OVERLAY(2);
#endif
#if LAYERS > 1
  OVERLAY(1);
#endif
  OVERLAY(0);
  return relief;
}

// Noise whose texels are 4^octave metres wide. It fades where the heightfield has the real shape.
vec4 roughnessOctave(vec2 place, float octave, float cell) {
  float texel = exp2(2.0 * octave);
  // Every other octave is turned, to hide the lattice.
  mat2 turn = mod(octave, 2.0) < 1.0 ? mat2(1.0) : mat2(0.8, 0.6, -0.6, 0.8);
  vec4 noise = noiseAt(turn * place / (256.0 * texel) + 0.37 * octave);
  return vec4(noise.xy * turn, noise.zw) / (1.0 + vec4(6.0, 6.0, 1.5, 1.5) * texel / cell);
}

// Three octaves just above the pixel's size, which trade places smoothly as the eye moves.
vec4 roughnessAt(vec2 place, float footprint, float cell) {
  float scale = 0.5 * log2(footprint) - 0.4;
  float octave = floor(scale);
  float blend = scale - octave;
  return (1.0 - blend) * roughnessOctave(place, octave, cell) + roughnessOctave(place, octave + 1.0, cell) +
         blend * roughnessOctave(place, octave + 2.0, cell);
}

// `pixel` is the metres that a pixel spans at the point.
vec3 groundColour(vec3 point, vec3 direction, float pixel) {
  Relief relief = reliefAt(point.xy, 1.4 * pixel);
  float level = sqrt(max(1.0 - dot(relief.shape.xy, relief.shape.xy), 0.01));
  // A glancing view stretches a pixel one way; this is the side of a square of about its area.
  float footprint = pixel * inversesqrt(max(abs(dot(direction, vec3(relief.shape.xy, level))), 0.03));
  vec4 rough = roughnessAt(point.xy, footprint, relief.cell);
  float hollow = relief.shape.w;
  float height = (point.z - terrainHeights.x) / terrainHeights.y;

  // Steep and convex ground is bare rock; ash settles on the rest, and scrub darkens the lowlands.
  float rocky = smoothstep(0.06, 0.30, 1.0 - level - 0.25 * hollow + 0.12 * rough.z);
  vec3 ash =
      mix(vec3(0.078, 0.096, 0.088), vec3(0.16, 0.155, 0.155), smoothstep(0.1, 0.6, height + 0.08 * rough.w));
  vec3 rock = mix(vec3(0.095, 0.092, 0.095), vec3(0.15, 0.12, 0.105), smoothstep(-0.7, 0.7, rough.w));
  vec3 albedo = mix(ash, rock, rocky) * (1.0 + 0.25 * rough.z);

  float ruggedness = mix(0.25, 0.8, rocky) * (0.6 + smoothstep(-0.3, 0.6, rough.w));
  vec3 normal = normalize(vec3(relief.shape.xy - rough.xy * ruggedness, level));
  float sunlit = smoothstep(-0.22, 0.10, relief.shape.z + 0.03 * rough.z);
  float openness = clamp(0.8 - 0.9 * hollow, 0.35, 1.15);
  // Dust scatters light back, so slopes that face the sun are not much brighter than those it grazes.
  float facing = max(dot(normal, sun), 0.0);
  facing /= 1.0 + 0.9 * facing;
  // With the sun behind the eye every slope in view is lit, and would outshine the particles.
  facing *= mix(0.42, 1.0, smoothstep(0.0, 0.6, sunward(direction)));
  vec3 sunlight = vec3(4.2, 2.25, 1.2) * (sunlit * facing * (0.55 + 0.6 * clamp(height, 0.0, 1.0)));
  // The sky is brightest overhead and about the sunset, which gives shaded slopes their form.
  vec3 skylight = vec3(0.13, 0.20, 0.36) * (0.35 + 0.65 * normal.z) +
                  vec3(0.20, 0.21, 0.29) * smoothstep(-0.5, 0.8, dot(normal.xy, sun.xy));
  return albedo * (sunlight * (0.6 + 0.4 * openness) + skylight * openness);
}
