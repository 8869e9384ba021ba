#pragma once

#include <cpl_conv.h>
#include <cpl_error.h>
#include <gdal.h>

#include <memory>
#include <string>

namespace lapilli::geo {

struct DatasetCloser {
  void operator()(GDALDatasetH dataset) const { GDALClose(dataset); }
};
using Dataset = std::unique_ptr<void, DatasetCloser>;

/// Sets GDAL up for this thread while it lives, and keeps GDAL's messages off stderr. Every use of GDAL lies
/// within one.
class GdalScope {
 public:
  GdalScope();
  ~GdalScope();
  GdalScope(const GdalScope&) = delete;
  GdalScope& operator=(const GdalScope&) = delete;

  [[nodiscard]] bool failed() const { return !firstFailure_.empty(); }

  /// GDAL's first complaint in this scope, which is the one nearest the cause, as " (...)"; or nothing.
  [[nodiscard]] std::string reason() const;

 private:
  static void CPL_STDCALL record(CPLErr level, CPLErrorNum number, const char* message);

  std::string firstFailure_;
};

/// The one place where rasters are opened for reading. The result has at least one band.
[[nodiscard]] Dataset openRaster(const std::string& path);

/// Empty if there is no such item.
[[nodiscard]] std::string metadataOf(GDALMajorObjectH object, const char* key);

[[nodiscard]] inline bool isHeightfield(GDALDatasetH dataset) {
  return !metadataOf(dataset, "LAPILLI_FORMAT").empty();
}

inline constexpr const char* kDepositKey = "LAPILLI_UNTIL";

[[nodiscard]] inline bool isDeposit(GDALDatasetH dataset) {
  return !metadataOf(dataset, kDepositKey).empty();
}

}  // namespace lapilli::geo
