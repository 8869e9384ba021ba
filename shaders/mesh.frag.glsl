uniform sampler2D atlas;  // The material's own texture.
uniform float cutoff;
uniform bool unlit;
uniform bool additive;
centroid in vec4 offset;
centroid in vec3 normal;
centroid in vec4 color;
in vec2 texel;
flat in vec3 centre;
flat in vec2 opacityAndGlow;
out vec4 premultiplied;

void main() {
  vec4 surface = color * texture(atlas, texel);
  vec3 sight = centre + offset.xyz;
  vec3 face = normalize(cross(dFdx(offset.xyz), dFdy(offset.xyz)));
  vec3 outward = dot(normal, normal) > 1e-12 ? normalize(gl_FrontFacing ? normal : -normal)
                                             : faceforward(face, sight, face);
  // The sky is brighter than the ground. The root takes the sun's share from light to sRGB, roughly.
  vec3 shade = stage.shadeColor * (0.8 + 0.2 * outward.z);
  vec3 light = sqrt(mix(shade * shade, stage.sunColor * stage.sunColor, saturate(dot(outward, stage.sun))));
  // What glows is still a little darker where it is seen edge on.
  light = mix(light, vec3(0.75 + 0.25 * abs(dot(outward, normalize(sight)))), opacityAndGlow.y);

  float alpha = opacityAndGlow.x * seenAt(uint(gl_FragCoord.x), uint(gl_FragCoord.y), sight, offset.w, 0.0);
  if (surface.a < cutoff || alpha < 1e-3) discard;
  premultiplied = vec4(unlit ? surface.rgb : surface.rgb * light, additive ? 0.0 : 1.0) * alpha;
  gl_FragDepth = offset.w * kDepthPerDistance;
}
