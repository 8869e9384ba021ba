// A corner of a card, or of one piece of a trail. With SORTED, `order` says which record comes when.

uniform sampler2D order;
out vec4 within;  // Pixels along and across from the middle, and the half sides or the sigmas.
out vec4 paint;
out vec4 sight;         // And the distance as a host has it.
flat out vec4 style;    // The flags, two cells of the atlas, and the metres of a soft edge.
flat out vec2 sunward;  // Along and across.

void main() {
  int number = firstRecord + (gl_VertexID >> 2);
#ifdef SORTED
  number = int(recordOf(order, number).y);
#endif
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1) * 2.0 - 1.0;
  float flags = recordOf(sights, number).w;
  uint kind = uint(flags) & 7u;
  bool drawn = kind != kNoCard && kind != kTrailEnd;
#ifdef TRAILS
  if (kind == kTrailPoint) {
    drawn = recordOf(sights, number + 1).w > 0.0;
    number += gl_VertexID & 1;
    corner.x = 0.0;
  }
#endif
  vec4 place = recordOf(places, number);
  vec4 form = recordOf(forms, number);
  vec4 packedPaint = recordOf(paints, number);

  vec2 reach = kind == kTexturedCard ? form.zw + 0.75 : form.zw * gaussianReach(packedPaint.y);
  mat2 axes = mat2(form.xy, form.y, -form.x);
  within = vec4(corner * reach, form.zw);
  vec2 offset = axes * within.xy;
  paint = vec4(unpackedColor(packedPaint.x), packedPaint.y);
  sight =
      vec4(recordOf(sights, number).xyz + (stage.right * offset.x + stage.up * offset.y) * place.z, place.w);
  style = vec4(flags, packedPaint.zw, softPixels(kind, form) * place.z / stage.pixelsPerMetre);
  sunward = vec2(dot(stage.sun, normalize(stage.right)), dot(stage.sun, normalize(stage.up))) * axes;
  gl_Position = drawn ? clipOf(vec3(place.xy + offset, 1.0) * place.z) : kNowhere;
}
