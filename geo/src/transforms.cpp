#include "transforms.hpp"

#include <proj.h>

#include <array>
#include <cmath>
#include <lapilli/core/error.hpp>
#include <limits>
#include <memory>
#include <unordered_map>

namespace lapilli::geo {
namespace {

constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

template <auto destroy>
struct Destroyer {
  void operator()(auto* object) const { destroy(object); }
};
using Object = std::unique_ptr<PJ, Destroyer<proj_destroy>>;

/// One thread's PROJ objects. Finding a transform takes milliseconds, so they are kept.
class ThreadTransforms {
 public:
  ThreadTransforms() { proj_log_level(context(), PJ_LOG_NONE); }

  [[nodiscard]] PJ_CONTEXT* context() const { return context_.get(); }

  [[nodiscard]] Object create(const char* definition) const {
    return Object(proj_create(context(), definition));
  }

  /// The results of these are null where there is no transform, and last until the next call.
  PJ* horizontal(const std::string& wkt) { return between("EPSG:4326", wkt, "ALLOW_BALLPARK=YES"); }

  // A ballpark transform would pass heights through unshifted when a grid is missing.
  PJ* vertical(const std::string& wkt) { return between(wkt, "EPSG:4979", "ALLOW_BALLPARK=NO"); }

  // PROJ also finds the grid under its newer name, us_nga_egm96_15.tif.
  PJ* egm96() {
    if (!egm96_) egm96_ = create("+proj=vgridshift +grids=egm96_15.gtx +multiplier=1");
    return egm96_.get();
  }

 private:
  PJ* between(const std::string& from, const std::string& to, const char* option) {
    constexpr std::size_t kMostKept = 256;
    if (transforms_.size() > kMostKept) transforms_.clear();
    const auto [entry, isNew] = transforms_.try_emplace(from + to);
    if (isNew) {
      const Object source = create(from.c_str());
      const Object target = create(to.c_str());
      const std::array<const char*, 2> options{option, nullptr};
      if (source && target) {
        entry->second.reset(
            proj_create_crs_to_crs_from_pj(context(), source.get(), target.get(), nullptr, options.data()));
      }
    }
    return entry->second.get();
  }

  std::unique_ptr<PJ_CONTEXT, Destroyer<proj_context_destroy>> context_{proj_context_create()};
  std::unordered_map<std::string, Object> transforms_;
  Object egm96_;
};

ThreadTransforms& transforms() {
  thread_local ThreadTransforms instance;
  return instance;
}

PJ_XYZ apply(PJ* transform, PJ_DIRECTION direction, Point point) {
  if (transform == nullptr || !std::isfinite(point.x + point.y)) return {kUnknown, kUnknown, kUnknown};
  const PJ_XYZ result = proj_trans(transform, direction, proj_coord(point.x, point.y, 0, HUGE_VAL)).xyz;
  return std::isfinite(result.x + result.y + result.z) ? result : PJ_XYZ{kUnknown, kUnknown, kUnknown};
}

Point swappedIf(bool swap, Point point) { return swap ? Point{point.y, point.x} : point; }

}  // namespace

bool Projection::usable() const { return wkt.empty() || transforms().horizontal(wkt) != nullptr; }

void Projection::fromLonLat(std::span<Point> points) const {
  if (wkt.empty()) return;
  PJ* transform = transforms().horizontal(wkt);
  for (Point& point : points) {
    const PJ_XYZ result = apply(transform, PJ_FWD, {point.y, point.x});
    point = swappedIf(axesSwapped, {result.x, result.y});
  }
}

void Projection::toLonLat(std::span<Point> points) const {
  PJ* transform = wkt.empty() ? nullptr : transforms().horizontal(wkt);
  for (Point& point : points) {
    // Global grids with a row of centres on each pole have edges beyond it.
    if (fullCircle > 0) point.y = std::clamp(point.y, -fullCircle / 4, fullCircle / 4);
    if (!wkt.empty()) {
      const PJ_XYZ result = apply(transform, PJ_INV, swappedIf(axesSwapped, point));
      point = {result.y, result.x};
    }
    point.x = std::remainder(point.x, 360);
  }
}

double Projection::nearest(double x, double reference) const {
  if (fullCircle == 0 || std::abs(x - reference) <= fullCircle / 2) return x;
  return reference + std::remainder(x - reference, fullCircle);
}

void HeightDatum::heightsAt(std::span<const Point> lonLats, std::span<const Point> projected,
                            const Projection& projection, std::span<double> heights) const {
  PJ* transform = wkt.empty() ? nullptr : transforms().vertical(wkt);
  for (std::size_t i = 0; i < heights.size(); ++i) {
    heights[i] = apply(transform, PJ_FWD, swappedIf(projection.axesSwapped, projected[i])).z;
    if (std::isnan(heights[i])) heights[i] = geoid ? egm96Height(lonLats[i]) : 0;
    if (std::isnan(heights[i]) && !std::isnan(lonLats[i].x)) {
      throw badInput({.cause = "Heights above sea level need a geoid, and PROJ finds no EGM96 grid "
                               "(egm96_15.gtx or us_nga_egm96_15.tif).",
                      .remedy = "Install the package proj-data. If the heights are ellipsoidal, say so with "
                                "--vertical-datum ellipsoid."});
    }
  }
}

bool HeightDatum::reaches(Point projected, const Projection& projection) const {
  return !std::isnan(
      apply(transforms().vertical(wkt), PJ_FWD, swappedIf(projection.axesSwapped, projected)).z);
}

std::string HeightDatum::missingGrid(Point lonLat) const {
  PJ_CONTEXT* context = transforms().context();
  const Object source = transforms().create(wkt.c_str());
  const Object target = transforms().create("EPSG:4979");
  if (!source || !target) return "";
  const std::unique_ptr<PJ_OPERATION_FACTORY_CONTEXT, Destroyer<proj_operation_factory_context_destroy>>
      search(proj_create_operation_factory_context(context, nullptr));
  proj_operation_factory_context_set_area_of_interest(context, search.get(), lonLat.x - 1e-3, lonLat.y - 1e-3,
                                                      lonLat.x + 1e-3, lonLat.y + 1e-3);
  proj_operation_factory_context_set_grid_availability_use(context, search.get(),
                                                           PROJ_GRID_AVAILABILITY_IGNORED);
  const std::unique_ptr<PJ_OBJ_LIST, Destroyer<proj_list_destroy>> found(
      proj_create_operations(context, source.get(), target.get(), search.get()));
  for (int i = 0; found && i < proj_list_get_count(found.get()); ++i) {
    const Object operation(proj_list_get(context, found.get(), i));
    for (int grid = 0; grid < proj_coordoperation_get_grid_used_count(context, operation.get()); ++grid) {
      const char* name = nullptr;
      int available = 0;
      proj_coordoperation_get_grid_used(context, operation.get(), grid, &name, nullptr, nullptr, nullptr,
                                        nullptr, nullptr, &available);
      if (available == 0 && name != nullptr) return name;
    }
  }
  return "";
}

double egm96Height(Point lonLat) {
  return apply(transforms().egm96(), PJ_FWD, {proj_torad(lonLat.x), proj_torad(lonLat.y)}).z;
}

}  // namespace lapilli::geo
