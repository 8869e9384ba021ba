#include "gdal_access.hpp"

#include <cpl_string.h>
#include <cpl_vsi.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <lapilli/core/error.hpp>
#include <mutex>
#include <utility>

#include "text.hpp"

namespace lapilli::geo {
namespace {

// GDAL's default is a twentieth of the machine's memory, which a large source would fill.
constexpr GIntBig kBlockCacheBytes = 96 << 20;

// Without these, DTED, SRTM and GeoTIFF 1.0 files keep their vertical datum to themselves.
constexpr std::array kDatumOptions{"REPORT_COMPD_CS", "GTIFF_REPORT_COMPD_CS"};

thread_local int scopeDepth = 0;

void setUpGdal() {
  GDALAllRegister();
  if (CPLGetConfigOption("GDAL_CACHEMAX", nullptr) == nullptr) {
    GDALSetCacheMax64(std::min(GDALGetCacheMax64(), kBlockCacheBytes));
  }
}

/// netCDF turns off the complaints that HDF5 prints about sound files, but only for one thread.
void silenceHdf5() {
  using SetReporter = int (*)(std::int64_t stack, void* reporter, void* data);
  static const auto set = reinterpret_cast<SetReporter>(dlsym(RTLD_DEFAULT, "H5Eset_auto2"));
  thread_local bool done = false;
  if (set != nullptr && !std::exchange(done, true)) set(0, nullptr, nullptr);
}

Error unreadable(const std::string& path, const GdalScope& gdal) {
  VSIStatBufL status;
  if (VSIStatL(path.c_str(), &status) != 0) {
    return badInput({.file = path, .cause = "There is no such file.", .remedy = "Check the path."});
  }
  if (status.st_size == 0) {
    return badInput({.file = path, .cause = "The file is empty.", .remedy = "Fetch or export it again."});
  }
  return badInput({.file = path,
                   .cause = fmt::format("It cannot be read as a raster{}.", gdal.reason()),
                   .remedy = "If it is damaged or truncated, fetch or export it again."});
}

Error severalRasters(const std::string& path, GDALDatasetH dataset) {
  std::vector<std::string> names;
  for (int number = 1; number <= 8; ++number) {
    const std::string key = fmt::format("SUBDATASET_{}_NAME", number);
    if (const char* name = CSLFetchNameValue(GDALGetMetadata(dataset, "SUBDATASETS"), key.c_str()))
      names.emplace_back(name);
  }
  if (names.empty()) return badInput({.file = path, .cause = "It holds no raster."});
  return badInput({.file = path,
                   .cause = "It holds several rasters.",
                   .remedy = fmt::format("Name the one with the heights: {}.", joined(names, " or "))});
}

}  // namespace

GdalScope::GdalScope() {
  static std::once_flag once;
  std::call_once(once, setUpGdal);
  CPLPushErrorHandlerEx(record, this);
  if (scopeDepth++ > 0) return;
  silenceHdf5();
  for (const char* option : kDatumOptions) CPLSetThreadLocalConfigOption(option, "YES");
}

GdalScope::~GdalScope() {
  CPLPopErrorHandler();
  if (--scopeDepth > 0) return;
  for (const char* option : kDatumOptions) CPLSetThreadLocalConfigOption(option, nullptr);
}

void GdalScope::record(CPLErr level, CPLErrorNum /*number*/, const char* message) {
  auto* scope = static_cast<GdalScope*>(CPLGetErrorHandlerUserData());
  if (level < CE_Failure || scope->failed()) return;
  scope->firstFailure_ = message;
  std::ranges::replace(scope->firstFailure_, '\n', ' ');
}

std::string GdalScope::reason() const {
  return failed() ? fmt::format(" ({})", trimmed(firstFailure_, " .\n")) : "";
}

Dataset openRaster(const std::string& path) {
  const GdalScope gdal;
  const auto open = [](const std::string& name) {
    return Dataset(
        GDALOpenEx(name.c_str(), GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, nullptr, nullptr, nullptr));
  };
  Dataset dataset = open(path);
  if (!dataset && lowerCase(path).ends_with(".gz")) dataset = open("/vsigzip/" + path);
  if (!dataset) throw unreadable(path, gdal);
  if (GDALGetRasterCount(dataset.get()) == 0) throw severalRasters(path, dataset.get());
  return dataset;
}

std::string metadataOf(GDALMajorObjectH object, const char* key) {
  const char* value = GDALGetMetadataItem(object, key, nullptr);
  return value != nullptr ? value : "";
}

}  // namespace lapilli::geo
