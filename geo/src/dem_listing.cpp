#include <cpl_string.h>
#include <cpl_vsi.h>

#include <algorithm>
#include <lapilli/core/error.hpp>
#include <lapilli/geo/dem.hpp>
#include <set>

#include "gdal_access.hpp"
#include "text.hpp"

namespace lapilli {
namespace {

namespace fs = std::filesystem;

// Files of these kinds are taken unopened, so that a damaged one is reported and not passed over.
constexpr std::string_view kDemExtensions =
    " .asc .bil .bt .dem .dt0 .dt1 .dt2 .flt .grd .hgt .img .nc .sdat .tif .tiff .vrt .xyz ";

// GDAL can open these, but beside DEMs they are sidecars, previews, tables and game engines' copies.
constexpr std::string_view kOtherExtensions =
    " .adf .aux .bmp .csv .f32 .gif .hdr .htm .html .jpeg .jpg .json .kml .kmz .md .msk .num .ovr .pdf "
    ".png .prj .r16 .rrd .sqlite .svg .txt .webp .xml ";

// The quality layers that come with ASTER, ALOS and Copernicus tiles lie on the same grid as the heights.
constexpr std::string_view kQualityLayers = " _num _msk _stk _edm _flm _hem _wbm ";

bool isListed(std::string_view list, const std::string& word) {
  return !word.empty() && list.find(" " + geo::lowerCase(word) + " ") != std::string_view::npos;
}

bool isRaster(const std::string& path) {
  return GDALIdentifyDriverEx(path.c_str(), GDAL_OF_RASTER, nullptr, nullptr) != nullptr;
}

// A GeoPackage beside DEMs may hold heights, or only sites or map tiles.
bool hasOneBand(const std::string& path) {
  const geo::Dataset dataset(GDALOpenEx(path.c_str(), GDAL_OF_RASTER, nullptr, nullptr, nullptr));
  return dataset && GDALGetRasterCount(dataset.get()) == 1;
}

bool isZip(const fs::path& path) { return isListed(" .zip ", path.extension().string()); }

bool looksLikeDem(const fs::path& path) {
  const fs::path plain = isListed(" .gz ", path.extension().string()) ? path.stem() : path.filename();
  const std::string stem = plain.stem().string();
  if (stem.size() > 4 && isListed(kQualityLayers, stem.substr(stem.size() - 4))) return false;
  if (isListed(kDemExtensions, plain.extension().string()) || isListed(" hdr.adf ", plain.string()))
    return true;
  if (isListed(" .gpkg ", plain.extension().string())) return hasOneBand(path.string());
  return !isListed(kOtherExtensions, plain.extension().string()) && isRaster(path.string());
}

void addContents(const std::string& folder, std::vector<std::string>& files);

// A damaged archive is kept as a file, so that opening it reports the damage.
void addArchive(const std::string& path, std::vector<std::string>& files) {
  const std::string inside = "/vsizip/" + path;
  if (isRaster(path) || CPLStringList(VSIReadDir(inside.c_str())).empty()) {
    files.push_back(path);
  } else {
    addContents(inside, files);
  }
}

void addContents(const std::string& folder, std::vector<std::string>& files) {
  CPLStringList names(VSIReadDirRecursive(folder.c_str()));
  names.Sort();
  for (int i = 0; i < names.size(); ++i) {
    const std::string name = names[i];
    const bool hidden = name.starts_with('.') || name.find("/.") != std::string::npos;
    if (hidden || name.ends_with('/')) continue;
    const fs::path path = fs::path(folder) / name;
    if (isZip(path)) {
      if (!folder.starts_with("/vsizip/")) addArchive(path.string(), files);
    } else if (looksLikeDem(path)) {
      files.push_back(path.string());
    }
  }
}

}  // namespace

std::vector<std::string> listDemFiles(const std::vector<fs::path>& paths) {
  if (paths.empty()) throw badInput({.cause = "No DEM is named."});
  const geo::GdalScope gdal;
  std::vector<std::string> files;
  std::error_code unreadable;
  for (const fs::path& path : paths) {
    const std::size_t before = files.size();
    if (fs::is_directory(path, unreadable) && !isListed(" .zarr ", path.extension().string())) {
      addContents(path.string(), files);
    } else if (isZip(path)) {
      addArchive(path.string(), files);
    } else {
      files.push_back(path.string());
    }
    if (files.size() == before) {
      throw badInput({.file = path.string(),
                      .cause = "It holds no DEM.",
                      .remedy = "Name a raster, or a folder that holds rasters."});
    }
  }
  std::set<fs::path> seen;
  std::vector<std::string> distinct;
  std::ranges::copy_if(files, std::back_inserter(distinct), [&](const std::string& file) {
    return seen.insert(fs::absolute(file, unreadable).lexically_normal()).second;
  });
  return distinct;
}

}  // namespace lapilli
