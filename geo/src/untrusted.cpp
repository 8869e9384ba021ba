#include <cpl_string.h>
#include <ogr_srs_api.h>

#include <algorithm>
#include <array>
#include <lapilli/core/error.hpp>
#include <lapilli/geo/dem.hpp>
#include <lapilli/geo/untrusted.hpp>

#include "gdal_access.hpp"

namespace lapilli {
namespace {

namespace fs = std::filesystem;

// VRT, WMS and their kin exist to name other files and URLs.
constexpr std::array<std::string_view, 14> kPlainDrivers{
    "GTiff", "AAIGrid", "GRASSASCIIGrid", "SRTMHGT", "DTED",  "USGSDEM", "XYZ",
    "EHdr",  "BT",      "GSAG",           "GSBG",    "GS7BG", "SAGA",    "PNG"};

constexpr std::array<std::string_view, 2> kDriversIfConfined{"netCDF", "HFA"};

Error reachesOut(const std::string& file, const char* what) {
  return badInput(
      {.file = file,
       .cause = std::string(what) + " points to another file or a URL, which is not followed here.",
       .remedy = "Run lapilli bake on it, and give the heightfield."});
}

/// PROJ opens the grids and init files that a definition names. Its own have bare names, and the slashes
/// in the names of coordinate systems follow a space or a letter.
bool namesAPath(const std::string& crs) {
  const std::string packed = [&] {
    std::string text = crs;
    std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0; });
    return text;
  }();
  constexpr std::array kMarks{"=/", "\"/", ",/", "@/", "./", "~/", "://"};
  return std::ranges::any_of(kMarks, [&](const char* mark) { return packed.find(mark) != packed.npos; });
}

void checkInside(std::string file, const fs::path& folder, const std::string& raster) {
  if (file.starts_with("/vsizip/") || file.starts_with("/vsigzip/")) file.erase(0, file.find('/', 1) + 1);
  std::error_code unreadable;
  const fs::path relative = fs::weakly_canonical(file, unreadable).lexically_relative(folder);
  if (relative.empty() || *relative.begin() == "..") throw reachesOut(raster, "A link in or beside it");
}

geo::Dataset openPlain(const std::string& file) {
  try {
    return geo::openRaster(file);
  } catch (const Error& error) {
    Problem problem = error.problem();
    problem.remedy =
        "Check that it is a whole DEM. Formats that can point to other files, such as VRT, are not read "
        "here: "
        "run lapilli bake on those, and give the heightfield.";
    throw badInput(problem);
  }
}

void checkRaster(const std::string& file, const fs::path& folder) {
  checkInside(file, folder, file);
  const geo::Dataset dataset = openPlain(file);
  // Listing the files would open this one.
  if (GDALGetMetadataItem(dataset.get(), "OVERVIEW_FILE", "OVERVIEWS") != nullptr)
    throw reachesOut(file, "Its OVERVIEW_FILE");
  if (namesAPath(GDALGetProjectionRef(dataset.get()))) throw reachesOut(file, "Its coordinate system");
  const CPLStringList parts(GDALGetFileList(dataset.get()));
  for (int i = 0; i < parts.size(); ++i) checkInside(parts[i], folder, file);
}

}  // namespace

std::vector<fs::path> allowOnlyPlainRasters(bool confined) {
  // PROJ reads this for each new context.
  setenv("PROJ_NETWORK", "OFF", 1);
  const geo::GdalScope gdal;
  for (int index = GDALGetDriverCount() - 1; index >= 0; --index) {
    GDALDriverH driver = GDALGetDriver(index);
    const std::string_view name = GDALGetDriverShortName(driver);
    if (std::ranges::count(kPlainDrivers, name) == 0 &&
        !(confined && std::ranges::count(kDriversIfConfined, name) > 0)) {
      GDALDeregisterDriver(driver);
      GDALDestroyDriver(driver);
    }
  }
  const CPLStringList searched(OSRGetPROJSearchPaths());
  std::vector<fs::path> folders(searched.List(), searched.List() + searched.size());
  if (const char* table = CPLFindFile("gdal", "gdalvrt.xsd"))
    folders.push_back(fs::path(table).parent_path());
  return folders;
}

void checkSelfContained(const TerrainSource& source, const fs::path& folder) {
  const geo::GdalScope gdal;
  if (const auto* baked = std::get_if<HeightfieldSource>(&source))
    return checkRaster(baked->path.string(), folder);
  const auto& dem = std::get<DemSource>(source);
  if (namesAPath(dem.options.crs.value_or(""))) throw reachesOut("", "The crs");
  if (namesAPath(dem.options.verticalDatum.value_or(""))) throw reachesOut("", "The vertical_datum");
  for (const std::string& file : listDemFiles(dem.paths)) checkRaster(file, folder);
}

}  // namespace lapilli
