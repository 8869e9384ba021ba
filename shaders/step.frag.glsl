// The `mrt` back end: one fragment steps one particle.

uniform float duration;
layout(location = 0) out vec4 positionAndState;
layout(location = 1) out vec4 velocityAndContact;

void main() {
  unpackSpan();
  anchorAt(launcher.anchor);
  uvec2 texel = uvec2(gl_FragCoord.xy);
  uint slot = texel.y * uint(textureSize(positions, 0).x) + texel.x;
  uint behind = words[0].y - (slot - words[0].x) * launcher.idStride;

  Mover mover = beginStep(particleAt(ivec2(texel)), behind, duration, usualDecay(duration));
  for (int rounds = 0; rounds < kMaxRounds && mover.remaining > 0.0; ++rounds) {
    if (mover.particle.state == kFlying) sweepCell(mover);
    if (mover.particle.state == kSliding && mover.remaining > 0.0) slideCell(mover);
  }
  positionAndState = vec4(mover.particle.position, mover.particle.state);
  velocityAndContact = vec4(mover.particle.velocity, mover.particle.contactAge);
}
