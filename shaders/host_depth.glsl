// From a value in a host's depth buffer to a distance, as GLSL and as scalar C++.

const float kNothingDrawn = 3e38f;

const int kLinearDepth = 0;
const int kReciprocalDepth = 1;
const int kLogarithmicDepth = 2;

/// `terms.x + terms.y * value` is the distance, its reciprocal, or the logarithm of it less `terms.z`.
/// Values from `terms.w` on, or 0 where that is 0, are the cleared background.
float distanceOf(float value, int curve, vec4 terms) {
  float line = terms.x + terms.y * value;
  float beyond = curve == kLinearDepth       ? line
                 : curve == kReciprocalDepth ? 1.0f / line
                                             : exp2(line) + terms.z;
  bool cleared = terms.w == 0.0f ? value <= 0.0f : value >= terms.w;
  return cleared || !(beyond > -kNothingDrawn && beyond < kNothingDrawn) ? kNothingDrawn : beyond;
}
