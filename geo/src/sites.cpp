#include <fmt/format.h>
#include <ogrsf_frmts.h>

#include <lapilli/core/scene_path.hpp>
#include <lapilli/geo/sites.hpp>

#include "about_file.hpp"
#include "gdal_access.hpp"
#include "site_table.hpp"
#include "text.hpp"

namespace lapilli {
namespace {

constexpr std::size_t kMostSites = 1'000'000;
constexpr int kMostCsvMegabytes = 100;

Error noColumns() {
  return badInput({.cause = "It has no header with the columns lon and lat, and no points.",
                   .remedy = "Begin it with the line name,lon,lat."});
}

std::vector<Site> readCsv(const std::filesystem::path& path) {
  const geo::GdalScope gdal;
  GByte* bytes = nullptr;
  vsi_l_offset size = 0;
  if (VSIIngestFile(nullptr, path.c_str(), &bytes, &size, kMostCsvMegabytes * GIntBig{1'000'000}) == 0) {
    throw badInput({.cause = fmt::format("It cannot be read{}.", gdal.reason()),
                    .remedy = fmt::format("Name a table of up to {} MB.", kMostCsvMegabytes)});
  }
  const std::unique_ptr<GByte, decltype(&VSIFree)> owner(bytes, VSIFree);
  std::string_view text(reinterpret_cast<const char*>(bytes), size);
  if (text.find('\0') != std::string_view::npos) {
    throw badInput({.cause = "It is not UTF-8 text; it may be UTF-16.", .remedy = "Save it as CSV UTF-8."});
  }
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  for (const char separator : {',', ';', '\t', '|'}) {
    if (auto sites = geo::sitesOfTable(geo::splitCsv(text, separator))) return *std::move(sites);
  }
  throw noColumns();
}

/// A feature's place as the text of two cells. They are empty if it is not one point.
std::vector<std::string> lonLatOf(const OGRGeometry* geometry, OGRCoordinateTransformation* toWgs84) {
  if (geometry != nullptr && wkbFlatten(geometry->getGeometryType()) == wkbMultiPoint &&
      geometry->toMultiPoint()->getNumGeometries() == 1) {
    geometry = geometry->toMultiPoint()->getGeometryRef(0);
  }
  if (geometry == nullptr || geometry->IsEmpty() != 0 ||
      wkbFlatten(geometry->getGeometryType()) != wkbPoint) {
    return {"no point", "no point"};
  }
  double x = geometry->toPoint()->getX();
  double y = geometry->toPoint()->getY();
  if (toWgs84 != nullptr && toWgs84->Transform(1, &x, &y) == 0) return {"off the globe", "off the globe"};
  return {fmt::format("{:.12f}", x), fmt::format("{:.12f}", y)};
}

/// Points become the columns lon and lat, in place of any fields of those names.
std::vector<geo::TableRow> tableOf(OGRLayer& layer) {
  const bool hasPoints = layer.GetGeomType() != wkbNone;
  OGRSpatialReference wgs84;
  wgs84.SetWellKnownGeogCS("CRS84");
  const std::unique_ptr<OGRCoordinateTransformation> toWgs84(
      layer.GetSpatialRef() != nullptr ? OGRCreateCoordinateTransformation(layer.GetSpatialRef(), &wgs84)
                                       : nullptr);
  std::vector<geo::TableRow> rows{{fmt::format("layer {}", layer.GetName())}};
  if (hasPoints) rows[0].cells = {"lon", "lat"};
  const OGRFeatureDefn& fields = *layer.GetLayerDefn();
  std::vector<int> kept;
  for (int field = 0; field < fields.GetFieldCount(); ++field) {
    std::string name = geo::lowerCase(fields.GetFieldDefn(field)->GetNameRef());
    if (hasPoints &&
        (name.starts_with("lon") || name.starts_with("lat") || name == "lng" || name.size() == 1))
      continue;
    kept.push_back(field);
    rows[0].cells.push_back(std::move(name));
  }
  for (const OGRFeatureUniquePtr& feature : layer) {
    geo::TableRow row{fmt::format("{}, feature {}", rows[0].place, rows.size())};
    if (hasPoints) row.cells = lonLatOf(feature->GetGeometryRef(), toWgs84.get());
    for (const int field : kept) row.cells.emplace_back(feature->GetFieldAsString(field));
    rows.push_back(std::move(row));
    if (rows.size() > 2 * kMostSites) break;
  }
  return rows;
}

std::vector<Site> readLayers(GDALDataset& dataset) {
  const geo::GdalScope gdal;
  std::vector<Site> sites;
  bool found = false;
  for (OGRLayer* layer : dataset.GetLayers()) {
    const OGRwkbGeometryType type = wkbFlatten(layer->GetGeomType());
    const std::string_view name = layer->GetName();
    // GPX offers the vertices of its tracks and routes as points too.
    if (name == "track_points" || name == "route_points") continue;
    if (type != wkbPoint && type != wkbMultiPoint && type != wkbUnknown && type != wkbNone) continue;
    if (const auto more = geo::sitesOfTable(tableOf(*layer))) {
      sites.insert(sites.end(), more->begin(), more->end());
      found = true;
    }
  }
  if (gdal.failed()) throw badInput({.cause = fmt::format("It cannot be read whole{}.", gdal.reason())});
  if (!found) throw noColumns();
  return sites;
}

std::vector<Site> readAnyFormat(const std::filesystem::path& path) {
  std::error_code error;
  if (!std::filesystem::exists(path, error))
    throw badInput({.cause = "There is no such file.", .remedy = "Check the path."});
  const std::string extension = extensionOf(path);
  if (extension.empty() || extension == ".csv" || extension == ".tsv" || extension == ".txt")
    return readCsv(path);
  const geo::GdalScope gdal;
  const geo::Dataset dataset(
      GDALOpenEx(path.c_str(), GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, nullptr, nullptr, nullptr));
  if (!dataset) {
    throw badInput(
        {.cause = fmt::format("It cannot be read as a table or a layer of points{}.", gdal.reason()),
         .remedy = "Save it as CSV, GeoJSON or GeoPackage."});
  }
  return readLayers(*GDALDataset::FromHandle(dataset.get()));
}

}  // namespace

std::vector<Site> readSites(const std::filesystem::path& path) {
  return geo::aboutFile(path.string(), [&] {
    std::vector<Site> sites = readAnyFormat(path);
    if (sites.empty()) throw badInput({.cause = "It lists no sites."});
    if (sites.size() > kMostSites) {
      throw badInput({.cause = fmt::format("It lists more than the limit of {} sites.", kMostSites),
                      .remedy = "Split it."});
    }
    return sites;
  });
}

}  // namespace lapilli
