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
  // Software drivers run a loop's body to its end even for lanes that have left, so the test comes last.
  int rounds = 0;
  do {
    Arc arc = flightOf(mover);
    bool flying = mover.particle.state == kFlying;
    Probe probe = slideProbe(mover);
    if (flying) probe = sweepProbe(mover, arc);
    if (mover.remaining > 0.0) {
      Cell cell = cellAhead(probe);
      if (flying) {
        sweepCell(mover, arc, probe, cell);
      } else {
        slideCell(mover, probe, cell);
      }
    }
  } while (mover.remaining > 0.0 && ++rounds < kMaxRounds);
  positionAndState = vec4(mover.particle.position, mover.particle.state);
  velocityAndContact = vec4(mover.particle.velocity, mover.particle.contactAge);
}
