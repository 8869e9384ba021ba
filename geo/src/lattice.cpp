#include "lattice.hpp"

#include <bit>
#include <cmath>

#include "heights.hpp"

namespace lapilli::geo {
namespace {

constexpr double kHeightToleranceMetres = 0.006;
constexpr double kLeanToleranceMetres = 0.005;

// Each line is fitted through two points: near the ellipsoid, and this far above.
constexpr double kProbeRise = 3000;

double fall(double metres) { return metres * metres / (2 * kEarthRadius); }

double leanFactor(double height) { return height - height * height / kEarthRadius; }

/// The height at the middle of the view, or else any that it holds.
float typicalHeight(const PixelView& pixels) {
  for (int i = 0; i < pixels.rows; ++i) {
    const float* row = pixels.heights + std::int64_t{(i + pixels.rows / 2) % pixels.rows} * pixels.stride;
    const float* known =
        std::find_if(row, row + pixels.columns, [](float height) { return !std::isnan(height); });
    if (known != row + pixels.columns) return *known;
  }
  return kNoGround;
}

}  // namespace

Lattice::Lattice(const Mapping& mapping, const Grid& grid) : grid_(grid) {
  compute(mapping,
          static_cast<int>(std::bit_ceil<unsigned>(ceilDivide(std::max(grid.columns, grid.rows), 4))));
}

void Lattice::compute(const Mapping& mapping, int spacing) {
  spacing_ = spacing;
  nodeColumns_ = std::max(3, ceilDivide(grid_.columns - 1, spacing) + 1);
  nodeRows_ = std::max(3, ceilDivide(grid_.rows - 1, spacing) + 1);
  nodes_.resize(static_cast<std::size_t>(nodeColumns_) * nodeRows_);

  std::vector<Point> lonLats;
  std::vector<double> heights;
  for (int row = 0; row < nodeRows_; ++row) {
    for (int column = 0; column < nodeColumns_; ++column) {
      const EastNorth at = grid_.centreOf(column * spacing, row * spacing);
      for (const double rise : {0.0, kProbeRise}) {
        const double up = rise - mapping.frame.origin().height - fall(at.east) - fall(at.north);
        const Geodetic place = mapping.frame.toGeodetic({at.east, at.north, up});
        lonLats.push_back({place.lon, place.lat});
        heights.push_back(place.height);
      }
    }
  }
  std::vector<Point> projected = lonLats;
  mapping.projection.fromLonLat(projected);
  std::vector<double> datumHeights(heights.size());
  mapping.datum.heightsAt(lonLats, projected, mapping.projection, datumHeights);

  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    const std::size_t low = 2 * node;
    const std::size_t high = low + 1;
    projected[low].x = mapping.projection.nearest(projected[low].x, mapping.middleX);
    projected[high].x = mapping.projection.nearest(projected[high].x, projected[low].x);
    const Point lowPixel = mapping.affine.pixelAt(projected[low]);
    const Point highPixel = mapping.affine.pixelAt(projected[high]);
    const double lowHeight = heights[low] - datumHeights[low];
    const double highHeight = heights[high] - datumHeights[high];
    const auto fit = [&](LineTerm term, LineTerm leanTerm, double atLow, double atHigh) {
      nodes_[node][leanTerm] = (atHigh - atLow) / (leanFactor(highHeight) - leanFactor(lowHeight));
      nodes_[node][term] = atLow - nodes_[node][leanTerm] * leanFactor(lowHeight);
    };
    const double base = -mapping.frame.origin().height;
    fit(kX, kXLean, lowPixel.x - 0.5, highPixel.x - 0.5);
    fit(kY, kYLean, lowPixel.y - 0.5, highPixel.y - 0.5);
    fit(kUp, kUpLean, base - lowHeight, base + kProbeRise - highHeight);
  }
}

// The largest second difference along rows plus that along columns. Linear interpolation is off by an eighth
// of it on a smooth curve, and by up to a half at a kink, such as a geoid grid has between its cells.
double Lattice::largestBend(LineTerm term) const {
  std::array<double, 2> largest{};
  const auto consider = [&](double& most, std::size_t node, std::size_t step) {
    const double bend =
        std::abs(nodes_[node - step][term] - 2 * nodes_[node][term] + nodes_[node + step][term]);
    most = std::isnan(bend) ? HUGE_VAL : std::max(most, bend);
  };
  for (int row = 0; row < nodeRows_; ++row) {
    for (int column = 0; column < nodeColumns_; ++column) {
      const std::size_t node = static_cast<std::size_t>(row) * nodeColumns_ + column;
      if (column > 0 && column + 1 < nodeColumns_) consider(largest[0], node, 1);
      if (row > 0 && row + 1 < nodeRows_) consider(largest[1], node, nodeColumns_);
    }
  }
  return largest[0] + largest[1];
}

void Lattice::refine(const Mapping& mapping, Point pixelTolerance) {
  while (spacing_ > 1) {
    const double excess =
        std::max({largestBend(kX) / 8 / pixelTolerance.x, largestBend(kY) / 8 / pixelTolerance.y,
                  largestBend(kUp) / 4 / kHeightToleranceMetres});
    if (excess <= 1) return;
    const double wanted = std::clamp(spacing_ / std::sqrt(excess), 1.0, spacing_ / 2.0);
    compute(mapping, static_cast<int>(std::bit_floor(static_cast<unsigned>(wanted))));
  }
}

Rect Lattice::reach() const {
  const auto span = [&](LineTerm term, LineTerm leanTerm) {
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    for (const Line& line : nodes_) {
      const double lean = std::abs(line[leanTerm]) * kHeightLimit;
      if (std::isnan(line[term] + lean)) continue;
      least = std::min(least, line[term] - lean);
      most = std::max(most, line[term] + lean);
    }
    if (least > most) return std::pair(0, 0);
    constexpr double kFar = 1 << 29;
    const double margin = std::min(largestBend(term), most - least) + 1;
    return std::pair(static_cast<int>(std::clamp(std::floor(least - margin), -kFar, kFar)),
                     static_cast<int>(std::clamp(std::ceil(most + margin) + 1, -kFar, kFar)));
  };
  const auto [left, right] = span(kX, kXLean);
  const auto [top, bottom] = span(kY, kYLean);
  return {left, top, right, bottom};
}

void Lattice::expandRow(int nodeRow, Point corner, float* terms) const {
  const Line* row = &nodes_[static_cast<std::size_t>(nodeRow) * nodeColumns_];
  const Line shift{corner.x, corner.y};
  const double step = 1.0 / spacing_;
  const int width = pitch();
  for (int column = 0; column < grid_.columns; ++column) {
    const int node = static_cast<int>(column * step);
    const double along = column * step - node;
    const Line& next = row[along > 0 ? node + 1 : node];
    for (int term = 0; term < kLineTerms; ++term) {
      terms[term * width + column] =
          static_cast<float>(row[node][term] + (next[term] - row[node][term]) * along - shift[term]);
    }
    terms[kUp * width + column] -= static_cast<float>(fall(grid_.centreOf(column, 0).east));
  }
}

void Lattice::drape(const PixelView& pixels, Point corner, float* ups) const {
  const int width = pitch();
  const float guess = typicalHeight(pixels);
  if (std::isnan(guess)) {
    std::fill_n(ups, width * grid_.rows, kNoGround);
    return;
  }
  const EastNorth first = grid_.centreOf(0, 0);
  const EastNorth last = grid_.centreOf(grid_.columns, grid_.rows);
  const double lean = std::hypot(std::max(std::abs(first.east), std::abs(last.east)),
                                 std::max(std::abs(first.north), std::abs(last.north))) /
                      kEarthRadius;
  std::vector<float> guesses(width, guess);
  std::vector<float> above(kLineTerms * width);
  std::vector<float> below(kLineTerms * width);
  expandRow(0, corner, below.data());
  for (int row = 0; row < grid_.rows; ++row) {
    const int pastNode = row % spacing_;
    if (pastNode == 0) {
      std::swap(above, below);
      expandRow(std::min(row / spacing_ + 1, nodeRows_ - 1), corner, below.data());
    }
    drapeRow(pixels,
             {.above = above.data(),
              .below = pastNode == 0 ? above.data() : below.data(),
              .pitch = width,
              .along = static_cast<float>(pastNode) / static_cast<float>(spacing_),
              .upOffset = static_cast<float>(-fall(grid_.centreOf(0, row).north)),
              .tolerance = static_cast<float>(std::min<double>(kLeanToleranceMetres / lean, kHeightLimit))},
             guesses.data(), ups + row * width);
  }
}

}  // namespace lapilli::geo
