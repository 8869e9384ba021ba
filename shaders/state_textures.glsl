// Particles as texels.

Particle particleAt(ivec2 texel) {
  vec4 first = texelFetch(positions, texel, 0);
  vec4 second = texelFetch(velocities, texel, 0);
  return Particle(first.xyz, first.w, second.xyz, second.w);
}
