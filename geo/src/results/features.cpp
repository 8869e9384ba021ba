// Tables as GeoPackage or GeoJSON: points, or a line for each track.
#include <algorithm>
#include <fstream>
#include <lapilli/core/fate.hpp>
#include <lapilli/core/scene_path.hpp>

#include "results/gis.hpp"
#include "results/table.hpp"

namespace lapilli::geo {
namespace {

namespace fs = std::filesystem;

constexpr int kFirstValueField = 2;
constexpr int kLonLatHeight = 4979;

/// A file of one layer, whose first fields are `emitter` and `id`.
class FeatureFile {
 public:
  FeatureFile(const TableHeading& heading, OutputFile& file, OGRwkbGeometryType shape,
              std::span<const Column> columns)
      : heading_(heading), file_(file), package_(extensionOf(file.target()) == ".gpkg") {
    const GdalScope gdal;
    const fs::perms permissions = fs::status(file.path()).permissions();
    const fs::path& draft = file.vacantPath();
    // A draft needs no journal.
    CPLSetThreadLocalConfigOption("OGR_SQLITE_JOURNAL", "OFF");
    dataset_.reset(GDALCreate(GDALGetDriverByName(package_ ? "GPKG" : "GeoJSON"), draft.c_str(), 0, 0, 0,
                              GDT_Unknown, nullptr));
    CPLSetThreadLocalConfigOption("OGR_SQLITE_JOURNAL", nullptr);
    requireWritten(gdal, file.target(), dataset_ != nullptr);
    fs::permissions(draft, permissions);

    // Without ids of their own, readers would take the field `id`, which repeats between emitters.
    std::array<const char*, 4> jsonOptions{"RFC7946=YES", "COORDINATE_PRECISION=10", "ID_GENERATE=YES",
                                           nullptr};
    layer_ = GDALDatasetCreateLayer(dataset_.get(), std::string(heading.listing->name).c_str(),
                                    referenceOf(kLonLatHeight).get(), shape,
                                    package_ ? nullptr : const_cast<char**>(jsonOptions.data()));
    requireWritten(gdal, file.target(), layer_ != nullptr);
    addField("emitter", OFTString);
    addField("id", OFTInteger64);
    for (const Column& column : columns)
      addField(column.name, column.kind == Column::Kind::kState ? OFTString : OFTReal);
    if (package_) GDALDatasetStartTransaction(dataset_.get(), FALSE);
    requireWritten(gdal, file.target());
    feature_.reset(OGR_F_Create(OGR_L_GetLayerDefn(layer_)));
  }

  FeatureFile(const FeatureFile&) = delete;
  FeatureFile& operator=(const FeatureFile&) = delete;

  ~FeatureFile() {
    const GdalScope quiet;
    feature_.reset();
    dataset_.reset();
  }

  /// Adds a feature through `points`, with its other fields from `setFields`.
  void add(std::span<const Row> points, const auto& setFields) {
    const std::span<const Column> columns = heading_.listing->columns;
    OGRFeatureH feature = feature_.get();
    OGRGeometryH geometry = OGR_G_CreateGeometry(OGR_L_GetGeomType(layer_));
    for (const Row& point : points) {
      const auto place = [&](std::size_t part) {
        return columns[place_ + part].rounded(point.values[place_ + part]);
      };
      OGR_G_AddPoint(geometry, place(0), place(1), place(2));
    }
    OGR_F_SetGeometryDirectly(feature, geometry);
    OGR_F_SetFID(feature, OGRNullFID);
    OGR_F_SetFieldString(feature, 0, heading_.emitters[points[0].emitter].c_str());
    OGR_F_SetFieldInteger64(feature, 1, points[0].id);
    setFields(feature);
    failed_ = OGR_L_CreateFeature(layer_, feature) != OGRERR_NONE || failed_;
  }

  void check(const GdalScope& gdal) const { requireWritten(gdal, file_.target(), !failed_); }

  void close() {
    const GdalScope gdal;
    if (package_) GDALDatasetCommitTransaction(dataset_.get());
    feature_.reset();
    dataset_.reset();
    check(gdal);
    if (!package_) requireWritten(gdal, file_.target(), endsItsCollection());
  }

 private:
  void addField(const char* name, OGRFieldType type) {
    const Owned<OGRFieldDefnH, OGR_Fld_Destroy> field(OGR_Fld_Create(name, type));
    OGR_L_CreateField(layer_, field.get(), FALSE);
  }

  /// The GeoJSON driver does not report a full disk.
  [[nodiscard]] bool endsItsCollection() const {
    const std::string_view wanted = "\n]\n}\n";
    std::string ending(wanted.size(), ' ');
    std::ifstream(file_.path(), std::ios::binary)
        .seekg(-std::ssize(ending), std::ios::end)
        .read(ending.data(), std::ssize(ending));
    return ending == wanted;
  }

  TableHeading heading_;
  std::size_t place_ = heading_.listing->placeColumn();
  OutputFile& file_;
  bool package_;
  bool failed_ = false;
  Dataset dataset_;
  OGRLayerH layer_ = nullptr;
  Feature feature_;
};

class PointWriter final : public TableWriter {
 public:
  PointWriter(const TableHeading& heading, OutputFile& file)
      : columns_(heading.listing->columns), file_(heading, file, wkbPoint25D, columns_) {}

  void add(std::span<const Row> rows) override {
    const GdalScope gdal;
    for (const Row& row : rows) {
      file_.add({&row, 1}, [&](OGRFeatureH feature) {
        for (int i = 0; i < std::ssize(columns_); ++i) {
          if (columns_[i].kind == Column::Kind::kState) {
            OGR_F_SetFieldString(feature, kFirstValueField + i,
                                 kStateNames.at(static_cast<std::size_t>(row.values[i])));
          } else {
            OGR_F_SetFieldDouble(feature, kFirstValueField + i, columns_[i].rounded(row.values[i]));
          }
        }
      });
    }
    file_.check(gdal);
  }

  void close() override { file_.close(); }

 private:
  std::span<const Column> columns_;
  FeatureFile file_;
};

class LineWriter final : public TrackGatherer {
 public:
  LineWriter(const TableHeading& heading, OutputFile& file)
      : file_(heading, file, wkbLineString25D, kColumns) {}

 private:
  static constexpr std::array<Column, 2> kColumns{
      {{"start", Column::Kind::kFixed, 1e6}, {"end", Column::Kind::kFixed, 1e6}}};

  void addTrack(std::span<const Row> points) override {
    const GdalScope gdal;
    // A line needs two points.
    const std::array ends{points.front(), points.back()};
    file_.add(points.size() > 1 ? points : ends, [&](OGRFeatureH feature) {
      for (int i = 0; i < 2; ++i)
        OGR_F_SetFieldDouble(feature, kFirstValueField + i, kColumns[i].rounded(ends[i].values[0]));
    });
    file_.check(gdal);
  }

  void finish() override { file_.close(); }

  FeatureFile file_;
};

class PointReader final : public TableReader {
 public:
  PointReader(TableHeading heading, fs::path path) : heading_(std::move(heading)), path_(std::move(path)) {
    const GdalScope gdal;
    const std::array<const char*, 3> drivers{"GPKG", "GeoJSON", nullptr};
    // Or a name that looks like a date would be read as one.
    const std::array<const char*, 2> jsonOptions{"DATE_AS_STRING=YES", nullptr};
    dataset_.reset(
        GDALOpenEx(fs::absolute(path_).c_str(), GDAL_OF_VECTOR, drivers.data(), jsonOptions.data(), nullptr));
    layer_ = dataset_ ? GDALDatasetGetLayer(dataset_.get(), 0) : nullptr;
    if (layer_ == nullptr) throw unreadable(gdal);
  }

  bool next(Row& row) override {
    const GdalScope gdal;
    const Feature feature(OGR_L_GetNextFeature(layer_));
    if (gdal.failed()) throw unreadable(gdal);
    if (!feature) return false;
    const auto field = [&](const char* name) { return OGR_F_GetFieldIndex(feature.get(), name); };
    const std::string_view name = OGR_F_GetFieldAsString(feature.get(), field("emitter"));
    while (emitter_ < heading_.emitters.size() && heading_.emitters[emitter_] != name) ++emitter_;
    if (emitter_ == heading_.emitters.size()) throw unreadable(gdal);
    row = {emitter_, OGR_F_GetFieldAsInteger64(feature.get(), field("id"))};
    double* value = row.values.data();
    for (const Column& column : heading_.listing->columns) {
      if (column.kind == Column::Kind::kState) {
        const std::string_view state = OGR_F_GetFieldAsString(feature.get(), field(column.name));
        *value++ = static_cast<double>(std::ranges::find(kStateNames, state) - kStateNames.begin());
      } else {
        *value++ = OGR_F_GetFieldAsDouble(feature.get(), field(column.name));
      }
    }
    return true;
  }

 private:
  [[nodiscard]] Error unreadable(const GdalScope& gdal) const {
    return badInput({path_.string(), "",
                     "It cannot be read as the part that its record describes" + gdal.reason() + ".",
                     "Run its shard again."});
  }

  TableHeading heading_;
  fs::path path_;
  Dataset dataset_;
  OGRLayerH layer_ = nullptr;
  std::size_t emitter_ = 0;
};

}  // namespace

std::unique_ptr<TableWriter> writeFeatures(const TableHeading& heading, OutputFile& file) {
  if (heading.listing == &kTracks) return std::make_unique<LineWriter>(heading, file);
  return std::make_unique<PointWriter>(heading, file);
}

std::unique_ptr<TableReader> readFeatures(const TableHeading& heading, const fs::path& path) {
  return std::make_unique<PointReader>(heading, path);
}

}  // namespace lapilli::geo
