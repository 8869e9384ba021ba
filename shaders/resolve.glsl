// From what the particles added up to in a pixel, to premultiplied colour.

struct Pixel {
  Vec3 color;
  Real alpha;
};

FN Real alphaOf(Real depth) { return 1.0f - exp(-clamp(depth, 0.0f, 16.0f)); }

/// The colour of smoke, given the sum of its particles' colours weighted by their optical depths.
FN Vec3 meanColor(Vec3 weighted, Real depth) { return weighted * (1.0f / max(depth, 1e-20f)); }

FN Pixel pixelOf(Real depth, Vec3 color, Vec3 light) {
  Pixel pixel;
  pixel.alpha = alphaOf(depth);
  Vec3 sum = color * pixel.alpha + light;
  pixel.color = Vec3(min(sum.x, 1.0f), min(sum.y, 1.0f), min(sum.z, 1.0f));
  return pixel;
}
