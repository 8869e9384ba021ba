#include <Eigen/Core>
#include <cmath>
#include <lapilli/core/geodesy.hpp>
#include <numbers>

namespace lapilli {
namespace {

constexpr double kSemiMajor = 6378137;
constexpr double kFlattening = 1 / 298.257223563;
constexpr double kSemiMinor = kSemiMajor * (1 - kFlattening);
constexpr double kEccentricity2 = kFlattening * (2 - kFlattening);
constexpr double kRadiansPerDegree = std::numbers::pi / 180;

double primeVerticalRadius(double sinLat) {
  return kSemiMajor / std::sqrt(1 - kEccentricity2 * sinLat * sinLat);
}

Eigen::Vector3d vectorOf(Ecef point) { return {point.x, point.y, point.z}; }

}  // namespace

Ecef toEcef(Geodetic place) {
  const double lon = place.lon * kRadiansPerDegree;
  const double lat = place.lat * kRadiansPerDegree;
  const double radius = primeVerticalRadius(std::sin(lat));
  const double fromAxis = (radius + place.height) * std::cos(lat);
  return {fromAxis * std::cos(lon), fromAxis * std::sin(lon),
          (radius * (1 - kEccentricity2) + place.height) * std::sin(lat)};
}

// Bowring's iteration on the parametric latitude. Two rounds reach double precision near the Earth.
Geodetic toGeodetic(Ecef point) {
  const double fromAxis = std::sqrt(point.x * point.x + point.y * point.y);
  Eigen::Vector2d normal(fromAxis * (1 - kEccentricity2), point.z);
  for (int round = 0; round < 2; ++round) {
    const Eigen::Array2d parametric =
        Eigen::Vector2d(normal.x(), (1 - kFlattening) * normal.y()).normalized();
    const Eigen::Array2d cubes = parametric.cube();
    normal = {fromAxis - kEccentricity2 * kSemiMajor * cubes.x(),
              point.z + kEccentricity2 / (1 - kEccentricity2) * kSemiMinor * cubes.y()};
  }
  normal.normalize();
  const double height = fromAxis * normal.x() + point.z * normal.y() -
                        kSemiMajor * kSemiMajor / primeVerticalRadius(normal.y());
  return {std::atan2(point.y, point.x) / kRadiansPerDegree,
          std::atan2(normal.y(), normal.x()) / kRadiansPerDegree, height};
}

EnuFrame::EnuFrame(Geodetic origin) : origin_(origin) {
  const double lon = origin.lon * kRadiansPerDegree;
  const double lat = origin.lat * kRadiansPerDegree;
  Eigen::Map<Eigen::Matrix4d> matrix(enuToEcef_.data());
  matrix.col(0) << -std::sin(lon), std::cos(lon), 0, 0;
  matrix.col(1) << -std::sin(lat) * std::cos(lon), -std::sin(lat) * std::sin(lon), std::cos(lat), 0;
  matrix.col(2) << std::cos(lat) * std::cos(lon), std::cos(lat) * std::sin(lon), std::sin(lat), 0;
  matrix.col(3) << vectorOf(toEcef(origin)), 1;
}

Enu EnuFrame::toEnu(Geodetic place) const {
  const Eigen::Map<const Eigen::Matrix4d> matrix(enuToEcef_.data());
  const Eigen::Vector3d local =
      matrix.topLeftCorner<3, 3>().transpose() * (vectorOf(toEcef(place)) - matrix.col(3).head<3>());
  return {local.x(), local.y(), local.z()};
}

Geodetic EnuFrame::toGeodetic(Enu point) const {
  const Eigen::Vector4d ecef = Eigen::Map<const Eigen::Matrix4d>(enuToEcef_.data()) *
                               Eigen::Vector4d(point.east, point.north, point.up, 1);
  return lapilli::toGeodetic({ecef.x(), ecef.y(), ecef.z()});
}

EastNorth EnuFrame::curvatureRadii() const {
  const double primeVertical = primeVerticalRadius(std::sin(origin_.lat * kRadiansPerDegree));
  const double meridian = std::pow(primeVertical, 3) * (1 - kEccentricity2) / (kSemiMajor * kSemiMajor);
  return {primeVertical + origin_.height, meridian + origin_.height};
}

}  // namespace lapilli
