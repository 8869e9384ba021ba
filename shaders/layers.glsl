// How a frame's layers join: smoke of every kind mixes over the meshes, and light is added.

struct Sums {
  Vec3 weighted;  // Colour times optical depth.
  Real depth;
  Vec3 light;
};

/// Takes a finished pixel back to optical depth. What exceeds its alpha is light.
FN void addFinished(INOUT(Sums) sums, Vec3 color, Real alpha) {
  Vec3 covering = Vec3(min(color.x, alpha), min(color.y, alpha), min(color.z, alpha));
  Real gain = select(alpha > 1e-3f, -log(max(1.0f - alpha, 1e-3f)) / max(alpha, 1e-3f), 1.0f);
  sums.weighted = sums.weighted + covering * gain;
  sums.depth = sums.depth + alpha * gain;
  sums.light = sums.light + (color - covering);
}

FN Pixel pixelOf(Sums sums) { return pixelOf(sums.depth, meanColor(sums.weighted, sums.depth), sums.light); }

FN Pixel overMeshes(Pixel pixel, Vec3 color, Real alpha) {
  Vec3 sum = pixel.color + color * (1.0f - pixel.alpha);
  pixel.color = Vec3(min(sum.x, 1.0f), min(sum.y, 1.0f), min(sum.z, 1.0f));
  pixel.alpha = pixel.alpha + alpha * (1.0f - pixel.alpha);
  return pixel;
}
