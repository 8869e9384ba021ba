#include "viewer/orbit.hpp"

#include <algorithm>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "engine/vectors.hpp"

namespace lapilli::desktop {
namespace {

using engine::toEnu;
using engine::vectorOf;

constexpr double kSteepest = 1.56;
constexpr double kRadiansPerPicture = 3;
constexpr double kNearestMetres = 0.5;
constexpr double kFarthestMetres = 2e6;
constexpr double kEyeClearanceMetres = 0.5;
constexpr glm::dvec3 kUp{0, 0, 1};

/// Half a cell of the finest layer there, or else as far as it is to the nearest layer.
double strideAt(glm::dvec3 point, const Terrain& terrain) {
  double stride = kFarthestMetres;
  for (const Heightfield& layer : terrain.layers()) {
    const Grid& grid = layer.grid();
    const double outside =
        std::max({grid.westEdge - point.x, point.x - grid.westEdge - grid.columns * grid.cellEast,
                  point.y - grid.northEdge, grid.northEdge - grid.rows * grid.cellNorth - point.y});
    stride = std::min(stride, std::max(outside, std::min(grid.cellEast, grid.cellNorth) / 2));
  }
  return stride;
}

std::optional<Enu> firstGround(glm::dvec3 eye, glm::dvec3 ray, const Terrain& terrain) {
  const auto groundUnder = [&](double along) {
    return terrain.groundAt({eye.x + along * ray.x, eye.y + along * ray.y});
  };
  const auto isBelow = [&](double along) { return groundUnder(along) >= eye.z + along * ray.z; };
  const double level = std::max(std::hypot(ray.x, ray.y), 1e-3);
  double above = 0;
  while (above < 2 * kFarthestMetres) {
    double below = above + strideAt(eye + above * ray, terrain) / level;
    if (!isBelow(below)) {
      above = below;
      continue;
    }
    while (below - above > 1e-4) {
      const double middle = (above + below) / 2;
      (isBelow(middle) ? below : above) = middle;
    }
    // The ray went in under the terrain's edge, or through a hole.
    if (!groundUnder(above)) return {};
    return Enu{eye.x + below * ray.x, eye.y + below * ray.y, *groundUnder(below)};
  }
  return {};
}

}  // namespace

struct Orbit::Axes {
  glm::dvec3 eye;
  glm::dvec3 forward;
  glm::dvec3 right;
  glm::dvec3 down;
};

void Orbit::look(const Camera& camera) {
  pivot_ = vectorOf(camera.lookAt);
  const glm::dvec3 offset = vectorOf(camera.eye) - pivot_;
  distance_ = glm::length(offset);
  // From straight above, north is up.
  azimuth_ = offset.x == 0 && offset.y == 0 ? glm::radians(-90.0) : std::atan2(offset.y, offset.x);
  elevation_ = std::clamp(std::asin(offset.z / distance_), -kSteepest, kSteepest);
  fovDegrees_ = camera.fovDegrees;
}

glm::dvec3 Orbit::backwards() const {
  return {std::cos(elevation_) * std::cos(azimuth_), std::cos(elevation_) * std::sin(azimuth_),
          std::sin(elevation_)};
}

double Orbit::focalPixels() const { return size_.y / 2 / std::tan(glm::radians(fovDegrees_) / 2); }

Camera Orbit::camera(const Terrain& terrain) const {
  glm::dvec3 eye = pivot_ + distance_ * backwards();
  if (const auto ground = terrain.groundAt({eye.x, eye.y}))
    eye.z = std::max(eye.z, *ground + kEyeClearanceMetres);
  return {toEnu(eye), toEnu(pivot_), fovDegrees_};
}

Orbit::Axes Orbit::axes(const Terrain& terrain) const {
  const glm::dvec3 eye = vectorOf(camera(terrain).eye);
  const glm::dvec3 forward = glm::normalize(pivot_ - eye);
  const glm::dvec3 right = glm::normalize(glm::cross(forward, kUp));
  return {eye, forward, right, glm::cross(forward, right)};
}

void Orbit::turn(glm::dvec2 pixels) {
  azimuth_ -= kRadiansPerPicture * pixels.x / size_.y;
  elevation_ = std::clamp(elevation_ + kRadiansPerPicture * pixels.y / size_.y, -kSteepest, kSteepest);
}

void Orbit::pan(glm::dvec2 pixels) {
  const glm::dvec3 right = glm::normalize(glm::cross(kUp, backwards()));
  pivot_ -= (pixels.x * right + pixels.y * glm::cross(right, backwards())) * distance_ / focalPixels();
}

void Orbit::zoom(double factor, glm::dvec2 pixel, const Terrain& terrain) {
  factor = std::clamp(distance_ * factor, kNearestMetres, kFarthestMetres) / distance_;
  if (const std::optional<Enu> ground = pick(pixel, terrain))
    pivot_ = vectorOf(*ground) + factor * (pivot_ - vectorOf(*ground));
  distance_ *= factor;
}

std::optional<Enu> Orbit::pick(glm::dvec2 pixel, const Terrain& terrain) const {
  const Axes view = axes(terrain);
  const glm::dvec2 offset = (pixel - size_ / 2.0) / focalPixels();
  return firstGround(view.eye, glm::normalize(view.forward + offset.x * view.right + offset.y * view.down),
                     terrain);
}

std::optional<glm::dvec2> Orbit::project(Enu point, const Terrain& terrain) const {
  const Axes view = axes(terrain);
  const glm::dvec3 offset = vectorOf(point) - view.eye;
  const double depth = glm::dot(offset, view.forward);
  if (depth <= 0) return {};
  return size_ / 2.0 +
         glm::dvec2(glm::dot(offset, view.right), glm::dot(offset, view.down)) * focalPixels() / depth;
}

}  // namespace lapilli::desktop
