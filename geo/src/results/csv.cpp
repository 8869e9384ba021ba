#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <lapilli/core/error.hpp>
#include <lapilli/core/fate.hpp>
#include <utility>

#include "results/table.hpp"

namespace lapilli::geo {
namespace {

constexpr std::size_t kBlockBytes = 256 << 10;
constexpr std::size_t kLongestNumber = 32;

/// Going through an integer is several times faster than formatting the double.
char* appendFixed(char* out, double value, double unitsInOne) {
  const double scaled = std::round(std::abs(value) * unitsInOne);
  if (!(scaled < 0x1p62)) return std::to_chars(out, out + kLongestNumber - 1, value).ptr;
  const auto units = static_cast<std::int64_t>(scaled);
  const auto one = static_cast<std::int64_t>(unitsInOne);
  if (value < 0 && units != 0) *out++ = '-';
  char* point = std::to_chars(out, out + kLongestNumber, units / one).ptr;
  // The leading 1 keeps the fraction's zeros, and becomes the point.
  out = std::to_chars(point, point + kLongestNumber, one + units % one).ptr;
  *point = '.';
  return out;
}

char* append(char* out, const Column& column, double value) {
  if (column.kind == Column::Kind::kFixed) return appendFixed(out, value, column.unitsInOne);
  if (column.kind == Column::Kind::kSignificant)
    return std::to_chars(out, out + kLongestNumber, static_cast<float>(value)).ptr;
  return std::ranges::copy(std::string_view(kStateNames.at(static_cast<std::size_t>(value))), out).out;
}

/// Each emitter's field, with its comma.
std::vector<std::string> rowStartsOf(const TableHeading& heading) {
  std::vector<std::string> starts;
  starts.reserve(heading.emitters.size());
  for (const std::string& name : heading.emitters) starts.push_back(csvField(name) + ',');
  return starts;
}

class CsvWriter final : public TableWriter {
 public:
  CsvWriter(const TableHeading& heading, Write write)
      : columns_(heading.listing->columns), starts_(rowStartsOf(heading)), write_(std::move(write)) {
    std::string header = "emitter,id";
    for (const Column& column : columns_) header.append(",").append(column.name);
    std::size_t longest = 0;
    for (const std::string& start : starts_) longest = std::max(longest, start.size());
    buffer_.resize(kBlockBytes + longest + (columns_.size() + 2) * kLongestNumber);
    out_ = std::ranges::copy(header + '\n', buffer_.data()).out;
  }

  void add(std::span<const Row> rows) override {
    for (const Row& row : rows) {
      char* out = std::ranges::copy(starts_[row.emitter], out_).out;
      out = std::to_chars(out, out + kLongestNumber, row.id).ptr;
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        *out++ = ',';
        out = append(out, columns_[i], row.values[i]);
      }
      *out++ = '\n';
      out_ = out;
      if (out_ >= buffer_.data() + kBlockBytes) close();
    }
  }

  void close() override { write_({buffer_.data(), std::exchange(out_, buffer_.data())}); }

 private:
  std::span<const Column> columns_;
  std::vector<std::string> starts_;
  Write write_;
  std::vector<char> buffer_;
  char* out_ = nullptr;
};

/// Reads only what `CsvWriter` wrote.
class CsvReader final : public TableReader {
 public:
  CsvReader(const TableHeading& heading, const std::filesystem::path& path)
      : columns_(heading.listing->columns),
        starts_(rowStartsOf(heading)),
        path_(path),
        file_(path, std::ios::binary) {
    if (!std::getline(file_, line_)) throw unreadable();
  }

  bool next(Row& row) override {
    if (!std::getline(file_, line_)) {
      if (file_.bad()) throw unreadable();
      return false;
    }
    for (std::string more;
         line_.starts_with('"') && std::ranges::count(line_, '"') % 2 != 0 && std::getline(file_, more);)
      line_.append("\n").append(more);
    while (emitter_ < starts_.size() && !line_.starts_with(starts_[emitter_])) ++emitter_;
    if (emitter_ == starts_.size()) throw unreadable();
    row.emitter = emitter_;
    const char* end = line_.data() + line_.size();
    const char* at = std::from_chars(line_.data() + starts_[emitter_].size(), end, row.id).ptr;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (at == end || *at++ != ',') throw unreadable();
      if (columns_[i].kind != Column::Kind::kState) {
        at = std::from_chars(at, end, row.values[i]).ptr;
        continue;
      }
      const std::string_view word(at, std::find(at, end, ','));
      row.values[i] = static_cast<double>(std::ranges::find(kStateNames, word) - kStateNames.begin());
      at = word.end();
    }
    return true;
  }

 private:
  [[nodiscard]] Error unreadable() const {
    return badInput({path_.string(), "", "It cannot be read as the part that its record describes.",
                     "Run its shard again."});
  }

  std::span<const Column> columns_;
  std::vector<std::string> starts_;
  std::filesystem::path path_;
  std::ifstream file_;
  std::string line_;
  std::size_t emitter_ = 0;
};

}  // namespace

std::string csvField(std::string text) {
  // Marks that the name already has are skipped, so that different names stay different.
  const std::size_t first = text.find_first_not_of(" \t\r\n'");
  if (first != text.npos && std::string_view("=+-@").find(text[first]) != text.npos)
    text.insert(text.begin(), '\'');
  if (text.find_first_of(",;\"\t\r\n") == text.npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::unique_ptr<TableWriter> writeCsv(const TableHeading& heading, Write write) {
  return std::make_unique<CsvWriter>(heading, std::move(write));
}

std::unique_ptr<TableReader> readCsv(const TableHeading& heading, const std::filesystem::path& path) {
  return std::make_unique<CsvReader>(heading, path);
}

}  // namespace lapilli::geo
