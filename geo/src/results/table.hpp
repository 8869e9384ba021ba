#pragma once

#include <array>
#include <functional>
#include <lapilli/core/output_file.hpp>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace lapilli::geo {

/// A column after `emitter` and `id`.
struct Column {
  enum class Kind { kFixed, kSignificant, kState };

  const char* name;
  Kind kind = Kind::kFixed;
  double unitsInOne = 1e4;  ///< Of a fixed number: a power of ten.

  /// The value that every format holds, so that they agree and convert without loss.
  [[nodiscard]] double rounded(double value) const;
};

/// One kind of table. Rows go by emitter name, then id.
struct Listing {
  std::string_view name;
  std::span<const Column> columns;

  /// Where `lon`, `lat` and `height` start.
  [[nodiscard]] std::size_t placeColumn() const;
};

extern const Listing kParticles;
extern const Listing kImpacts;
extern const Listing kRests;
extern const Listing kTracks;  ///< A row is a point, and `time` comes first.

struct Row {
  std::size_t emitter = 0;  ///< Among a table's names.
  std::int64_t id = 0;
  std::array<double, 11> values{};
};

/// What a table needs to know besides its rows.
struct TableHeading {
  const Listing* listing = nullptr;
  std::vector<std::string> emitters;
  std::string epoch;  ///< The scene's, or empty.
  double until = 0;
};

class TableWriter {
 public:
  virtual ~TableWriter() = default;
  virtual void add(std::span<const Row> rows) = 0;

  /// Completes the draft, and leaves it to be committed.
  virtual void close() = 0;
};

class TableReader {
 public:
  virtual ~TableReader() = default;

  /// False at the end.
  [[nodiscard]] virtual bool next(Row& row) = 0;
};

using Write = std::function<void(std::string_view)>;

/// Throws unless the name ends in one of `extensions`.
void requireExtension(const std::filesystem::path& path, const std::vector<std::string>& extensions);

/// The format follows the extension.
[[nodiscard]] std::unique_ptr<TableWriter> writeTable(const TableHeading& heading, OutputFile& file);
[[nodiscard]] std::unique_ptr<TableReader> readTable(const TableHeading& heading,
                                                     const std::filesystem::path& path);

[[nodiscard]] std::unique_ptr<TableWriter> writeCsv(const TableHeading& heading, Write write);
[[nodiscard]] std::unique_ptr<TableWriter> writeFeatures(const TableHeading& heading, OutputFile& file);
[[nodiscard]] std::unique_ptr<TableWriter> writeCzml(const TableHeading& heading, OutputFile& file);
[[nodiscard]] std::unique_ptr<TableReader> readCsv(const TableHeading& heading,
                                                   const std::filesystem::path& path);
[[nodiscard]] std::unique_ptr<TableReader> readFeatures(const TableHeading& heading,
                                                        const std::filesystem::path& path);

/// Quoted as RFC 4180 asks, and marked as text where a spreadsheet would see a formula.
[[nodiscard]] std::string csvField(std::string text);

/// For a writer that takes one track at a time.
class TrackGatherer : public TableWriter {
 public:
  void add(std::span<const Row> rows) final;
  void close() final;

 protected:
  virtual void addTrack(std::span<const Row> points) = 0;
  virtual void finish() = 0;

 private:
  std::vector<Row> points_;
};

}  // namespace lapilli::geo
