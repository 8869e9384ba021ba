#pragma once

#include <array>

namespace lapilli {

/// A place on WGS 84.
struct Geodetic {
  double lon = 0;     ///< Degrees east.
  double lat = 0;     ///< Degrees north.
  double height = 0;  ///< Metres above the ellipsoid.
  bool operator==(const Geodetic&) const = default;
};

/// Earth-centred, Earth-fixed metres.
struct Ecef {
  double x = 0;
  double y = 0;
  double z = 0;
};

/// A point or a vector in a local East-North-Up frame, in metres or metres a second.
struct Enu {
  double east = 0;
  double north = 0;
  double up = 0;
  bool operator==(const Enu&) const = default;
};

/// A horizontal place in a local East-North-Up frame, in metres.
struct EastNorth {
  double east = 0;
  double north = 0;
};

/// A 4 x 4 matrix, column-major.
using Matrix4 = std::array<double, 16>;

[[nodiscard]] Ecef toEcef(Geodetic place);
[[nodiscard]] Geodetic toGeodetic(Ecef point);

/// The frame tangent to the ellipsoid at an origin. Conversions are exact to well under a micrometre.
class EnuFrame {
 public:
  explicit EnuFrame(Geodetic origin);

  [[nodiscard]] const Geodetic& origin() const { return origin_; }
  [[nodiscard]] const Matrix4& enuToEcef() const { return enuToEcef_; }
  [[nodiscard]] Enu toEnu(Geodetic place) const;
  [[nodiscard]] Geodetic toGeodetic(Enu point) const;

  /// The radii, in metres, with which a level surface through the origin curves eastwards and northwards.
  [[nodiscard]] EastNorth curvatureRadii() const;

 private:
  Geodetic origin_;
  Matrix4 enuToEcef_{};
};

}  // namespace lapilli
