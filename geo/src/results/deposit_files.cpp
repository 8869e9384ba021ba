#include "results/deposit_files.hpp"

#include <fstream>

#include "results/deposit_map.hpp"
#include "results/table.hpp"

namespace lapilli::geo {
namespace {

namespace fs = std::filesystem;

/// Whether a style file is absent or is still as Lapilli wrote it. QGIS drops the mark when it saves one.
bool mayReplace(const fs::path& style) {
  std::string first;
  return !fs::exists(style) || (std::getline(std::ifstream(style), first) && first == kStyleMark);
}

}  // namespace

DepositFiles::DepositFiles(const fs::path& raster, const fs::path& map) {
  if (!raster.empty()) {
    requireExtension(raster, {".tif", ".tiff"});
    raster_.emplace(raster);
  }
  if (!map.empty()) {
    requireExtension(map, {".png"});
    map_.emplace(map);
  }
}

void DepositFiles::write(const Deposit& deposit, double until, const std::string& record,
                         const Terrain* terrain) {
  if (map_) map_->write(mapPng(deposit, *terrain));
  if (!raster_) return;
  deposit.write(*raster_, until, record);
  const fs::path style = fs::path(raster_->target()).replace_extension(".qml");
  if (record.empty() && mayReplace(style)) style_.emplace(style).write(qgisStyle(deposit));
}

void DepositFiles::commit() {
  for (std::optional<OutputFile>* file : {&raster_, &style_, &map_}) {
    if (*file) (*file)->commit();
  }
  if (!raster_) return;
  // A GIS would go on showing the older deposit's overviews and statistics.
  std::error_code ignored;
  for (const char* suffix : {".ovr", ".aux.xml"}) fs::remove(fs::path(raster_->target()) += suffix, ignored);
}

}  // namespace lapilli::geo
