// What a card adds: optical depth or, with LIGHT, light or, with SORTED, a layer of premultiplied colour.

uniform sampler2D atlas;
in vec4 within;
in vec4 paint;
in vec4 sight;
flat in vec4 style;
flat in vec2 sunward;
out vec4 added;

#ifdef TEXTURES
/// `place` is along and across, from -1 to 1. See `Atlas::Entry` for `cell`.
vec4 texelOf(float cell, vec2 place) {
  uint side = 1u << (uint(cell) & 15u);
  vec2 size = vec2(textureSize(atlas, 0));
  uint across = uint(size.x) >> (uint(cell) & 15u);
  uint number = uint(cell) >> 4;
  vec2 corner = vec2(number & (across - 1u), floor(float(number) / float(across)));
  float level =
      clamp(log2(0.5 * float(side) / max(min(within.z, within.w), 1e-6)), 0.0, float(uint(cell) & 15u));
  // The filter must not reach the next cell.
  float margin = 0.5 * exp2(ceil(level)) / float(side);
  vec2 inCell = clamp(0.5 + vec2(0.5, -0.5) * place.yx, margin, 1.0 - margin);
  return textureLod(atlas, (corner + inCell) * float(side) / size, level);
}

/// Premultiplied, with the share of the pixel that the card covers.
vec4 texturedColor(uint flags) {
  vec2 place = within.xy / max(within.zw, 1e-6);
  vec4 texel = texelOf(style.y, place);
#ifdef FADING_FRAMES
  texel = mix(texel, texelOf(style.z, place), float(flags >> 3 & 255u) / 255.0);
#endif
#ifdef LIT
  if ((flags & 2048u) != 0u) {
    // The card is a ball, and its texture's brightness is the height of bumps on it.
    float bump = texel.g - texelOf(style.y, place + 0.08 * sunward).g;
    float sun = float(flags >> 12) / 255.0;
    sun = saturate(sun + (sun + 0.15) * (0.7 * dot(place, sunward) + 2.5 * bump));
    texel.rgb *= mix(stage.shadeColor, stage.sunColor, sun);
  }
#endif
  vec2 covered = clamp(0.5 + within.zw - abs(within.xy), vec2(0.0), min(2.0 * within.zw, 1.0));
  return vec4(paint.rgb, 1.0) * texel * (paint.a * covered.x * covered.y);
}
#endif

/// The edge is soft where a wide card enters the ground, but a ridge well in front of it cuts it sharply.
float seenPastRidges() {
  return seenOverTerrain(
      sightlineOf(sight.xyz * max(1.0 - 5.0 * style.w / length(sight.xyz), 0.5), 0.0, true));
}

void main() {
  float seen = seenAt(uint(gl_FragCoord.x), uint(gl_FragCoord.y), sight.xyz, sight.w, style.w);
  vec2 sigmas = within.xy / within.zw;
  float strength = paint.a * exp(-0.5 * dot(sigmas, sigmas));
#ifdef SORTED
  strength = 1.0 - exp(-strength);
  seen *= seenPastRidges();
#endif
  added = vec4(paint.rgb, 1.0) * (strength * seen);
#ifdef TEXTURES
  if ((uint(style.x) & 7u) == kTexturedCard) {
#ifndef SORTED
    seen *= seenPastRidges();
#endif
    added = texturedColor(uint(style.x)) * seen;
#ifdef SMOKE
    if (added.a > 1e-3) added *= -log(max(1.0 - added.a, 1e-3)) / added.a;
#endif
  }
#endif
}
