#include "dem_file.hpp"

#include <cpl_string.h>
#include <cpl_vsi.h>
#include <fmt/format.h>

#include <cmath>
#include <lapilli/core/error.hpp>
#include <utility>

#include "heights.hpp"

namespace lapilli::geo {
namespace {

// Sheets count pixels in ints, with room for several files side by side.
constexpr int kMaxSide = 1 << 24;

constexpr float kHuge = 1e9F;

constexpr const char* kFetchAgain = "Fetch or export it again.";

void checkHoldsHeights(GDALDatasetH dataset, const std::string& path) {
  if (isHeightfield(dataset)) {
    throw badInput({.file = path,
                    .cause = "It is a baked heightfield, not a DEM.",
                    .remedy = "Bake from its source, or name it in a scene as {\"heightfield\": PATH}."});
  }
  if (isDeposit(dataset)) throw badInput({.file = path, .cause = "It is a deposit, not a DEM."});
  GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
  const GDALDataType type = GDALGetRasterDataType(band);
  const GDALColorInterp meaning = GDALGetRasterColorInterpretation(band);
  const bool severalColours =
      GDALGetRasterCount(dataset) >= 3 && (type == GDT_Byte || meaning == GCI_RedBand);
  if (severalColours || (type == GDT_Byte && meaning == GCI_PaletteIndex)) {
    throw badInput(
        {.file = path,
         .cause = "It is a colour picture (RGB or palette), not a band of heights.",
         .remedy = "Use the elevation raster that it was drawn from; decode Terrain-RGB tiles first."});
  }
  if (GDALDataTypeIsComplex(type) != 0) {
    throw badInput({.file = path, .cause = "Its values are complex numbers, not heights."});
  }
  if (std::max(GDALGetRasterXSize(dataset), GDALGetRasterYSize(dataset)) > kMaxSide) {
    throw badInput({.file = path,
                    .cause = fmt::format("It is over the limit of {} pixels a side.", kMaxSide),
                    .remedy = "Cut out the part that you need."});
  }
}

// These readers give zeros, and no error, for whatever lies past the end of a file.
void checkNotTruncated(GDALDatasetH dataset, const std::string& driver, const std::string& path) {
  if (driver != "ENVI" && driver != "netCDF") return;
  VSIStatBufL status;
  VSILFILE* file = VSIStatL(path.c_str(), &status) == 0 ? VSIFOpenL(path.c_str(), "rb") : nullptr;
  if (file == nullptr) return;
  std::string magic(3, ' ');
  VSIFReadL(magic.data(), 1, magic.size(), file);
  VSIFCloseL(file);
  const bool uncompressed = driver == "ENVI" ? !magic.starts_with("\x1f\x8b") : magic == "CDF";
  const std::int64_t needed = std::int64_t{GDALGetRasterXSize(dataset)} * GDALGetRasterYSize(dataset) *
                              GDALGetDataTypeSizeBytes(GDALGetRasterDataType(GDALGetRasterBand(dataset, 1)));
  if (uncompressed && status.st_size < needed) {
    throw badInput({.file = path,
                    .cause = fmt::format("It is truncated: it has {} bytes, and its heights need {}.",
                                         status.st_size, needed),
                    .remedy = kFetchAgain});
  }
}

Affine affineOf(GDALDatasetH dataset, const std::string& path) {
  Affine affine;
  const bool found = GDALGetGeoTransform(dataset, affine.terms.data()) == CE_None;
  if (!found || affine.terms == Affine().terms || !std::isnormal(affine.determinant()) ||
      !std::isfinite(affine.terms[0] + affine.terms[3])) {
    throw badInput(
        {.file = path,
         .cause = "It does not say where its pixels are: it has no geotransform or coordinate system "
                  "(CRS) that places them.",
         .remedy = "Georeference it, for example with gdal_translate -a_ullr, and name its CRS with "
                   "--crs; warp a file that has control points with gdalwarp."});
  }
  return affine;
}

StoredFile storedFileOf(std::string name) {
  namespace fs = std::filesystem;
  VSIStatBufL status{};
  const bool found = VSIStatL(name.c_str(), &status) == 0;
  if (name.starts_with("/vsizip/") || name.starts_with("/vsigzip/")) name.erase(0, name.find('/', 1) + 1);
  // GDAL's times are whole seconds, too coarse for a file that a script rewrites at once.
  std::error_code notOnDisk;
  for (fs::path path = name; path.has_relative_path(); path = path.parent_path()) {
    const std::uintmax_t bytes = fs::file_size(path, notOnDisk);
    if (!notOnDisk) return {path, bytes, fs::last_write_time(path, notOnDisk).time_since_epoch().count()};
  }
  return {name, found ? static_cast<std::uintmax_t>(status.st_size) : 0, status.st_mtime};
}

std::vector<StoredFile> storedFilesOf(GDALDatasetH dataset, const std::string& path) {
  const CPLStringList names(GDALGetFileList(dataset));
  std::vector<StoredFile> files{storedFileOf(path)};
  for (int i = 0; i < names.size(); ++i) {
    if (names[i] != path) files.push_back(storedFileOf(names[i]));
  }
  return files;
}

ValueCoding codingOf(GDALRasterBandH band, double metresPerUnit) {
  int declared = 0;
  const double nodata = GDALGetRasterNoDataValue(band, &declared);
  const double scale = GDALGetRasterScale(band, nullptr);
  const double offset = GDALGetRasterOffset(band, nullptr);
  // In finer steps than feet, the usual markers are heights that real ground has.
  const bool coarseSteps = scale == 1 && offset == 0 && std::abs(metresPerUnit) > 0.3;
  ValueCoding coding{static_cast<float>(scale * metresPerUnit), static_cast<float>(offset * metresPerUnit),
                     kNoGround, kNoGround, kHeightLimit};
  if (coarseSteps) coding.doubtfulMetres *= std::min(std::abs(coding.scale), 1.0F);
  if (declared != 0) {
    constexpr double kLargest = std::numeric_limits<float>::max();
    coding.nodata = static_cast<float>(std::clamp(nodata, -kLargest, kLargest));
  } else if (coarseSteps) {
    // A true depth of exactly this is lost too, and then comes back as a filled void.
    coding.suspect = -9999;
  } else if (GDALGetRasterDataType(band) == GDT_Int16 && offset == 0) {
    // With an offset, heights may have been packed to fill the type's whole range.
    coding.suspect = -32768;
  }
  return coding;
}

bool isNodataMarker(float value) {
  constexpr std::array<float, 8> kMarkers{-32768, -32767, 32767, 65535, -99999, 99999, -999999, -9999999};
  return std::abs(value) >= kHuge || std::ranges::find(kMarkers, value) != kMarkers.end();
}

double distance(const Ecef& from, const Ecef& to) {
  return std::sqrt(std::pow(to.x - from.x, 2) + std::pow(to.y - from.y, 2) + std::pow(to.z - from.z, 2));
}

}  // namespace

Dataset DatasetPool::take(const std::string& path) {
  {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(idle_, path, [](const auto& entry) { return entry.first; });
    if (found != idle_.end()) {
      Dataset dataset = std::move(found->second);
      idle_.erase(found);
      return dataset;
    }
  }
  return openRaster(path);
}

void DatasetPool::giveBack(const std::string& path, Dataset dataset) {
  constexpr std::size_t kMostIdle = 64;
  const std::lock_guard lock(mutex_);
  if (idle_.size() == kMostIdle) idle_.erase(idle_.begin());
  idle_.emplace_back(path, std::move(dataset));
}

DemFile::DemFile(std::string path, Dataset dataset, const BakeOptions& options, DatasetPool& pool)
    : path_(std::move(path)), pool_(pool) {
  const GdalScope gdal;
  GDALDatasetH handle = dataset.get();
  GDALDriverH driver = GDALGetDatasetDriver(handle);
  const std::string driverName = GDALGetDriverShortName(driver);
  checkHoldsHeights(handle, path_);
  checkNotTruncated(handle, driverName, path_);
  format_ = GDALGetDriverLongName(driver);
  affine_ = affineOf(handle, path_);
  reference_ = referenceOf(handle, path_, affine_, options);
  stored_ = storedFilesOf(handle, path_);

  GDALRasterBandH band = GDALGetRasterBand(handle, 1);
  levels_.push_back({-1, GDALGetRasterXSize(handle), GDALGetRasterYSize(handle)});
  for (int overview = 0; overview < GDALGetOverviewCount(band); ++overview) {
    if (GDALRasterBandH reduced = GDALGetOverview(band, overview)) {
      levels_.push_back({overview, GDALGetRasterBandXSize(reduced), GDALGetRasterBandYSize(reduced)});
    }
  }
  coding_ = codingOf(band, reference_.metresPerUnit);
  eightBit_ = GDALGetRasterDataType(band) == GDT_Byte;
  masked_ = (GDALGetMaskFlags(band) & GMF_PER_DATASET) != 0;
  if (GDALGetRasterCount(handle) > (masked_ ? 2 : 1)) {
    reference_.notes.push_back(
        fmt::format("Heights are read from the first of {} bands.", GDALGetRasterCount(handle)));
  }
  int blockColumns = 0;
  int blockRows = 0;
  GDALGetBlockSize(band, &blockColumns, &blockRows);
  striped_ = blockColumns >= levels_[0].columns;
  randomAccess_ = driverName == "GTiff" && blockRows < levels_[0].rows && !path_.starts_with("/vsi");
  locate();
  pool_.giveBack(path_, std::move(dataset));
}

void DemFile::locate() {
  constexpr int kSteps = 8;
  const Point size{static_cast<double>(pixels().right), static_cast<double>(pixels().bottom)};
  const Point middle = affine_({size.x / 2, size.y / 2});
  const double fullCircle = reference_.projection.fullCircle;
  centre_ = lonLatAt({size.x / 2, size.y / 2});
  centreEcef_ = onEllipsoid(centre_);
  if (std::isnan(centre_.x) ||
      (fullCircle > 0 && (std::abs(middle.y) > fullCircle / 4 || std::abs(middle.x) > fullCircle * 1.5))) {
    throw badInput({.file = path_,
                    .cause = fmt::format("Its centre (x {:.7g}, y {:.7g}) is no place on Earth in {}.",
                                         middle.x, middle.y, reference_.crsName),
                    .remedy = "Name the right coordinate system with --crs."});
  }
  for (int row = 0; row <= kSteps; ++row) {
    for (int column = 0; column <= kSteps; ++column) {
      outline_.push_back(affine_({size.x * column / kSteps, size.y * row / kSteps}));
    }
  }
  reference_.projection.toLonLat(outline_);
  const bool leavesTheGlobe = std::erase_if(outline_, [](Point point) { return std::isnan(point.x); }) > 0;
  for (const Point& point : outline_)
    radius_ = std::max(radius_, 1.02 * distance(centreEcef_, onEllipsoid(point)));
  if (leavesTheGlobe) radius_ = 3 * kEarthRadius;
}

std::string DemFile::stamp() const {
  std::string stamp;
  for (const StoredFile& file : stored_) {
    stamp += fmt::format("{} {} {};", file.path.filename().string(), file.bytes, file.changed);
  }
  return stamp;
}

bool DemFile::isReadFrom(const std::filesystem::path& path, std::uintmax_t bytes) const {
  std::error_code missing;
  return std::ranges::any_of(stored_, [&](const StoredFile& file) {
    return file.bytes == bytes && std::filesystem::equivalent(file.path, path, missing);
  });
}

Point DemFile::pixelAt(Point lonLat) const {
  const Projection& projection = reference_.projection;
  projection.fromLonLat({&lonLat, 1});
  const double middle = affine_({pixels().right / 2.0, pixels().bottom / 2.0}).x;
  return affine_.pixelAt({projection.nearest(lonLat.x, middle), lonLat.y});
}

Point DemFile::lonLatAt(Point pixel) const {
  Point point = affine_(pixel);
  reference_.projection.toLonLat({&point, 1});
  return point;
}

bool DemFile::isNear(const Ecef& point, double metres) const {
  return distance(centreEcef_, point) <= radius_ + metres;
}

bool DemFile::contains(Point lonLat, double inset) const {
  const Point pixel = pixelAt(lonLat);
  return pixel.x >= inset && pixel.x <= pixels().right - inset && pixel.y >= inset &&
         pixel.y <= pixels().bottom - inset;
}

Point DemFile::pixelMetresNear(Point lonLat) const {
  const auto metresAt = [&](Point pixel) {
    const auto across = [&](double x, double y) {
      return distance(onEllipsoid(lonLatAt({pixel.x - x, pixel.y - y})),
                      onEllipsoid(lonLatAt({pixel.x + x, pixel.y + y})));
    };
    return Point{across(0.5, 0), across(0, 0.5)};
  };
  const auto within = [](double at, int count) {
    return std::clamp(at, std::min(1.0, count / 2.0), std::max(count - 1.0, count / 2.0));
  };
  const Point pixel = pixelAt(lonLat);
  const Point metres = metresAt({within(pixel.x, pixels().right), within(pixel.y, pixels().bottom)});
  return metres.x > 0 && metres.y > 0 ? metres : metresAt({pixels().right / 2.0, pixels().bottom / 2.0});
}

void DemFile::readRaw(const Level& level, const Rect& window, float* values, std::int64_t stride) const {
  std::unique_lock oneReader(sequentialReading_, std::defer_lock);
  if (!randomAccess_) oneReader.lock();
  const GdalScope gdal;
  Dataset dataset = pool_.take(path_);
  GDALRasterBandH band = GDALGetRasterBand(dataset.get(), 1);
  if (level.overview >= 0) band = GDALGetOverview(band, level.overview);
  const auto fetch = [&](GDALRasterBandH from, void* into, GDALDataType type, std::int64_t rowBytes) {
    if (GDALRasterIOEx(from, GF_Read, window.left, window.top, window.width(), window.height(), into,
                       window.width(), window.height(), type, 0, rowBytes, nullptr) != CE_None ||
        gdal.failed()) {
      throw badInput(
          {.file = path_,
           .cause = fmt::format("Its heights cannot be read: it is damaged or truncated{}.", gdal.reason()),
           .remedy = kFetchAgain});
    }
  };
  fetch(band, values, GDT_Float32, stride * std::int64_t{sizeof(float)});
  if (masked_) {
    std::vector<std::uint8_t> mask(window.area());
    fetch(GDALGetMaskBand(band), mask.data(), GDT_Byte, window.width());
    for (int row = 0; row < window.height(); ++row) {
      for (int column = 0; column < window.width(); ++column) {
        if (mask[std::int64_t{row} * window.width() + column] == 0) values[row * stride + column] = kNoGround;
      }
    }
  }
  pool_.giveBack(path_, std::move(dataset));
}

void DemFile::read(const Level& level, const Rect& window, float* heights, std::int64_t stride) const {
  readRaw(level, window, heights, stride);
  for (int row = 0; row < window.height(); ++row) {
    const std::span values(heights + row * stride, window.width());
    convertWithCare(values.subspan(convertToMetres(values, coding_)));
  }
}

void DemFile::convertWithCare(std::span<float> values) const {
  float marker = 0;
  for (float& value : values) {
    const float metres = value * coding_.scale + coding_.offset;
    const bool doubtful = std::abs(metres) > coding_.doubtfulMetres;
    // Huge markers do not survive a change of type exactly.
    if (value == coding_.nodata || (std::abs(value) >= kHuge && std::abs(coding_.nodata) >= kHuge)) {
      value = kNoGround;
    } else if (value == coding_.suspect || (doubtful && isNodataMarker(value))) {
      marker = std::exchange(value, kNoGround);
    } else if (std::abs(metres) > kHeightLimit) {
      throw badInput({.file = path_,
                      .cause = fmt::format("It holds the value {:g}, which as a height is {:g} m: nowhere on "
                                           "Earth is that.",
                                           value, metres),
                      .remedy =
                          "Name the unit with --height-unit or, if the value marks holes, declare it with "
                          "gdal_edit.py -a_nodata."});
    } else {
      value = metres;
    }
  }
  if (marker != 0) undeclaredNodata_ = marker;
}

std::vector<std::string> DemFile::notes() const {
  std::vector<std::string> notes = reference_.notes;
  if (const float marker = undeclaredNodata_; marker != 0) {
    notes.push_back(fmt::format("The value {:g} is taken as nodata, though it is not declared so.", marker));
  }
  return notes;
}

}  // namespace lapilli::geo
