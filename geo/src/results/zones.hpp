#pragma once

#include <cpl_quad_tree.h>

#include <lapilli/core/output_file.hpp>
#include <lapilli/geo/summary.hpp>

#include "plane.hpp"
#include "results/gis.hpp"

namespace lapilli::geo {

/// Polygons that count the impacts within them. Points are tested in each layer's own coordinates.
class Zones {
 public:
  explicit Zones(const std::filesystem::path& path);

  /// One for each polygon, in the file's order, with nothing counted.
  [[nodiscard]] const std::vector<ZoneTally>& tallies() const { return tallies_; }
  [[nodiscard]] const std::string& checksum() const { return checksum_; }

  void count(std::span<const Point> lonLats, std::span<const double> energies,
             std::vector<ZoneTally>& tallies) const;

 private:
  struct Outline {
    Owned<OGRPreparedGeometryH, OGRDestroyPreparedGeometry> shape;
    CPLRectObj bounds;
    std::size_t zone;
  };

  struct Layer {
    Owned<OGRCoordinateTransformationH, OCTDestroyCoordinateTransformation> fromLonLat;
    bool wraps = false;  ///< It has longitudes beyond 180 degrees.
    std::vector<Outline> outlines;
    Owned<CPLQuadTree*, CPLQuadTreeDestroy> index;
  };

  static void countAt(Point at, double energy, const Layer& layer, OGRGeometryH point,
                      std::vector<ZoneTally>& tallies);
  void addLayer(OGRLayerH source, const std::string& file);

  std::vector<Layer> layers_;
  std::vector<ZoneTally> tallies_;
  std::string checksum_;
};

void writeZoneTable(std::span<const ZoneTally> zones, OutputFile& file);

}  // namespace lapilli::geo
