// The kernel's vocabulary in GLSL, where a lane is one invocation. core/src/cpu/lanes.hpp is the C++ side.

#define Real float
#define UInt uint
#define Mask bool
#define Vec3 vec3
#define FN
#define INOUT(Type) inout Type

#define select(mask, yes, no) ((mask) ? (yes) : (no))
#define anyLane(mask) (mask)
#define toReal(value) float(value)
#define toUInt(value) uint(value)
#define toVec3(value) (value)

/// Two neighbours in an array.
struct Pair {
  Real first;
  Real second;
};

// Arrays of floats are folded into the rows of a texture, 2^ARRAY_SHIFT wide.
float elementOf(sampler2D array, uint index) {
  return texelFetch(array, ivec2(index & ((1u << ARRAY_SHIFT) - 1u), index >> ARRAY_SHIFT), 0).r;
}

Pair pairOf(sampler2D array, uint index) {
  return Pair(elementOf(array, index), elementOf(array, index + 1u));
}
