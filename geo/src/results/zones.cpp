#include "results/zones.hpp"

#include <fmt/format.h>

#include "checksum.hpp"
#include "results/table.hpp"

namespace lapilli::geo {
namespace {

/// The field called `name` in any case, else the first that holds text, else -1.
int nameFieldOf(OGRFeatureDefnH fields) {
  if (const int named = OGR_FD_GetFieldIndex(fields, "name"); named >= 0) return named;
  for (int field = 0; field < OGR_FD_GetFieldCount(fields); ++field) {
    if (OGR_Fld_GetType(OGR_FD_GetFieldDefn(fields, field)) == OFTString) return field;
  }
  return -1;
}

std::string bytesOf(OGRGeometryH geometry) {
  std::string bytes(OGR_G_WkbSize(geometry), '\0');
  OGR_G_ExportToWkb(geometry, wkbNDR, reinterpret_cast<unsigned char*>(bytes.data()));
  return bytes;
}

}  // namespace

Zones::Zones(const std::filesystem::path& path) {
  const GdalScope gdal;
  const std::string file = path.string();
  const Dataset dataset(
      GDALOpenEx(file.c_str(), GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, nullptr, nullptr, nullptr));
  if (!dataset) {
    throw badInput({file, "", fmt::format("It cannot be read as polygons{}.", gdal.reason()),
                    "Give a GeoPackage, GeoJSON, Shapefile or KML."});
  }
  for (int layer = 0; layer < GDALDatasetGetLayerCount(dataset.get()); ++layer)
    addLayer(GDALDatasetGetLayer(dataset.get(), layer), file);
  if (gdal.failed())
    throw badInput(
        {file, "", fmt::format("Not all of it can be read{}.", gdal.reason()), "Export it again."});
  if (tallies_.empty())
    throw badInput({file, "", "It holds no polygon.", "Draw zones as polygons, or buffer points and lines."});
}

void Zones::addLayer(OGRLayerH source, const std::string& file) {
  const std::string place = fmt::format("layer {}", OGR_L_GetName(source));
  const int nameField = nameFieldOf(OGR_L_GetLayerDefn(source));
  Layer layer;
  Checksum sum;
  OGREnvelope all;
  int others = 0;
  while (const Feature feature{OGR_L_GetNextFeature(source)}) {
    OGRGeometryH geometry = OGR_F_GetGeometryRef(feature.get());
    if (geometry == nullptr || OGR_G_IsEmpty(geometry) != 0) continue;
    if (OGR_G_GetDimension(geometry) != 2) {
      ++others;
      continue;
    }
    const Geometry straight(OGR_G_ForceToMultiPolygon(OGR_G_GetLinearGeometry(geometry, 0, nullptr)));
    OGR_G_CloseRings(straight.get());
    OGREnvelope box;
    OGR_G_GetEnvelope(straight.get(), &box);
    all.Merge(box);
    layer.outlines.push_back({decltype(Outline::shape)(OGRCreatePreparedGeometry(straight.get())),
                              {box.MinX, box.MinY, box.MaxX, box.MaxY},
                              tallies_.size()});
    if (!layer.outlines.back().shape)
      throw badInput({file, place, "A polygon is malformed.", "Repair it with ogr2ogr -makevalid."});
    const std::string name = nameField < 0 ? "" : OGR_F_GetFieldAsString(feature.get(), nameField);
    tallies_.push_back({name.empty() ? fmt::format("zone {}", tallies_.size() + 1) : name});
    sum.add(name).add(bytesOf(straight.get()));
  }
  if (layer.outlines.empty()) return;
  if (others > 0) {
    throw badInput(
        {file, place,
         fmt::format("Among its polygons are {} points or lines, which nothing can land in.", others),
         "Buffer them, or leave them out."});
  }
  OGRSpatialReferenceH reference = OGR_L_GetSpatialRef(source);
  if (reference != nullptr)
    layer.fromLonLat.reset(OCTNewCoordinateTransformation(referenceOf(4326).get(), reference));
  const bool geographic = reference != nullptr && OSRIsGeographic(reference) != 0;
  const bool beyondTheGlobe = geographic && std::max(-all.MinY, all.MaxY) > 100;
  if (!layer.fromLonLat || beyondTheGlobe) {
    throw badInput({file, place,
                    beyondTheGlobe ? "Its coordinates are not the longitudes and latitudes that it declares."
                                   : "It has no coordinate system that leads to WGS 84.",
                    "Give it its own, for example with ogr2ogr -a_srs EPSG:32633."});
  }
  layer.wraps = geographic && std::max(-all.MinX, all.MaxX) > 180;
  const CPLRectObj bounds{all.MinX, all.MinY, all.MaxX, all.MaxY};
  layer.index.reset(CPLQuadTreeCreate(&bounds, nullptr));
  CPLQuadTreeSetMaxDepth(layer.index.get(),
                         CPLQuadTreeGetAdvisedMaxDepth(static_cast<int>(layer.outlines.size())));
  for (Outline& outline : layer.outlines)
    CPLQuadTreeInsertWithBounds(layer.index.get(), &outline, &outline.bounds);
  checksum_ = sum.add(checksum_).add(OSRGetName(reference)).text();
  layers_.push_back(std::move(layer));
}

void Zones::countAt(Point at, double energy, const Layer& layer, OGRGeometryH point,
                    std::vector<ZoneTally>& tallies) {
  const CPLRectObj spot{at.x, at.y, at.x, at.y};
  int count = 0;
  const Owned<void**, VSIFree> near(CPLQuadTreeSearch(layer.index.get(), &spot, &count));
  OGR_G_SetPoint_2D(point, 0, at.x, at.y);
  for (const void* found : std::span(near.get(), count)) {
    const auto& outline = *static_cast<const Outline*>(found);
    if (OGRPreparedGeometryIntersects(outline.shape.get(), point) == 0) continue;
    ZoneTally& tally = tallies[outline.zone];
    ++tally.hits;
    tally.energy.add(energy);
    tally.greatestEnergy = std::max(tally.greatestEnergy, energy);
  }
}

void Zones::count(std::span<const Point> lonLats, std::span<const double> energies,
                  std::vector<ZoneTally>& tallies) const {
  const GdalScope gdal;
  const Geometry point(OGR_G_CreateGeometry(wkbPoint));
  for (const Layer& layer : layers_) {
    for (std::size_t i = 0; i < lonLats.size(); ++i) {
      Point at = lonLats[i];
      if (OCTTransform(layer.fromLonLat.get(), 1, &at.x, &at.y, nullptr) == 0) continue;
      countAt(at, energies[i], layer, point.get(), tallies);
      if (layer.wraps)
        countAt({at.x - std::copysign(360, at.x), at.y}, energies[i], layer, point.get(), tallies);
    }
  }
}

void writeZoneTable(std::span<const ZoneTally> zones, OutputFile& file) {
  file.write("zone,hits,energy,greatest_energy\n");
  for (const ZoneTally& zone : zones)
    file.write(fmt::format("{},{},{:.9g},{:.9g}\n", csvField(zone.name), zone.hits, zone.energy.value(),
                           zone.greatestEnergy));
}

}  // namespace lapilli::geo
