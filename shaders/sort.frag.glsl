// One round of a bitonic sort of records, from far to near. A texel is a distance and a record's number.
//
// Every round moves the farther of two to the lower place, so no padding is needed up to a power of two.

uniform sampler2D entries;  // The records' places in the first round.
uniform int count;
uniform int partnerBits;
uniform bool first;
out vec2 entry;

vec2 entryAt(int number, int width) {
  vec4 texel = texelFetch(entries, ivec2(number & (width - 1), number / width), 0);
  // A slot that was never stepped may hold anything, and a NaN would take its partner's place.
  bool isNumber = (floatBitsToUint(texel.w) & 0x7fffffffu) <= 0x7f800000u;
  return first ? vec2(isNumber ? texel.w : 0.0, number) : texel.xy;
}

void main() {
  int width = textureSize(entries, 0).x;
  int own = int(gl_FragCoord.y) * width + int(gl_FragCoord.x);
  int partner = own ^ partnerBits;
  vec2 mine = entryAt(own, width);
  vec2 theirs = entryAt(max(own, partner) < count ? partner : own, width);
  bool mineFirst = mine.x > theirs.x || (mine.x == theirs.x && mine.y < theirs.y);
  entry = mineFirst == (own < partner) ? mine : theirs;
}
