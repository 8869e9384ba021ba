#pragma once

#include <gdal.h>
#include <gmock/gmock.h>
#include <ogr_srs_api.h>

#include <array>
#include <filesystem>
#include <functional>
#include <lapilli/core/error.hpp>
#include <map>
#include <random>

namespace lapilli::test {

/// A test with an empty folder of its own.
class WithFolder : public testing::Test {
 protected:
  using Metadata = std::map<std::string, std::string>;

  void SetUp() override { std::filesystem::create_directory(folder_); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::filesystem::path pathOf(const std::string& name) const { return folder_ / name; }

  /// A square Float32 GeoTIFF whose values are a function of each pixel centre's x and y.
  std::filesystem::path writeRaster(const std::string& name, int side, std::array<double, 2> centre,
                                    double pixel, const char* crs,
                                    const std::function<double(double, double)>& value,
                                    const Metadata& metadata = {}) const {
    GDALAllRegister();
    GDALDatasetH dataset =
        GDALCreate(GDALGetDriverByName("GTiff"), pathOf(name).c_str(), side, side, 1, GDT_Float32, nullptr);
    std::array<double, 6> affine{centre[0] - side * pixel / 2, pixel, 0,
                                 centre[1] + side * pixel / 2, 0,     -pixel};
    GDALSetGeoTransform(dataset, affine.data());
    if (crs != nullptr) GDALSetProjection(dataset, crs);
    for (const auto& [key, text] : metadata) GDALSetMetadataItem(dataset, key.c_str(), text.c_str(), nullptr);
    std::vector<double> values;
    for (int row = 0; row < side; ++row) {
      for (int column = 0; column < side; ++column) {
        values.push_back(value(affine[0] + (column + 0.5) * pixel, affine[3] - (row + 0.5) * pixel));
      }
    }
    EXPECT_EQ(GDALRasterIO(GDALGetRasterBand(dataset, 1), GF_Write, 0, 0, side, side, values.data(), side,
                           side, GDT_Float64, 0, 0),
              CE_None);
    GDALClose(dataset);
    return pathOf(name);
  }

 private:
  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("lapilli-test-" + std::to_string(std::random_device()()));
};

inline auto refusesWith(const std::string& words) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

}  // namespace lapilli::test
